// The oracle runs templates on real Go with Sprig. It reads one job from each line of its input, and answers each
// of the job's inputs with one line.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"sort"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig"
	yamlv3 "gopkg.in/yaml.v3"
	kubejson "sigs.k8s.io/json"
	kubeyaml "sigs.k8s.io/yaml"
)

type job struct {
	Template   string `json:"template"`
	Inputs     []any  `json:"inputs"`
	MissingKey string `json:"missingKey"`
	Delims     struct {
		Left  string `json:"left"`
		Right string `json:"right"`
	} `json:"delims"`
}

type answer struct {
	// Bytes, which JSON carries as base64, since the text need not be UTF-8.
	Text      []byte `json:"text"`
	Documents []any  `json:"documents"`
	Stage     string `json:"stage,omitempty"`
	Error     string `json:"error,omitempty"`
}

// Sprig's functions, and the four of function-go-templating's own that only wrap a library.
func functions(root *template.Template) template.FuncMap {
	all := sprig.TxtFuncMap()
	delete(all, "env")
	delete(all, "expandenv")
	all["include"] = func(name string, data any) (string, error) {
		var text strings.Builder
		err := root.ExecuteTemplate(&text, name, data)
		return text.String(), err
	}
	all["toYaml"] = func(value any) (string, error) {
		text, err := yamlv3.Marshal(value)
		return string(text), err
	}
	all["fromYaml"] = func(text string) (value any, err error) {
		err = yamlv3.Unmarshal([]byte(text), &value)
		return
	}
	// The types that getCredentialData returns, which nothing in Sprig does.
	all["getCredentialData"] = func(request map[string]any, name string) (map[string][]byte, error) {
		var typed struct {
			Credentials map[string]struct {
				CredentialData struct{ Data map[string][]byte }
			}
		}
		text, _ := json.Marshal(request)
		err := json.Unmarshal(text, &typed)
		return typed.Credentials[name].CredentialData.Data, err
	}
	all["oracleFunctionNames"] = func() (names []string) {
		for name := range sprig.TxtFuncMap() {
			names = append(names, name)
		}
		sort.Strings(names)
		return
	}
	return all
}

func cut(text string) ([]string, error) {
	var pieces []string
	var piece strings.Builder
	for _, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		rest, separates := strings.CutPrefix(line, "---")
		if !separates {
			piece.WriteString(strings.TrimSuffix(line, "\r"))
			piece.WriteByte('\n')
			continue
		}
		if rest = strings.TrimSpace(rest); rest != "" && rest[0] != '#' {
			return nil, errors.New("text follows a document separator")
		}
		pieces = append(pieces, piece.String())
		piece.Reset()
	}
	return append(pieces, piece.String()), nil
}

func decode(text string) ([]any, error) {
	pieces, err := cut(text)
	if err != nil {
		return nil, err
	}
	documents := []any{}
	for _, piece := range pieces {
		var document map[string]any
		encoded, err := kubeyaml.YAMLToJSON([]byte(piece))
		if err == nil {
			err = kubejson.UnmarshalCaseSensitivePreserveInts(encoded, &document)
		}
		if err != nil {
			return nil, err
		}
		if document == nil {
			continue
		}
		if kind, _ := document["kind"].(string); kind == "" {
			return nil, errors.New("a document has no kind")
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func render(parsed *template.Template, input any) answer {
	var text strings.Builder
	if err := parsed.Execute(&text, input); err != nil {
		return answer{Stage: "execute", Error: err.Error()}
	}
	documents, err := decode(text.String())
	if err != nil {
		return answer{Text: []byte(text.String()), Stage: "decode", Error: err.Error()}
	}
	return answer{Text: []byte(text.String()), Documents: documents}
}

func serve(line []byte, out *json.Encoder) error {
	var next job
	if err := kubejson.UnmarshalCaseSensitivePreserveInts(line, &next); err != nil {
		return err
	}
	root := template.New("manifests").Delims(next.Delims.Left, next.Delims.Right)
	if next.MissingKey != "" {
		root.Option("missingkey=" + next.MissingKey)
	}
	_, parseError := root.Funcs(functions(root)).Parse(next.Template)
	for _, input := range next.Inputs {
		var result answer
		if parseError != nil {
			result = answer{Stage: "parse", Error: parseError.Error()}
		} else {
			result = render(root, input)
		}
		if *quiet && result.Error == "" {
			continue
		}
		if err := out.Encode(result); err != nil {
			return err
		}
	}
	return nil
}

var quiet = flag.Bool("quiet", false, "answer only with errors, so that a benchmark does not time the answers")

func main() {
	flag.Parse()
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<30)
	out := bufio.NewWriter(os.Stdout)
	var err error
	for err == nil && in.Scan() {
		err = serve(in.Bytes(), json.NewEncoder(out))
	}
	if err = errors.Join(err, in.Err(), out.Flush()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
