import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';
import {
  parseManifests,
  readManifests,
  readManifestsInMemory,
  readManifestsOrThrow,
} from '../../../src/base/manifest/read';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { tempFolder } from '../../support/files';

const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n';
const OBJECT = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };
const JSON_TEXT = JSON.stringify(OBJECT, null, '\t');

test('reads scalars as Kubernetes does', () => {
  expect(parseYamlDocuments('[yes, oN, 0755, 089, 1_000, 0X1F, 1:30, 2024-01-01, ~]')).toEqual([
    [true, 'oN', 493, 89, 1000, 31, '1:30', '2024-01-01', null],
  ]);
});

test.each([
  ['empty documents', `---\n# none\n---\n${MAP}---\n`, [7]],
  ['a byte-order mark and CRLF', `\ufeff${MAP}---\n${MAP}`.replaceAll('\n', '\r\n'), [4, 9]],
  ['a stream of JSON', `${JSON_TEXT}\n${JSON_TEXT}`, [5, 12]],
  ['a List with a merge key', `apiVersion: v1\nkind: List\nitems:\n- &a ${JSON.stringify(OBJECT)}\n- <<: *a\n`, [4, 4]],
])('reads %s', (_, text, lines) => {
  const { manifests, findings } = parseManifests(text, 'a.yaml');
  expect(findings).toEqual([]);
  expect(manifests.map(({ object }) => object)).toEqual(lines.map(() => OBJECT));
  expect(manifests.map((manifest) => manifest.lineOf(['metadata', 'name']))).toEqual(lines);
});

const BOMB = [...'bcdefghijk'].map((name, at) => `${name}: &${name} [${`*${'abcdefghij'[at]},`.repeat(9)}]\n`).join('');

test.each([
  ['unreadable', `${MAP}password: *hunter2\n`, 5],
  ['unreadable', `${MAP}password: hunter2: a\n`, 5],
  ['incomplete', 'kind: A\nmetadata: {}\n', 1],
  ['duplicate-key', `${MAP}  name: b\n`, 5],
  ['over-limit', `${MAP}a: ${'['.repeat(5000)}\n`, 5],
  ['over-limit', `${MAP}a: &a [x]\n${BOMB}`, 6],
])('gives manifest/%s its line, and quotes nothing', (rule, text, line) => {
  const { findings } = parseManifests(text, 'a.yaml');
  expect(findings).toMatchObject([{ rule: `manifest/${rule}`, file: 'a.yaml', line }]);
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

test('skips what is input to Helm or kustomize', () => {
  const files = {
    'app/kustomization.yaml': 'patches: [{path: more.yaml}]',
    'app/map.yml': MAP,
    'app/more.yaml': MAP,
    'chart/Chart.yaml': 'apiVersion: v2\nname: a',
    'chart/templates/map.yaml': MAP,
    'chart/values.yaml': 'a: 1',
    'loose.yaml': `${MAP}data: {{ .Values.data }}`,
    'notes.txt': MAP,
  };
  for (const result of [readManifestsInMemory(new Map(Object.entries(files))), readManifests([tempFolder(files)])]) {
    const reasons = ['kustomization', 'patch', 'not-a-manifest', 'template', 'helm-values', 'template'];
    expect(result.skipped.map(({ reason }) => reason)).toEqual(reasons);
    expect([result.manifests.length, result.findings.length, result.files.length]).toEqual([1, 0, 8]);
  }
});

test('refuses a huge file by name, and reads the others', () => {
  const folder = tempFolder({ 'a.yaml': '', 'b.yaml': MAP });
  truncateSync(join(folder, 'a.yaml'), 64 * 2 ** 20 + 1);
  expect(readManifests([folder])).toMatchObject({
    findings: [{ rule: 'manifest/over-limit' }],
    manifests: [{ object: OBJECT }],
  });
  expect(() => readManifestsOrThrow([folder])).toThrow('a.yaml');
  expect(() => readManifests([join(folder, 'c')])).toThrow('no such file');
});

test('the parser of values and the parser of positions agree', () => {
  const key = fc.oneof(fc.constantFrom(...AWKWARD_STRINGS.filter((text) => /^[ -~]*$/.test(text))), fc.string());
  const property = fc.property(fc.uniqueArray(key), fc.jsonValue({ maxDepth: 3 }), (keys, extra) => {
    const data = new Map(keys.map((name, index) => [name, `mark${index}`]));
    const text =
      MAP +
      stringify({ extra, data }, { defaultStringType: 'QUOTE_SINGLE', defaultKeyType: 'QUOTE_DOUBLE', lineWidth: 0 });
    const [manifest] = parseManifests(text, 'a.yaml').manifests;
    expect(JSON.stringify(manifest.object)).toBe(JSON.stringify(parse(text)));
    for (const [name, mark] of data)
      expect(text.split('\n')[manifest.lineOf(['data', name])! - 1]).toContain(`'${mark}'`);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['lists', (levels: number) => `${'['.repeat(levels)}1${']'.repeat(levels)}`],
  ['maps', (levels: number) => Array.from({ length: levels }, (_, at) => `${' '.repeat(at)}a:`).join('\n') + ' 1'],
])('reads 200 levels of %s, and no more', (_, nested) => {
  expect(parseYamlDocuments(nested(200))).toHaveLength(1);
  expect(() => parseYamlDocuments(nested(202))).toThrow('200 levels');
});

test.each([
  ['code fence', `\`\`\`yaml\n${MAP}\`\`\`\n`],
  ['no-break space', MAP.replace(': ', ':\u00a0')],
  ['CR alone', `${MAP}---\n${MAP}`.replaceAll('\n', '\r')],
  ['UTF-16', Buffer.from(MAP, 'utf16le').toString()],
])('names a %s as the cause', (cause, text) => {
  expect(parseManifests(text, 'a.yaml').findings).toMatchObject([{ message: expect.stringContaining(cause) }]);
});
