import { expect, test } from 'vitest';
import type { Migration } from '../../../src/analysis/migrate';
import { readTree } from '../../../src/analysis/migrate/files/tree';
import { judgePlan, planBetween } from '../../../src/analysis/migrate/proof';
import { Report } from '../../../src/analysis/migrate/report';
import { render } from '../../../src/analysis/render';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { tempFolder } from '../../support/files';
import { bucket, claim, composition, migrated, objectsOf, provider, providerConfig, rulesOf } from './support';
import { STORE_FIELDS, storeResources, textsOf, XR, xrd } from './support';

const EXTERNAL = 'crossplane.io/external-name';
const RETAIN = ['Observe', 'Create', 'Update', 'LateInitialize'];
const INVOICES = claim('invoices', { name: 'acme-invoices' });
const api = (resources = storeResources()) => [providerConfig, xrd(STORE_FIELDS), composition(resources)];
const folderOf = (objects: object[]) => tempFolder({ 'all.yaml': toYamlStream(objects) });
const handedOver = (objects: object[], options = {}) => migrated(objects, { namespaced: true, ...options });
const at = ({ steps }: Migration, step: string, kind?: string) =>
  objectsOf({ result: steps.find(({ name }) => name === step)!.tree }, kind);
const isNew = ({ apiVersion }: any) => /^m\.|\.m\./.test(apiVersion);

function composedAt(migration: Migration, step: string, xr: object = at(migration, step, 'Store').find(isNew)): any {
  return render({ xr: xr as any, from: at(migration, step), settle: true }).resources;
}

test('a claim is kept, adopted, controlled and removed, with one writer at a time', async () => {
  const migration = await handedOver([...api(), INVOICES]);
  expect(migration).toMatchObject({ complete: true, findings: [] });
  expect(
    migration.steps.map(({ folder, plan }) => [folder, ...new Set(plan.changes.map(({ action }) => action))]),
  ).toEqual([
    ['1-ready-for-v2'],
    ['2-keep', 'update'],
    ['3-adopt', 'create'],
    ['4-take-control', 'update'],
    ['5-remove-old', 'orphan'],
  ]);
  const letGo = { spec: { deletionPolicy: 'Orphan', managementPolicies: ['Observe'] } };
  expect(composedAt(migration, 'keep', INVOICES)).toMatchObject({ bucket: letGo, versioning: letGo });
  expect(composedAt(migration, 'take-control', INVOICES)).toMatchObject({ bucket: letGo, versioning: letGo });

  const observing = {
    apiVersion: 's3.aws.m.upbound.io/v1beta1',
    metadata: { namespace: 'team-a', annotations: { [EXTERNAL]: 'acme-invoices' } },
    spec: { managementPolicies: ['Observe'], providerConfigRef: { kind: 'ClusterProviderConfig', name: 'platform' } },
  };
  expect(composedAt(migration, 'adopt')).toMatchObject({ bucket: observing, versioning: observing });
  const { bucket: kept, versioning } = composedAt(migration, 'remove-old');
  expect(kept.spec.managementPolicies).toEqual(RETAIN);
  expect(kept.spec.deletionPolicy).toBeUndefined();
  expect(versioning.spec.managementPolicies ?? ['*']).toEqual(['*']);
  expect(versioning.spec.forProvider.versioningConfiguration).toEqual({ status: 'Enabled' });

  expect(objectsOf(migration, 'Store').map(isNew)).toEqual([true]);
  expect(objectsOf(migration, 'ClusterProviderConfig')).toMatchObject([{ spec: providerConfig.spec }]);
  expect(objectsOf(migration, 'CompositeResourceDefinition')[1]).toMatchObject({
    apiVersion: 'apiextensions.crossplane.io/v2',
    spec: { scope: 'Namespaced', group: 'm.platform.acme.io', names: { kind: 'Store' } },
  });
  const again = await migrated(textsOf(migration), { namespaced: true });
  expect(again.steps).toEqual([]);
  expect(textsOf(again)).toEqual(textsOf(migration));
});

test('an XR without a claim moves to the given namespace, beside a claim of the same Composition', async () => {
  const xr = { ...XR, metadata: { name: 'shared' }, spec: { name: 'acme-shared' } };
  const migration = await handedOver([...api(), INVOICES, xr], { namespace: 'infra' });
  expect(migration.complete).toBe(true);
  for (const old of [xr, INVOICES])
    expect(composedAt(migration, 'keep', old).versioning.spec.deletionPolicy).toBe('Orphan');
  expect(
    objectsOf(migration, 'Store').map((each) => composedAt(migration, 'remove-old', each).bucket.metadata),
  ).toMatchObject([
    { namespace: 'team-a', annotations: { [EXTERNAL]: 'acme-invoices' } },
    { namespace: 'infra', annotations: { [EXTERNAL]: 'acme-shared' } },
  ]);
});

test('a claim whose external name is unknown stays as it is, while the others move', async () => {
  const nameless = claim('nameless');
  const migration = await handedOver([...api(), INVOICES, nameless]);
  expect(migration.complete).toBe(false);
  expect(migration.findings).toMatchObject([
    { rule: 'migrate/unknown-external-name', object: { name: 'nameless' }, line: expect.any(Number) },
  ]);
  expect(objectsOf(migration, 'Store').map((each) => [each.metadata.name, isNew(each)])).toEqual([
    ['invoices', true],
    ['nameless', false],
  ]);
  expect(composedAt(migration, 'remove-old', nameless).bucket.spec.managementPolicies ?? ['*']).toEqual(['*']);
});

test("an export gives the names, and fixes what came from the old XR's name", async () => {
  const owner = { ...XR, name: 'nameless-x7k2p', uid: 'u1', controller: true };
  const labels = { 'crossplane.io/claim-name': 'nameless', 'crossplane.io/claim-namespace': 'team-a' };
  const live = (name: string, kind: string) => ({
    ...bucket(
      {},
      {
        name: `${name}-1`,
        labels,
        ownerReferences: [owner],
        annotations: { [EXTERNAL]: 'made-up-by-v1', 'crossplane.io/composition-resource-name': name },
      },
    ),
    kind,
  });
  const input = [
    ...api(storeResources([{ fromFieldPath: 'metadata.name', toFieldPath: 'spec.forProvider.tags.xr' }])),
    claim('nameless'),
  ];
  const migration = await handedOver(input, {
    export: [folderOf([live('bucket', 'Bucket'), live('versioning', 'BucketVersioning')])],
  });
  expect(rulesOf(migration)).toEqual(['behaves-differently']);
  expect(composedAt(migration, 'remove-old').bucket).toMatchObject({
    metadata: { annotations: { [EXTERNAL]: 'made-up-by-v1' } },
    spec: { forProvider: { tags: { xr: 'nameless-x7k2p' } } },
  });
  expect(rulesOf(await handedOver(input, { export: [folderOf([live('bucket', 'Bucket')])] }))).toEqual([
    'unknown-external-name',
  ]);
});

test("a patched deletionPolicy becomes management policies, and a claim's fields the XR's own", async () => {
  const patches = [
    { fromFieldPath: 'spec.policy', toFieldPath: 'spec.deletionPolicy' },
    { fromFieldPath: 'spec.claimRef.namespace', toFieldPath: 'spec.forProvider.tags.team' },
  ];
  const claims = ['Delete', 'Orphan'].map((policy) =>
    claim(policy.toLowerCase(), { name: policy.toLowerCase(), policy }),
  );
  const migration = await handedOver([...api(storeResources(patches)), ...claims]);
  expect(migration.findings).toEqual([]);
  expect(objectsOf(migration, 'Store').map((xr) => composedAt(migration, 'remove-old', xr).bucket.spec)).toMatchObject([
    { managementPolicies: ['*'], forProvider: { tags: { team: 'team-a' } } },
    { managementPolicies: RETAIN },
  ]);
});

test("a claim's connection Secret is composed, once the old one goes", async () => {
  const resources = storeResources();
  resources[0].base.spec.writeConnectionSecretToRef = { name: 'raw', namespace: 'crossplane-system' };
  resources[0].connectionDetails = [{ name: 'port', value: '443' }];
  const migration = await handedOver([
    ...api(resources),
    claim('invoices', { name: 'abc', writeConnectionSecretToRef: { name: 'store' } }),
  ]);
  const secretsAt = (step: string) =>
    Object.values<any>(composedAt(migration, step)).filter(({ kind }) => kind === 'Secret');
  expect(secretsAt('take-control')).toEqual([]);
  expect(secretsAt('remove-old')).toMatchObject([{ metadata: { name: 'store', namespace: 'team-a' } }]);
  expect(composedAt(migration, 'remove-old').bucket.spec.writeConnectionSecretToRef).toEqual({ name: 'raw' });
  expect(migration).toMatchObject({
    complete: true,
    findings: [{ message: expect.stringContaining('generated password') }],
  });
});

test('who may use the claims may use the new XRs, and no more', async () => {
  const rule = { apiGroups: ['platform.acme.io'], resources: ['*'], verbs: ['get'] };
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: 'a', namespace: 'team-a' },
    rules: [rule],
  };
  const migration = await handedOver([...api(), role], { group: ['platform.acme.io=apis.acme.io'] });
  expect(objectsOf(migration, 'Role')[0].rules).toEqual([
    rule,
    { apiGroups: ['apis.acme.io'], resources: ['stores'], verbs: ['get'] },
  ]);
});

test('a managed resource of its own is handed over, after its provider is upgraded', async () => {
  const old = [
    provider('s3', 'xpkg.upbound.io/upbound/provider-aws-s3:v1.1.0'),
    providerConfig,
    bucket({}, { name: 'logs' }),
  ];
  const migration = await handedOver(old, { namespace: 'infra' });
  expect(migration.complete).toBe(true);
  expect(at(migration, 'upgrade-providers', 'Provider')[0].spec.package).toMatch(/:v2\./);
  const policies = (step: string) =>
    at(migration, step, 'Bucket').map(({ spec }) => spec.managementPolicies?.join() ?? '*');
  expect(['keep', 'adopt', 'take-control', 'remove-old'].map(policies)).toEqual([
    ['Observe'],
    ['Observe', 'Observe'],
    ['Observe', '*'],
    ['*'],
  ]);
  expect(objectsOf(migration, 'Bucket')[0].metadata).toEqual({
    name: 'logs',
    namespace: 'infra',
    annotations: { [EXTERNAL]: 'logs' },
  });
});

const iam = (kind: string, annotations = {}) => ({
  ...bucket({ forProvider: {} }, { name: 'a', annotations }),
  apiVersion: 'iam.aws.upbound.io/v1beta1',
  kind,
});

test.each([
  { given: 'a name that the cloud assigned', objects: [iam('RolePolicyAttachment')], says: 'duplicate' },
  { given: 'a key', objects: [iam('AccessKey', { [EXTERNAL]: 'AKIA' })], says: 'cannot be read back' },
  { given: 'a paused resource', objects: [iam('Role', { 'crossplane.io/paused': 'true' })], says: 'paused' },
  { given: 'a kind with no CRD in sight', objects: [iam('Unheard')], says: 'No CRD' },
  {
    given: 'an XR that is composed',
    objects: [...api([{ name: 'inner', base: { ...XR, kind: 'XOther' } }]), INVOICES],
    says: 'Only managed',
  },
  {
    given: 'a pinned revision',
    objects: [...api(), claim('a', { name: 'abc', compositionRevisionSelector: { matchLabels: {} } })],
    says: 'revision',
  },
])('nothing lets go of $given', async ({ objects, says }) => {
  const migration = await handedOver(objects);
  expect(migration).toMatchObject({
    complete: false,
    findings: [{ message: expect.stringContaining(says), line: expect.any(Number) }],
  });
  expect(migration.steps.filter(({ name }) => ['keep', 'remove-old'].includes(name))).toEqual([]);
});

test.each([
  { overlay: { namespace: 'team-a', commonLabels: { a: 'b' } }, rules: [] },
  { overlay: { namespace: 'team-b' }, rules: ['not-handed-over'] },
  { overlay: { namePrefix: 'prod-' }, rules: ['not-handed-over'] },
])('a claim under the overlay $overlay', async ({ overlay, rules }) => {
  const files = {
    'api.yaml': toYamlStream(api()),
    'base/claim.yaml': toYamlStream([INVOICES]),
    'base/kustomization.yaml': 'resources: [claim.yaml]',
    'prod/kustomization.yaml': JSON.stringify({ resources: ['../base/'], ...overlay }),
  };
  const migration = await migrated(files, { namespaced: true });
  expect(rulesOf(migration)).toEqual(rules);
  expect(objectsOf(migration, 'Store').map(isNew)).toEqual([rules.length === 0]);
});

test('a config that is out of sight is named', async () => {
  const { findings } = await handedOver([bucket({}, { name: 'logs' })]);
  expect(findings).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('ClusterProviderConfig "platform"') },
  ]);
});

const OLD = bucket({}, { name: 'logs' });
const twin = (annotations: object, managementPolicies: string[]) => ({
  ...bucket(
    { managementPolicies, providerConfigRef: { kind: 'ClusterProviderConfig', name: 'platform' } },
    { name: 'new', namespace: 'a', annotations },
  ),
  apiVersion: 's3.aws.m.upbound.io/v1beta1',
});

test.each([
  { given: 'removes what was not kept', after: [], says: 'destroy' },
  {
    given: 'moves a resource',
    after: [bucket({ forProvider: { region: 'us-east-1' } }, OLD.metadata)],
    says: 'replace',
  },
  { given: 'adopts with no name', after: [OLD, twin({}, ['Observe'])], says: 'second time' },
  { given: 'may create what it adopts', after: [OLD, twin({ [EXTERNAL]: 'logs' }, ['*'])], says: 'second time' },
])('the proof fails a step that $given', ({ after, says }) => {
  const [base, head] = [[OLD], after].map((objects) => readTree([folderOf([providerConfig, ...objects])]));
  const report = new Report(base);
  judgePlan('adopt', planBetween(base, head), base, report);
  expect(report.findings).toContainEqual(
    expect.objectContaining({ rule: 'migrate/not-proved', message: expect.stringContaining(says) }),
  );
});

test.each([{ group: ['a.io'] }, { group: ['a.io=a.io'] }, { namespace: 'No' }])('refuses %o', async (options) => {
  await expect(handedOver(api(), options)).rejects.toThrow(/--group takes|cannot be the name/);
});

const patchOf = (field: string) => ({ fromFieldPath: 'spec.policy', toFieldPath: `spec.${field}` });

test.each([
  { spec: { deletionPolicy: 'Orphan' }, patched: ['managementPolicies'], rules: ['not-handed-over'] },
  { spec: { managementPolicies: ['Observe'] }, patched: ['deletionPolicy'], rules: ['not-handed-over'] },
  { spec: {}, patched: ['deletionPolicy', 'managementPolicies'], rules: ['not-handed-over'] },
  { spec: { deletionPolicy: 'Delete' }, patched: ['managementPolicies'], rules: [] },
  { spec: { managementPolicies: ['*'] }, patched: ['deletionPolicy'], rules: [] },
])('no new XR deletes what $spec kept, with $patched patched', async ({ spec, patched, rules }) => {
  const resources = [{ name: 'bucket', base: bucket(spec), patches: [{ type: 'PatchSet', patchSetName: 'own' }] }];
  const patchSets = [{ name: 'own', patches: patched.map(patchOf) }];
  const migration = await handedOver([providerConfig, xrd(STORE_FIELDS), composition(resources, { patchSets })]);
  expect(rulesOf(migration)).toEqual(rules);
  expect(objectsOf(migration, 'Composition')).toHaveLength(rules.length > 0 ? 1 : 2);
});

test('run again after keep, a claim gets its old rights, and a resource that lost them is named', async () => {
  const again = await handedOver(at(await handedOver([...api(), INVOICES, OLD]), 'keep'));
  expect(composedAt(again, 'remove-old').bucket.spec.managementPolicies).toEqual(RETAIN);
  expect(again.findings).toMatchObject([
    { object: { name: 'logs' }, message: expect.stringContaining('only observes') },
  ]);
});

test.each([
  { of: { ...OLD, resourceRef: { name: 'logs' } }, rules: ['not-converted'] },
  { of: { ...OLD, resourceRef: { name: 'other' } }, rules: [] },
  {
    of: { ...XR, resourceSelector: { matchLabels: { 'crossplane.io/claim-name': 'invoices' } } },
    rules: ['not-converted'],
  },
])('a Usage of $of.kind $of.resourceRef gives $rules', async ({ of, rules }) => {
  const spec = { reason: 'In use.', of: { ...of, metadata: undefined, spec: undefined } };
  const usage = { apiVersion: 'apiextensions.crossplane.io/v1beta1', kind: 'Usage', metadata: { name: 'a' }, spec };
  expect(rulesOf(await handedOver([...api(), INVOICES, OLD, usage]))).toEqual(rules);
});

test('a link that leaves the XR is named', async () => {
  const [, versioning] = storeResources();
  versioning.base.metadata = { annotations: { [EXTERNAL]: 'logs' } };
  versioning.base.spec.forProvider = { region: 'eu-central-1', bucketRef: { name: 'logs' } };
  const { findings } = await handedOver([...api([versioning]), INVOICES, OLD]);
  expect(findings).toMatchObject([{ message: expect.stringMatching(/bucketRef of "versioning".*team-a/) }]);
});

test('a claim whose XR is paused in the cluster stays', async () => {
  const metadata = { name: 'invoices-x7k2p', annotations: { 'crossplane.io/paused': 'true' } };
  const running = { ...XR, metadata, spec: { claimRef: INVOICES.metadata } };
  const migration = await handedOver([...api(), INVOICES], { export: [folderOf([running])] });
  expect(migration.findings).toMatchObject([{ message: expect.stringContaining('XStore invoices-x7k2p is paused') }]);
});
