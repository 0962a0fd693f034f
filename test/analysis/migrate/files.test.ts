import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workOutMigration } from '../../../src/analysis/migrate';
import { outputOf, writeFolder } from '../../../src/analysis/migrate/files/write';
import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';
import { readFiles, tempFolder } from '../../support/files';
import { migrated, objectsOf, rulesOf, textsOf } from './support';

const COMPOSITION = `# Top.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: 'store'} # Beside.
spec:
  compositeTypeRef: {apiVersion: acme.io/v1, kind: XStore}
  # Above the list.
  resources:
    # Above an item.
    - name: thing
      base:
        apiVersion: acme.io/v1
        kind: Thing
        spec:
          enabled: yes
          word: "no"
          mode: 0644
          nothing:
          script: |
            # Not a comment.
            run
      patches:
        - fromFieldPath: spec.size # After a value.
          transforms:
            - {type: map, map: {large: x, "2": y2, "1": y1}}
`;
const OTHER = 'apiVersion:   v1\nkind: ConfigMap\nmetadata: {  name: odd }   # Untouched.\n';
const [OBJECT] = parseYamlDocuments(COMPOSITION) as any[];
const indented = (text: string) => text.replace(/^(?=.)/gm, '    ').replace('    # Top.\n    ', '  - ');

test('keeps the comments, order and spelling of what it changes, and the bytes of the rest', async () => {
  const text = textsOf(await migrated({ 'a.yaml': `${COMPOSITION}--- # Next.\n${OTHER}` }))['a.yaml'];
  const [head, resources] = COMPOSITION.split(/(?= {2}# Above the list)/);
  const step = `  mode: Pipeline
  pipeline:
    - step: patch-and-transform
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
`;
  expect(text).toBe(`${head}${step}${resources.replace(/^(?=.)/gm, '      ')}--- # Next.\n${OTHER}`);
});

test.each([
  ['CRLF', 'a.yaml', COMPOSITION.replaceAll('\n', '\r\n'), /^(?:.*\r\n)+$/],
  ['a byte order mark', 'a.yaml', `\ufeff${COMPOSITION}`, /^\ufeff# Top/],
  ['no final newline', 'a.yml', COMPOSITION.trimEnd(), /# After a value/],
  [
    'markers and empty documents',
    'a.yaml',
    `---\n---\n${COMPOSITION}...\n---\n# Only this.\n`,
    /^---\n---\n# Top[^]*# Only this/,
  ],
  [
    'a List',
    'a.yaml',
    `apiVersion: v1\nkind: List\nitems:\n${indented(COMPOSITION)}  - {apiVersion: v1, kind: Secret, metadata: {name: a}} # Last.\n`,
    /# Above an item[^]*# Last/,
  ],
  [
    'a typed list',
    'a.json',
    JSON.stringify({
      ...OBJECT,
      kind: 'CompositionList',
      spec: undefined,
      items: [{ metadata: OBJECT.metadata, spec: OBJECT.spec }],
    }),
    /^\{"/,
  ],
  ['JSON', 'a.json', JSON.stringify(OBJECT, undefined, '\t'), /^\{\n\t"apiVersion"/],
  [
    'a stream of JSON',
    'a.json',
    `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"}}\n${JSON.stringify(OBJECT)}`,
    /^\{.*\}\n\{.*\}\n$/,
  ],
  [
    'a key that is set twice',
    'a.yaml',
    COMPOSITION.replace('kind: Thing', 'kind: Lost\n        kind: Thing'),
    /# Beside/,
  ],
  ['a tag', 'a.yaml', COMPOSITION.replace('"no"', '!!str no'), /# Above an item\.\n +- name/],
])('reads and writes %s', async (_, file, text, shape) => {
  const [plain, migration] = await Promise.all([migrated({ 'a.yaml': COMPOSITION }), migrated({ [file]: text })]);
  expect(objectsOf(migration, 'Composition')).toEqual(objectsOf(plain, 'Composition'));
  expect(textsOf(migration)[file]).toMatch(shape);
  expect((await migrated(textsOf(migration))).steps).toEqual([]);
});

test('keeps an alias while it still stands for the same, and writes it out where it does not', async () => {
  const text = `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: store}
spec:
  compositeTypeRef: {apiVersion: acme.io/v1, kind: XStore}
  resources:
    - name: one
      base: &base {apiVersion: acme.io/v1, kind: Thing}
      patches:
        - &late {fromFieldPath: spec.a, transforms: [{type: string, string: {fmt: '%s'}}]}
    - name: two
      base:
        <<: *base
        spec: {a: 1}
    - {name: three, base: *base}
  patchSets:
    - {name: shared, patches: [*late]}
`;
  const migration = await migrated({ 'a.yaml': text });
  const { patchSets, resources } = objectsOf(migration, 'Composition')[0].spec.pipeline[0].input;
  expect(textsOf(migration)['a.yaml']).toMatch(/&base[^]*<<: \*base[^]*base: \*base/);
  expect(resources[1].base).toEqual({ apiVersion: 'acme.io/v1', kind: 'Thing', spec: { a: 1 } });
  expect(patchSets[0].patches).toEqual(resources[0].patches);
  expect(patchSets[0].patches[0].transforms[0].string.type).toBe('Format');
});

test('keeps the comment of a field that is gone', async () => {
  const text = COMPOSITION.replace('- name: thing', '- name: thing\n      typo: 1 # Why it is here.');
  expect(textsOf(await migrated({ 'a.yaml': text }))['a.yaml']).toContain('# Why it is here.');
});

test('copies and reports what it cannot convert: a broken file, a Helm template, a kustomize patch', async () => {
  const files = {
    'broken.yaml': `${COMPOSITION}---\napiVersion: v1\nkind: [\n`,
    'chart/Chart.yaml': 'name: a\n',
    'chart/templates/a.yaml': COMPOSITION.replace("'store'", '{{ .Values.name }}'),
    'overlay/kustomization.yaml':
      'patches:\n  - target: {kind: Composition}\n    patch: |\n      - {op: remove, path: /spec/resources/0}\n',
    'other.yaml': OTHER,
  };
  const migration = await migrated(files);
  expect(textsOf(migration)).toEqual(files);
  expect(rulesOf(migration)).toEqual(['manifest/unreadable', 'not-converted', 'not-converted']);
  expect(migration.findings.slice(1).map(({ line }) => line)).toEqual([8, 4]);
  expect(migration.complete).toBe(false);
});

test('writes the same layout, with other files as they were, and never overwrites', async () => {
  const picture = Buffer.from([0xff, 0, 0xfe, 13]);
  const root = tempFolder({ 'in/apis/a.yaml': COMPOSITION, 'in/docs/a.png': picture, 'in/docs/run.sh': '#!/bin/sh\n' });
  chmodSync(join(root, 'in/docs/run.sh'), 0o755);
  const before = readFiles(join(root, 'in'));
  const output = outputOf(await workOutMigration([join(root, 'in/apis/a.yaml'), join(root, 'in/docs')]));
  writeFolder(join(root, 'out'), output);
  expect(Object.keys(readFiles(join(root, 'out')))).toEqual([
    'apis/a.yaml',
    'apis/function-patch-and-transform.yaml',
    'docs/a.png',
    'docs/run.sh',
  ]);
  expect(readFileSync(join(root, 'out/docs/a.png'))).toEqual(picture);
  expect(statSync(join(root, 'out/docs/run.sh')).mode).toBe(statSync(join(root, 'in/docs/run.sh')).mode);
  expect(() => writeFolder(join(root, 'in'), output)).toThrow(/overwrites nothing/);
  expect(readFiles(join(root, 'in'))).toEqual(before);
});

test('changes nothing in its own output of several steps', async () => {
  const output = textsOf(await migrated({ 'a.yaml': COMPOSITION.replace('- name: thing\n      base', '- base') }));
  expect(Object.keys(output)).toContain('1-name-resources/a.yaml');
  expect(textsOf(await migrated(output))).toEqual(output);
});

test('refuses input that holds no manifest', async () => {
  await expect(migrated({ 'a.txt': 'hello' })).rejects.toThrow(/no manifest/);
  await expect(migrated({ 'a.yaml': 'apiVersion: v1\nkind: [\n' })).rejects.toThrow(/a\.yaml:2/);
});

test('a rewritten file is no more readable than it was', async () => {
  const folder = tempFolder({ 'old/a.yaml': COMPOSITION });
  chmodSync(join(folder, 'old/a.yaml'), 0o600);
  writeFolder(join(folder, 'new'), outputOf(await workOutMigration([join(folder, 'old')])));
  expect(statSync(join(folder, 'new/a.yaml')).mode & 0o777).toBe(0o600);
});

test('a rewritten file that is not in UTF-8 is reported', async () => {
  const latin1 = (text: string) => Buffer.from(`#\n# café\n${text}`, 'latin1');
  const migration = await migrated({
    'a.yaml': latin1(COMPOSITION),
    'copied.yaml': latin1(OTHER),
    'sound.yaml': `# \ufffd\n${COMPOSITION.replace('store', 'other')}`,
  });
  expect(migration).toMatchObject({
    complete: false,
    findings: [{ file: expect.stringMatching(/\/a\.yaml$/), line: 2, message: expect.stringContaining('UTF-8') }],
  });
});
