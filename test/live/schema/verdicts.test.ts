import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { crdsOfXrd, isXrd } from '../../../src/analysis/schema/definition';
import { definitionProblems } from '../../../src/analysis/schema/definition-problems';
import { SchemaRegistry } from '../../../src/analysis/schema/registry';
import { isRefused, validateObject } from '../../../src/analysis/schema/validate';
import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';
import { toYaml } from '../../../src/base/manifest/write-yaml';
import { generateBuiltInSchemas } from '../../../src/codegen/kubernetes/built-in-schemas';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { ROOT, tempFolder } from '../../support/files';
import { CEL_TRUTHS, crdOf, I, object, REFUSED_SCHEMAS, rules, VALUE_CASES } from '../../support/schema-cases';
import { ApiError, type Rig, sharedPath, startRig } from '../support/rig';
import { OBJECTS } from './objects';

let rig: Rig;
beforeAll(async () => void (rig = await startRig()));
afterAll(() => rig.stop());

/** The server's reason, or undefined if it accepts. */
function refusal(write: Promise<unknown>) {
  return write.then(
    () => undefined,
    (error) =>
      error instanceof ApiError && [400, 422, 500].includes(error.code) ? error.message : Promise.reject(error),
  );
}

const tryCreate = (manifest: any) => refusal(rig.api.create(manifest, { dryRun: true }));

test('imports/kubernetes is what the server describes (UPDATE_IMPORTS=1 rewrites it)', async () => {
  const { paths } = await rig.api.request('GET', '/openapi/v3');
  const builtIn = Object.keys(paths).filter((path) => /^(api|apis\/\w+(\.[\w.]*k8s\.io)?)\/v\d\w*$/.test(path));
  const documents = await Promise.all(builtIn.map((path) => rig.api.request('GET', `/openapi/v3/${path}`)));
  for (const [name, text] of Object.entries(generateBuiltInSchemas(documents))) {
    const path = join(ROOT, 'imports/kubernetes', name);
    if (process.env.UPDATE_IMPORTS) writeFileSync(path, text);
    expect(readFileSync(path, 'utf8')).toBe(text);
  }
});

test('the server gives each shared case the verdict that the unit tests expect of us', async () => {
  const cases = [
    ...VALUE_CASES,
    ...CEL_TRUTHS.map((truth) => [{ ...I, ...rules(`(${truth}) == (self == 1)`) }, [1], [2]] as const),
  ];
  await rig.installCrds(
    crdOf('cases', object(Object.fromEntries(cases.map(([schema], index) => [`f${index}`, schema])))),
  );
  for (const [index, [schema, good, bad]] of cases.entries()) {
    for (const value of [...good, ...bad]) {
      const reason = await tryCreate({
        apiVersion: 'example.com/v1',
        kind: 'Kcases',
        metadata: { name: 'a' },
        spec: { [`f${index}`]: value },
      });
      expect.soft(!reason, JSON.stringify({ schema, value, reason })).toBe((good as unknown[]).includes(value));
    }
  }
  for (const schema of REFUSED_SCHEMAS)
    expect.soft(await tryCreate(crdOf('bad', schema)), JSON.stringify(schema)).toBeDefined();
});

const REPLACEMENTS = [
  undefined,
  null,
  '',
  'a',
  'Not a name!',
  'x'.repeat(64),
  0,
  -1,
  10,
  1.5,
  2 ** 31,
  true,
  [],
  ['a'],
  {},
  { z: 'a' },
];

function pathsIn(value: any): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

/** Copies with one value replaced, removed, repeated or misspelt. */
function mutants(original: any, root: string[], numRuns: number) {
  const paths = pathsIn(original).filter(
    (path) => !['apiVersion', 'kind'].includes(path[0]) && root.every((step, at) => path[at] === step),
  );
  const edits = fc.tuple(fc.constantFrom(...paths), fc.constantFrom<unknown>(...REPLACEMENTS, 'REPEAT', 'REPEAT'));
  return fc.sample(edits, { seed: 4, numRuns, unbiased: true }).map(([path, value]) => {
    const mutant = structuredClone(original);
    const [parent, key] = [path.slice(0, -1).reduce((at, step) => at[step], mutant), path.at(-1)!];
    if (value === 'REPEAT') parent[Array.isArray(parent) ? parent.length : `${key}x`] = parent[key];
    else parent[key] = value;
    return {
      edit: `${original.kind} ${path.join('.')} = ${JSON.stringify(value)}`,
      mutant: JSON.parse(JSON.stringify(mutant)),
    };
  });
}

async function disagreements(samples: ReturnType<typeof mutants>, judge: (mutant: any) => any[]) {
  const found = new Set<string>();
  let refused = 0;
  for (const { edit, mutant } of samples) {
    const [reason, problems] = [await tryCreate(mutant), judge(mutant)];
    if (reason) refused++;
    if (isRefused(problems) !== Boolean(reason))
      found.add(`${edit}: ${reason ? `server: ${reason}` : `we: ${problems[0].message}`}`);
  }
  expect(Math.min(refused, samples.length - refused)).toBeGreaterThan(samples.length / 10);
  return [...found];
}

test('mutated objects get the verdict of the server', async () => {
  const [application] = parseYamlDocuments(
    readFileSync(sharedPath('crds/argo-cd@v3.4.3/application-crd.yaml'), 'utf8'),
  );
  const crossplane = ['compositions.*', 'compositeresourcedefinitions.*', 'providers.pkg.*', 'usages.protection.*'];
  const xrCrds = OBJECTS.filter(isXrd).flatMap(crdsOfXrd);
  await rig.installCrds(
    ...crossplane,
    'roles.iam.aws.m.upbound.io',
    'buckets.s3.aws.upbound.io',
    application as any,
    ...xrCrds,
  );
  const registry = SchemaRegistry.standard().with(OBJECTS);
  for (const original of OBJECTS) expect(await tryCreate(original)).toBeUndefined();
  const samples = OBJECTS.flatMap((original) => mutants(original, [], 500));
  expect(await disagreements(samples, (mutant) => validateObject(mutant, registry.find(mutant)!))).toEqual([]);
});

test('mutated schemas get the verdict of the server', async () => {
  const root = ['spec', 'versions', '0', 'schema', 'openAPIV3Schema', 'properties', 'spec'];
  const samples = VALUE_CASES.flatMap(([schema]) => mutants(crdOf('mutants', schema), root, 120));
  expect(await disagreements(samples, definitionProblems)).toEqual([]);
});

test('kubectl reads what we write, and we read what it reads', async () => {
  const scalars =
    'yes No oN y ~ 0755 089 0o17 0X1F -0b11 1_000 1e3 1.e3 .5 ._5 +1 1:30 2024-01-01 1e999 0x << = 012345678901'.split(
      ' ',
    );
  const written = { list: AWKWARD_STRINGS, map: Object.fromEntries(AWKWARD_STRINGS.map((text) => [text, text])) };
  const byHand = `scalars:\n${scalars.map((text) => `- ${text}\n`).join('')}keys: {on: 1, 0x10: 2, a: 3, a: 4}
base: &base {a: 1, b: 1}\nmerged: {a: 2, <<: [*base, {b: 3, c: 3}], c: 4}\ntags: [!Ref a, !!str 1, !!binary aGk=]\n`;
  const text = toYaml({ apiVersion: 'a.b/v1', kind: 'A', metadata: { name: 'a' }, written }) + byHand;
  const file = join(tempFolder({ 'a.yaml': text }), 'a.yaml');
  const read = JSON.parse(
    await rig.kubectl('patch', '--local', '--type=merge', '--patch={}', '-f', file, '-o', 'json'),
  );
  expect(read.written).toEqual(written);
  expect(parseYamlDocuments(text)).toEqual([read]);
});
