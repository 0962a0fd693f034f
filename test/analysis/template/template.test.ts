import { expect, test } from 'vitest';
import { parseTemplate } from '../../../src/analysis/template';
import { decodeDocuments } from '../../../src/analysis/template/documents';

const ready = { resource: { status: { conditions: [{ type: 'Ready', status: 'True' }] } } };
const DATA = { n: 3, f: 1234567.5, z: null, m: { 9: 'a', 10: 'b' }, observed: { resources: { db: ready } } };
const run = (source: string) => parseTemplate(source).execute(DATA);

test.each([
  ['a {{- /* c */ -}} b', 'ab'],
  ['{{ range $k, $v := .m }}{{ $k }}{{ $v }}{{ end }}', '10b9a'],
  ['{{ .f }} {{ (.z).a }} {{ typeOf .n }} {{ typeOf 3 }}', '1.2345675e+06 <no value> int64 int'],
  ['{{ len "é" }} {{ upper "ß" }} {{ addf 1.1 0.2 }}', '2 ß 1.3'],
  ['{{ mergeOverwrite (dict "a" 1) (dict "a" (dict "b" 2)) }}', 'map[a:map[b:2]]'],
  ['{{ semverCompare ">=1.0.0-0 <2" "1.5.0-rc.1" }} {{ semverCompare "!=1.0.0" "1.5.0-rc.1" }}', 'true false'],
  ['{{ camelcase "http_server" }} {{ sha512sum "" | trunc 8 }}', 'HttpServer cf83e135'],
  ['{{ eq (getResourceCondition "Ready" (getComposedResource . "db")).Status "True" }}', 'true'],
  ['{{ (getResourceCondition "Ready" (getComposedResource . "gone")).Status }}', 'Unknown'],
])('%s gives %s', (source, text) => {
  expect(run(source)).toEqual({ text, unrepeatable: [] });
});

test.each([
  ['\n {{ nope }}', { kind: 'syntax', line: 2, column: 5 }],
  ['{{ .z.a }}', { kind: 'execution', line: 1, column: 4 }],
  ['{{ trunc .n "abcd" }}', { kind: 'execution' }],
  ['{{ bcrypt "a" }}', { kind: 'unsupported', reason: expect.stringContaining('bcrypt') }],
  ['{{ range 99999999999 }}{{ end }}', { kind: 'limit' }],
  ['{{ repeat 99999999999 "a" }}', { kind: 'limit' }],
  ['{{ define "a" }}{{ include "a" . }}{{ end }}{{ template "a" }}', { kind: 'limit' }],
  ['{{ $l := list }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}', { kind: 'limit' }],
])('%s is refused', (source, error) => {
  expect(() => run(source)).toThrow(expect.objectContaining(error));
});

test('takes other delimiters, and leaves its input alone', () => {
  const data = { a: 1 };
  const template = parseTemplate('{{ [[ set . "a" 2 ]]', { delims: { left: '[[', right: ']]' } });
  expect([template.execute(data).text, data]).toEqual(['{{ map[a:2]', { a: 1 }]);
});

test('names what would differ in a cluster, and gives the same text each time', () => {
  const source = '{{ uuidv4 }}{{ now }}{{ keys .m }}';
  expect(run(source)).toEqual({ text: run(source).text, unrepeatable: ['keys', 'now', 'uuidv4'] });
  expect(run('{{ keys .m | uniq | sortAlpha }}').unrepeatable).toEqual([]);
});

test('decodes YAML and JSON streams, and names the line of a bad document', () => {
  expect(decodeDocuments('---\n---\nkind: A\nv: no')).toEqual([{ kind: 'A', v: false }]);
  expect(decodeDocuments('{"kind":"A"}{"kind":"B"}')).toEqual([{ kind: 'A' }, { kind: 'B' }]);
  expect(() => decodeDocuments('kind: A\n---\nv: 1')).toThrow(/line 3 .*no kind/);
});
