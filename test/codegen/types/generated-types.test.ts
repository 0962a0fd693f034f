import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compareVersions } from '../../../src/codegen/types/imported-kind';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { writeFiles } from '../../support/files';
import { loadModule, typeErrors } from '../compile';
import { crd, GROUP, managedCrd, object, project, TEXT, xrd } from '../fixtures';
import { constructions, roundTrip, sampleProps, SCOPE } from '../values';

const STRING_MAP = { type: 'object', additionalProperties: TEXT };
const LOOK_ALIKES = ['repoURL', 'repoUrl', 'repo_url', 'repo-url', 'RepoURL', 'class', 'new', 'default', 'readonly'];

const AWKWARD_SPEC = object(
  {
    ...Object.fromEntries(LOOK_ALIKES.map((key, index) => [key, object({ [`f${index}`]: TEXT })])),
    keys: object(Object.fromEntries(AWKWARD_STRINGS.map((key) => [key, object({ [key]: TEXT })]))),
    choice: { ...TEXT, enum: AWKWARD_STRINGS, description: 'Ends */ early.\r\n@internal\u2028/* and \\' },
    methods: { type: 'array', items: { ...TEXT, enum: ['HEAD', 'head', 'Head', '*', ''] } },
    level: { type: 'integer', enum: [-1, 0, 1], default: 0 },
    port: { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, TEXT] },
    values: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    anything: { 'x-kubernetes-preserve-unknown-fields': true },
    open: object({ known: { type: 'boolean' } }, { 'x-kubernetes-preserve-unknown-fields': true }),
    empty: { type: 'object' },
    maybe: { ...TEXT, nullable: true },
    grid: {
      type: 'array',
      items: { type: 'array', items: { type: 'object', additionalProperties: object({ a: TEXT }) } },
    },
    inherited: object({ toString: TEXT, valueOf: object({ a: TEXT }), constructor: TEXT }),
    embedded: object({ data: TEXT }, { 'x-kubernetes-embedded-resource': true }),
  },
  { required: ['choice', 'level'] },
);
const V2 = { name: 'v2beta1', schema: { openAPIV3Schema: object({ spec: object({ count: { type: 'number' } }) }) } };
const AWKWARD = crd('Awkward', { spec: AWKWARD_SPEC, versions: ['v1', V2] });
// prettier-ignore
const TAKEN_NAMES = [
  'Object', 'Record', 'Array', 'Function', 'Symbol', 'Promise', 'Construct', 'CustomResource', 'ManagedResource', 'Kind',
  'Members', 'Resource', 'AwkwardSpec', 'AwkwardV1', 'AwkwardProps',
];

function schemaAt(version: string) {
  return AWKWARD.spec.versions.find(({ name }: any) => name === version).schema.openAPIV3Schema;
}

test.each(['v1', 'v2beta1'])(
  'objects built from %s of an awkward schema come back as the same JSON',
  async (version) => {
    const { importAll, module } = project(AWKWARD);
    await importAll();
    const Class = loadModule(module())[version === 'v1' ? 'AwkwardV1' : 'AwkwardV2Beta1'];

    for (const props of sampleProps(schemaAt(version), false, 100)) {
      const { json } = roundTrip(Class, props, false);
      expect(json).toEqual({
        apiVersion: `${GROUP}/${version}`,
        kind: 'Awkward',
        metadata: expect.anything(),
        ...props,
      });
    }
  },
);

test('the compiler accepts what the schemas allow, and refuses what they do not', async () => {
  const release = managedCrd('Release');
  release.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.rollbackLimit = { type: 'integer' };
  const { importAll, out } = project(AWKWARD, release, xrd('Store'), ...TAKEN_NAMES.map((kind) => crd(kind)));
  await importAll();
  const spec = (more: string) => `new m.Awkward(scope, 'id', { spec: { choice: '*', ${more} } });`;
  const refused = [
    spec(`repoUri: {}`),
    spec(`repoURL: { f1: 'belongs to repoUrl' }`),
    spec(`methods: ['hEAD']`),
    spec(`level: 2`),
    spec(`port: true`),
    spec(`empty: { a: 1 }`),
    spec(`open: { known: 'yes' }`),
    `new m.Awkward(scope, 'id', { spec: {} });`,
    `new m.Awkward(scope, 'id', { status: {} });`,
    `new m.AwkwardV2Beta1(scope, 'id', { spec: { choice: '*' } });`,
    `new m.Release(scope, 'id', { forProvider: { regoin: 'a' } });`,
    `new m.Release(scope, 'id', { forProvider: {}, providerConfigRef: { name: 'default' } });`,
    `new m.Release(scope, 'id', { forProvider: {} }).atProvider.id;`,
    `new m.Store(scope, 'id', { spec: { crossplane: {} } });`,
  ];
  const use = [
    `import * as m from './${GROUP}';`,
    SCOPE,
    ...constructions('m.Awkward', sampleProps(schemaAt('v1'), false, 25)),
    ...TAKEN_NAMES.map((kind) => `new m.${kind}(scope, 'id', { spec: { size: 'xl' } });`),
    spec(`maybe: null, inherited: {}, embedded: { apiVersion: 'v1', kind: 'A', metadata: { name: 'a' } }`),
    `new m.Release(scope, 'id', { forProvider: { region: 'a' }, rollbackLimit: 3 }).atProvider.arn;`,
    `new m.Store(scope, 'id', { spec: { size: 'xl' } });`,
    ...refused.flatMap((line) => ['// @ts-expect-error', line]),
  ];
  writeFiles(out, { 'use.ts': use.join('\n') });

  expect(typeErrors([join(out, `${GROUP}.ts`), join(out, 'use.ts')])).toEqual([]);
});

test('a kind may have the name of a global or of a base class', async () => {
  const { importAll, module } = project(AWKWARD, ...TAKEN_NAMES.map((kind) => crd(kind)));
  await importAll();
  const classes = loadModule(module());

  for (const kind of TAKEN_NAMES) expect(roundTrip(classes[kind], { spec: {} }, false).json.kind).toBe(kind);
});

test('descriptions and defaults become doc comments, unless they are turned off', async () => {
  const { importAll, run, module } = project(
    crd('Widget', { spec: object({ size: { ...TEXT, description: 'How big.', default: 'm' } }) }),
  );
  await importAll();
  expect(module()).toContain('  /**\n   * How big.\n   *\n   * @default "m"\n   */\n  readonly size?: string;');

  await run({ docs: false });
  await run();
  expect(module()).not.toContain('How big');
});

test.each([
  { given: 'a tags map', group: 's3.aws.m.upbound.io', fields: { tags: STRING_MAP, labels: STRING_MAP }, tags: 'tags' },
  {
    given: 'both maps on GCP',
    group: 'x.gcp.m.upbound.io',
    fields: { tags: STRING_MAP, labels: STRING_MAP },
    tags: 'labels',
  },
  { given: 'only tags on GCP', group: 'x.gcp.m.upbound.io', fields: { tags: STRING_MAP }, tags: undefined },
  { given: 'a list of tags', group: GROUP, fields: { tags: { type: 'array', items: TEXT } }, tags: undefined },
])('a managed kind with $given is tagged through $tags', async ({ group, fields, tags }) => {
  const { importAll, module } = project(managedCrd('Disk', fields, group));
  await importAll();

  expect(loadModule(module(group)).Disk.KIND).toEqual({
    apiVersion: `${group}/v1`,
    kind: 'Disk',
    plural: 'disks',
    scope: 'Namespaced',
    tags,
  });
});

describe('names', () => {
  const exported = (text: string) =>
    Array.from(text.matchAll(/^export (?:interface|type) (\w+)/gm), ([, name]) => name);

  test('a repeated shape is written once, and has a name at each path', async () => {
    const ref = object({ policy: object({ resolve: TEXT }) });
    const { importAll, module } = project(crd('Widget', { spec: object({ from: ref, to: ref }) }));
    await importAll();

    expect(module().match(/readonly resolve/g)).toHaveLength(1);
    expect(module()).toContain('export type WidgetSpecToPolicy = WidgetSpecFromPolicy;');
  });

  test('none is lost when a new field repeats a shape, however deep', async () => {
    const nest = (depth: number): object => object({ a: depth ? nest(depth - 1) : TEXT });
    const { importAll, define, module } = project(crd('Widget', { spec: object({ z: nest(9) }) }));
    await importAll();
    const before = exported(module());
    define(crd('Widget', { spec: object({ b: nest(9), z: nest(9) }) }));
    await importAll();

    expect(before).toContain('WidgetSpecZAAAA');
    expect(exported(module())).toEqual(expect.arrayContaining(before));
  });

  test('a new field whose path spells the same name does not take it, then or later', async () => {
    const sync = { type: 'array', items: object({ policy: object({ old: TEXT }) }) };
    const { importAll, run, define, module } = project(crd('Widget', { spec: object({ sync }) }));
    await importAll();
    define(crd('Widget', { spec: object({ sync, syncPolicy: object({ added: TEXT }) }) }));
    await run();

    expect(module()).toContain('export interface WidgetSpecSyncPolicy {\n  readonly old?');
    expect(module()).toMatch(/export interface WidgetSpecSyncPolicy_\w{8} \{\n {2}readonly added\?/);
    expect((await run({ check: true })).stale).toBe(false);
  });
});

test("versions sort in Kubernetes' order", () => {
  const ordered = ['v11', 'v2', 'v1', 'v3beta1', 'v1beta12', 'v1beta2', 'v9alpha1', 'v1alpha1', 'next10', 'next2'];

  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
});
