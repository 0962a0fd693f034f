import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toYaml, toYamlStream } from '../../../src/base/manifest/write-yaml';
import { importTypes } from '../../../src/codegen/import/import-types';
import { crosswave } from '../../support/cli';
import { readFiles, tempFolder, writeFiles } from '../../support/files';
import { crd, GROUP, kindNames, managedCrd, object, project, TEXT, xrd } from '../fixtures';

const RECORD = '.crosswave-import.json';
const rules = ({ findings }: { findings: readonly { rule: string }[] }) => findings.map(({ rule }) => rule);

describe('the folder', () => {
  test('holds a module for each group, the schemas and the record', async () => {
    const { importAll, files, record } = project(crd('Widget'), managedCrd('Disk', undefined, 'cloud.example.org'));
    await importAll();

    const written = [
      'cloud.example.org.ts',
      'example.org.ts',
      'schemas/cloud.example.org/disks.json',
      'schemas/example.org/widgets.json',
      'schemas/index.json',
    ];
    expect(Object.keys(files())).toEqual([RECORD, ...written]);
    expect(record()).toMatchObject({
      format: 1,
      sources: [{ source: '../crds' }],
      options: { docs: true },
      files: written,
    });
    expect(JSON.parse(files()['schemas/index.json']).kinds[0]).toEqual({
      group: 'cloud.example.org',
      kind: 'Disk',
      plural: 'disks',
      scope: 'Namespaced',
      managed: true,
      versions: ['v1'],
      file: 'cloud.example.org/disks.json',
    });
  });

  test('stores schemas without descriptions, but with all else of that name', async () => {
    const schema = (doc: object) =>
      object(
        {
          description: { ...TEXT, ...doc },
          list: { type: 'array', items: object({ description: TEXT }, { ...doc, default: { description: 'kept' } }) },
          map: { type: 'object', additionalProperties: { ...TEXT, ...doc }, enum: [{ description: 'kept' }] },
        },
        { ...doc, oneOf: [{ required: ['description'], ...doc }] },
      );
    const { importAll, files } = project(crd('Widget', { spec: schema({ description: 'Prose.' }) }));
    await importAll();

    expect(JSON.parse(files()['schemas/example.org/widgets.json']).v1.properties.spec).toEqual(schema({}));
  });

  test('is the same wherever the project lies, and with CRLF line ends', async () => {
    const { importAll, root } = project(crd('Widget', { spec: object({}, { description: 'Two\nlines \ud800.' }) }));
    await importAll();
    const copy = tempFolder(
      Object.fromEntries(Object.entries(readFiles(root)).map(([path, text]) => [path, text.replaceAll('\n', '\r\n')])),
    );

    expect(await importTypes({ out: join(copy, 'imports'), check: true })).toMatchObject({
      stale: false,
      findings: [],
    });
  });

  test('is reported stale by a check, which writes nothing', async () => {
    const { importAll, run, define, files } = project(crd('Widget'));
    await importAll();
    const before = files();
    define(crd('Widget', { spec: object({ colour: TEXT }) }));

    const result = await run({ check: true });

    expect(result).toMatchObject({
      stale: true,
      files: { changed: ['example.org.ts', 'schemas/example.org/widgets.json'] },
    });
    expect(files()).toEqual(before);
  });

  test("keeps other people's files, and is not written if one is in the way", async () => {
    const { importAll, run, define, out, files } = project(crd('Widget'));
    await importAll();
    writeFiles(out, { 'k8s.ts': 'mine', 'other.org.ts': 'mine too' });
    define(crd('Gadget', { group: 'other.org' }));
    const before = files();

    await expect(run({ prune: true })).rejects.toThrow(/output\/not-ours.*other\.org\.ts/);
    expect(files()).toEqual(before);

    rmSync(join(out, 'other.org.ts'));
    await run({ prune: true });
    expect(Object.keys(files()).filter((path) => path.endsWith('.ts'))).toEqual(['k8s.ts', 'other.org.ts']);
  });

  test('refuses a record that was edited out of shape', async () => {
    const { importAll, run, out, record } = project(crd('Widget'));
    await importAll();
    writeFileSync(join(out, RECORD), JSON.stringify({ ...record(), sources: ['../crds'] }));

    await expect(run()).rejects.toThrow(/"sources" in .* is not as crosswave wrote it/);
  });
});

describe('versions', () => {
  test('the plain name goes to the best version that is served and not deprecated', async () => {
    const versions = [
      'v1alpha1',
      { name: 'v1', deprecated: true },
      'v1beta2',
      'v1beta1',
      { name: 'v2', served: false },
    ];
    const { importAll, module } = project(crd('Widget', { versions }));

    expect((await importAll()).kinds).toMatchObject([
      { version: 'v1beta2', versions: ['v1', 'v1beta2', 'v1beta1', 'v1alpha1'] },
    ]);
    expect(module()).toContain('export { Widget as WidgetV1Beta2 };');
    expect(module()).toMatch(/@deprecated .*\nexport class WidgetV1 /);
  });

  test('it stays there when a better one arrives, until the record is edited', async () => {
    const { importAll, run, define, out, record } = project(crd('Widget', { versions: ['v1beta1'] }));
    await importAll();
    define(crd('Widget', { versions: ['v1beta1', 'v1'] }));
    expect((await run()).kinds).toMatchObject([{ version: 'v1beta1' }]);

    const pin = (version: string) => {
      const edited = record();
      edited.kinds[`Widget.${GROUP}`].version = version;
      writeFileSync(join(out, RECORD), JSON.stringify(edited));
    };
    pin('v1');
    expect((await run()).kinds).toMatchObject([{ version: 'v1' }]);
    pin('v7');
    await expect(run()).rejects.toThrow(/records Widget.example.org at v7/);
  });

  test('a version or kind that the sources lose is kept, and said to be, until it is pruned', async () => {
    const { importAll, run, define, module, files } = project(crd('Widget', { versions: ['v1beta1'] }), xrd('Store'));
    await importAll();
    define(crd('Widget', { versions: ['v1'] }));

    const kept = await run();
    expect(kept.kinds).toMatchObject([
      { kind: 'Store' },
      { kind: 'Widget', version: 'v1beta1', versions: ['v1', 'v1beta1'] },
    ]);
    expect(rules(kept)).toEqual(['import/kept', 'import/kept']);
    expect(module()).toMatch(/@deprecated .*\nexport class Store /);
    expect(module()).not.toContain('readonly crossplane');
    expect(JSON.parse(files()['schemas/index.json']).kinds[1].versions).toEqual(['v1']);
    expect((await run({ check: true })).stale).toBe(false);

    const pruned = await run({ prune: true });
    expect(pruned.kinds).toEqual([{ group: GROUP, kind: 'Widget', version: 'v1', versions: ['v1'] }]);
    expect(rules(pruned)).toEqual(['import/version-moved']);
  });
});

describe('definitions', () => {
  const broken = (change: (spec: any) => unknown) => {
    const definition = crd('Broken');
    change(definition.spec);
    return definition;
  };
  const withSpec = (spec: object) => crd('Broken', { spec });

  test.each([
    { given: 'a group that is a path', definition: broken((spec) => (spec.group = '../../escape.org')) },
    { given: 'a plural that is a path', definition: broken((spec) => (spec.names.plural = '../x')) },
    { given: 'a plural that another kind has', definition: broken((spec) => (spec.names.plural = 'widgets')) },
    { given: 'a kind that is code', definition: broken((spec) => (spec.names.kind = 'A {}; class B')) },
    { given: 'a version that is code', definition: broken((spec) => (spec.versions[0].name = "v1'")) },
    { given: 'a scope in lower case', definition: broken((spec) => (spec.scope = 'cluster')) },
    { given: 'no names', definition: broken((spec) => delete spec.names) },
    { given: 'no served version', definition: broken((spec) => (spec.versions[0].served = false)) },
    { given: 'no spec', definition: { ...crd('Broken'), spec: undefined } },
    { given: 'an unknown type', definition: withSpec(object({ a: { type: 'text' } })) },
    { given: 'a field that is null', definition: withSpec(object({ a: null })) },
    { given: 'a reference', definition: withSpec({ $ref: '#/definitions/a' }) },
    { given: 'required as text', definition: withSpec(object({ a: TEXT }, { required: 'a' })) },
    { given: 'a description that is a number', definition: withSpec({ ...TEXT, description: 7 }) },
  ])('one with $given is named, and the others are written', async ({ definition }) => {
    const { importAll } = project(crd('Widget'), definition);
    const result = await importAll();

    expect(kindNames(result)).toEqual(['Widget']);
    expect(result.findings).toMatchObject([
      {
        rule: 'import/unusable-definition',
        file: expect.stringContaining('all.yaml'),
        line: expect.any(Number),
        object: { name: 'brokens.example.org' },
      },
    ]);
  });

  test('broken YAML and Helm templates are named too, and other objects are passed over', async () => {
    const { importAll, crds } = project(crd('Widget'), {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'a' },
    });
    writeFiles(crds, {
      'broken.yaml': `${toYaml(crd('Gadget'))}\n  - [`,
      'template.yaml': `{{- if .Values.crds }}\n${toYaml(crd('Gizmo'))}{{- end }}`,
      'README.md': '# CRDs',
    });
    const result = await importAll();

    expect(kindNames(result)).toEqual(['Widget']);
    expect(rules(result)).toEqual(['manifest/unreadable', 'import/template']);
  });

  test('a mistake in a file that defines nothing is passed over, but not a file that cannot be decoded', async () => {
    const { importAll, crds } = project(crd('Widget'));
    writeFiles(crds, {
      'example.yaml': 'apiVersion: v1\nkind: Pod\nspec: [',
      'twice.yaml': 'apiVersion: v1\nkind: A\nkind: B',
    });
    expect(rules(await importAll())).toEqual([]);

    writeFiles(crds, { 'wide.yaml': Buffer.from(`\ufeff${toYaml(crd('Gadget'))}`, 'utf16le') });
    expect(rules(await importAll())).toEqual(['manifest/unreadable']);
  });

  test('of two that differ the later is taken, with a warning', async () => {
    const { importAll, module } = project(
      crd('Widget'),
      crd('Widget'),
      crd('Widget', { spec: object({ later: TEXT }) }),
    );

    expect(rules(await importAll())).toEqual(['import/defined-twice']);
    expect(module()).toContain('later');
  });

  test("an XRD gives a claim without Crossplane's own fields, even beside the CRD that was made from it", async () => {
    const made = crd('Store', { spec: object({ size: TEXT, crossplane: object({ compositionRef: TEXT }) }) });
    const { importAll, module, files } = project(xrd('Store'), made);

    expect(rules(await importAll())).toEqual([]);
    expect(module()).toContain('export interface StoreSpec {\n  readonly size?: string;\n}');
    expect(module()).toContain('class Store extends resource.CustomResource<StoreStatus>');
    expect(files()['schemas/example.org/stores.json']).toContain('compositionRevisionRef');
  });

  test('a v1 XRD gives its composite and its claim', async () => {
    const { importAll, module } = project(xrd('XStore', { claimNames: { kind: 'Store', plural: 'stores' } }, 'v1'));

    expect(kindNames(await importAll())).toEqual(['Store', 'XStore']);
    expect(module()).toMatch(/kind: 'Store',[^}]*'Namespaced'[^]*kind: 'XStore',[^}]*'Cluster'/);
  });
});

describe('sources', () => {
  const THREE = [crd('Widget'), crd('Gadget'), crd('Widget', { group: 'a.other.org' })];

  test.each([
    { filter: { groups: [GROUP] }, kinds: ['Gadget', 'Widget'] },
    { filter: { groups: ['*.other.org'] }, kinds: ['Widget'] },
    { filter: { kinds: ['widget'] }, kinds: ['Widget', 'Widget'] },
    { filter: { groups: [GROUP], kinds: ['Widget'] }, kinds: ['Widget'] },
  ])('$filter narrows a source, and is remembered', async ({ filter, kinds }) => {
    const { importAll, run } = project(...THREE);

    expect(kindNames(await importAll(filter))).toEqual(kinds);
    expect(await run({ check: true })).toMatchObject({ stale: false });
  });

  test('a second filter adds to the first', async () => {
    const { importAll } = project(...THREE);
    await importAll({ kinds: ['Gadget'] });
    const result = await importAll({ groups: ['a.other.org'] });

    expect(kindNames(result)).toEqual(['Widget', 'Gadget']);
    expect(result.findings).toEqual([]);
  });

  test.each([
    {
      given: 'a mistyped kind',
      options: { kinds: ['Widget', 'Gagdet'] },
      error: /--kind Gagdet selects nothing.*Gadget, Widget/,
    },
    { given: 'a mistyped group', options: { groups: ['other.org'] }, error: /--group other.org selects nothing/ },
    { given: 'a filter with no source', options: { sources: [], kinds: ['Widget'] }, error: /Name a source/ },
    { given: 'no source at all', options: { sources: [] }, error: /records no source yet/ },
    { given: 'a missing path', options: { sources: ['no/such/crds'] }, error: /no such file or folder/ },
    { given: 'a file with no definition', options: { sources: [__filename] }, error: /holds no CRD or XRD/ },
    { given: 'a package with no tag', options: { package: 'example.org/provider' }, error: /tag or digest/ },
    { given: 'a source to forget that was never there', options: { forget: ['./x'] }, error: /not a recorded source/ },
  ])('$given stops the import before it writes', async ({ options, error }) => {
    const { importAll, out } = project(...THREE);

    await expect(importAll(options)).rejects.toThrow(error);
    expect(existsSync(out)).toBe(false);
  });

  test('a new one joins the recorded ones, and one that is gone can be forgotten', async () => {
    const { importAll, run, root, crds, record } = project(crd('Widget'));
    writeFiles(root, { 'more.json': JSON.stringify(crd('Gadget')) });
    await importAll();
    expect(kindNames(await run({ sources: [join(root, 'more.json')] }))).toEqual(['Gadget', 'Widget']);

    rmSync(crds, { recursive: true });
    await expect(run()).rejects.toThrow(/--forget/);
    expect(kindNames(await run({ forget: [crds], prune: true }))).toEqual(['Gadget']);
    expect(record().sources).toEqual([{ source: '../more.json' }]);
  });

  test('a folder that holds the output is read without it', async () => {
    const { run, root, crds, out } = project(crd('Widget'));
    cpSync(crds, out, { recursive: true });
    writeFiles(out, { 'stray.yaml': toYaml(crd('Gadget')) });

    expect(kindNames(await run({ sources: [root] }))).toEqual(['Widget']);
  });

  test('progress is reported file by file, then group by group', async () => {
    const { importAll, crds } = project(crd('Widget'));
    writeFiles(crds, { 'more.yaml': toYaml(crd('Gadget', { group: 'other.org' })) });
    const steps: string[] = [];
    await importAll({ onProgress: (stage, done, total) => steps.push(`${stage} ${done}/${total}`) });

    expect(steps).toEqual(['read 0/2', 'read 1/2', 'read 2/2', 'generate 1/2', 'generate 2/2']);
  });

  test('a named package is recorded on managed kinds alone', async () => {
    const { importAll, run, module } = project(crd('Config'), managedCrd('Disk'));
    await importAll({ package: 'example.org/provider-disk:v1.0.0' });
    await run();

    expect(module().match(/package: .*/g)).toEqual(["package: 'example.org/provider-disk:v1.0.0',"]);
  });
});

test('the command imports standard input, keeps only its definitions, and checks', async () => {
  const { root, out, run, importAll } = project(crd('Gadget'));
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { key: 'hunter2' } };
  const input = toYamlStream([
    secret,
    crd('Widget', { spec: object({}, { description: 'Piped.' }) }),
    { ...crd('Broken'), spec: {} },
  ]);

  const piped = await crosswave(['import', '-'], { cwd: root, input });
  expect(piped).toMatchObject({ code: 1, stderr: '' });
  expect(piped.stdout).toMatch(/brokens.example.org[^]*imports has 1 kind in 1 module: 4 files written, 0 removed/);
  expect(JSON.stringify(readFiles(out))).not.toContain('hunter2');
  expect(await run({ check: true })).toMatchObject({ stale: false, findings: [] });

  await importAll();
  expect(readFileSync(join(out, `${GROUP}.ts`), 'utf8')).toContain('Piped.');

  rmSync(join(out, `${GROUP}.ts`));
  const checked = await crosswave(['import', '--check', '--format', 'json'], { cwd: root });
  expect(checked.code).toBe(1);
  expect(JSON.parse(checked.stdout)).toMatchObject({ stale: true, files: { created: [`${GROUP}.ts`] } });
});
