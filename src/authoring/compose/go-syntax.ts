import { type FieldPath, isRecord } from '../../base/manifest/object';
import { toYaml, yamlString } from '../../base/manifest/write-yaml';
import { compareText } from '../../base/text';

const LONGEST_CALL = 110;
/** Functions of one string, which read best as a pipeline. */
const FILTERS = new Set(['b64enc', 'lower', 'regexFind', 'replace', 'sha256sum', 'trunc', 'upper']);

export function goLiteral(value: string | number | boolean | null): string {
  if (typeof value !== 'string') {
    // Go reads a long run of digits as an int, which may overflow.
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER
      ? value.toExponential()
      : String(value ?? 'nil');
  }
  return JSON.stringify(value.replace(/\p{Surrogate}/gu, '\ufffd')).replace(/[^ -~]/gu, (char) => {
    const code = (char.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
  });
}

/** Plain JSON as code. A map's keys are in order, so that the order of the user's does not show. */
export function goValue(value: unknown): string {
  if (Array.isArray(value)) return goCall('list', value.map(goValue));
  if (!isRecord(value)) return goLiteral((value ?? null) as string | number | boolean | null);
  const keys = Object.keys(value).sort(compareText);
  return goCall(
    'dict',
    keys.flatMap((key) => [goLiteral(key), goValue(value[key])]),
  );
}

/** A YAML scalar on one line, in which the template engine finds no action. */
export function yamlLiteral(value: string | number | boolean | null): string {
  return typeof value === 'string' ? yamlString(value).replace(/\{(?=\{)/g, '\\u007b') : toYaml(value).trimEnd();
}

/** `(name a b)`, with one argument, or one pair of a `dict`, to a line where that would be long. */
export function goCall(name: string, args: readonly string[]): string {
  const last = args.at(-1) ?? '';
  if (FILTERS.has(name) && last !== bare(last)) return `(${bare(last)} | ${[name, ...args.slice(0, -1)].join(' ')})`;
  const flat = `(${[name, ...args].join(' ')})`;
  if (flat.length <= LONGEST_CALL && !flat.includes('\n')) return flat;
  if (args.length === 1 || (name === 'printf' && args.every((arg) => !arg.includes(' | ')))) return flat;
  const rows = name === 'dict' ? args.flatMap((key, index) => (index % 2 ? [] : `${key} ${args[index + 1]}`)) : args;
  return `(${name}${rows.map((row) => `\n${row}`.replaceAll('\n', '\n  ')).join('')})`;
}

/** A value where it is the whole of an action, and needs no parentheses. Go takes `nil` only as an argument. */
export function bare(code: string): string {
  if (code === 'nil') return 'first (list)';
  return /^\([a-z]/.test(code) && code.endsWith(')') ? code.slice(1, -1) : code;
}

/** A path that gives nil, and does not fail, where a parent is missing or null. `certain` steps are known to exist. */
export function goPath(root: string, path: FieldPath, certain: number): string {
  return path.reduce<string>((parent, key, depth) => {
    // `index` fails beyond a list's end.
    if (typeof key === 'number')
      return `(first ${'(or (rest '.repeat(key)}(or ${parent} list)${') list)'.repeat(key)})`;
    if (!/^[A-Za-z_]\w*$/.test(key)) return `(index (or ${parent} dict) ${goLiteral(key)})`;
    return depth <= certain || parent.endsWith(')') ? `${parent}.${key}` : `(${parent}).${key}`;
  }, root);
}

export function not(condition: string): string {
  return /^\(ne \S+ nil\)$/.test(condition) ? condition.replace('ne', 'eq') : `(not ${condition})`;
}

export function allOf(conditions: readonly string[]): string | undefined {
  const distinct = [...new Set(conditions)];
  return distinct.length > 1 ? goCall('and', distinct) : distinct[0];
}

export function anyOf(conditions: readonly string[]): string {
  const distinct = [...new Set(conditions)];
  return distinct.length === 1 ? distinct.join('') : goCall('or', distinct);
}

/** Writes any value as YAML. `toJson` would leave 35 characters raw that YAML mishandles; `quote` leaves none. */
export const YAML_TEMPLATE = `{{- define "yaml" }}
  {{- if kindIs "string" . }}{{ quote . }}
  {{- else if kindIs "map" . }}{ {{ range $key, $value := . }}{{ quote $key }}: {{ template "yaml" $value }}, {{ end }}}
  {{- else if kindIs "slice" . }}[{{ range . }}{{ template "yaml" . }}, {{ end }}]
  {{- else }}{{ toJson . }}
  {{- end }}
{{- end }}`;
