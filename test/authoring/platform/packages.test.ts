import { ApiObject, JsonPatch } from 'cdk8s';
import { describe, expect, test } from 'vitest';
import { LocalCluster, steps } from 'crosswave';
import { Instance } from 'crosswave/aws/rds';
import { Bucket } from 'crosswave/aws/s3';
import { Provider } from 'crosswave/crossplane/pkg';
import { aks, all, eks, gke, newApi, newPlatform, offerApi, one, rulesOf } from '../../support/platform';

const CONTRIB = 'xpkg.crossplane.io/crossplane-contrib';
const DIGEST = `sha256:${'a'.repeat(64)}`;
const packages = (cluster, kind = 'Provider') =>
  all(cluster, kind)
    .map(({ spec }) => spec.package)
    .sort();
const wave = ({ metadata }) => Number(metadata.annotations?.['argocd.argoproj.io/sync-wave'] ?? 0);
const chartOf = (cluster) => one(cluster, 'Application', `acme.${cluster.name}.core`).spec.sources[0];

describe('core', () => {
  test('installs the pinned chart with no managed kind active', () => {
    expect(chartOf(eks())).toMatchObject({
      chart: 'crossplane',
      targetRevision: '2.3.4',
      helm: { valuesObject: { provider: { defaultActivations: [] } } },
    });
  });

  test('merges Helm values from platform to cluster', () => {
    const platform = newPlatform({ helmValues: { replicas: 2, metrics: { enabled: true } } });
    expect(chartOf(eks({ helmValues: { replicas: 3 } }, platform)).helm.valuesObject).toMatchObject({
      replicas: 3,
      metrics: { enabled: true },
      provider: { defaultActivations: [] },
    });
  });

  test('refuses Crossplane v1', () => {
    expect(rulesOf(eks({ versions: { crossplane: '1.20.1' } }))).toEqual(['package/crossplane-version']);
  });
});

describe('providers', () => {
  test('the probe alone brings its provider, its family and its activation', () => {
    const cluster = eks();
    expect(packages(cluster)).toEqual([`${CONTRIB}/provider-aws-iam:v2.6.0`, `${CONTRIB}/provider-family-aws:v2.6.0`]);
    expect(one(cluster, 'ManagedResourceActivationPolicy', 'platform').spec.activate).toEqual([
      'roles.iam.aws.m.upbound.io',
    ]);
  });

  test('follow from what an API composes, what a chart holds and what is asked for', () => {
    const cluster = eks();
    offerApi(cluster, {}, [Bucket]);
    new ApiObject(cluster.resources, 'vm', { apiVersion: 'ec2.aws.m.upbound.io/v1beta1', kind: 'Instance' });
    cluster.activate(Instance, '*.eks.aws.m.upbound.io');
    expect(packages(cluster).map((reference) => /provider-([\w-]+):/.exec(reference)![1])).toEqual([
      'aws-ec2',
      'aws-eks',
      'aws-iam',
      'aws-rds',
      'aws-s3',
      'family-aws',
    ]);
    expect(one(cluster, 'ManagedResourceActivationPolicy', 'platform').spec.activate).toEqual([
      '*.eks.aws.m.upbound.io',
      'buckets.s3.aws.m.upbound.io',
      'instances.ec2.aws.m.upbound.io',
      'instances.rds.aws.m.upbound.io',
      'roles.iam.aws.m.upbound.io',
    ]);
  });

  test.each(['buckets', 'Bucket.s3.aws.m.upbound.io', ''])('"%s" could activate nothing, and is refused', (pattern) => {
    const cluster = eks();
    cluster.activate(pattern);
    expect(rulesOf(cluster)).toEqual(['props/invalid']);
  });

  test('a family comes a wave before its members, and after what their pods need', () => {
    const cluster = eks();
    const family = wave(one(cluster, 'Provider', 'crossplane-contrib-provider-family-aws'));
    expect(wave(one(cluster, 'Provider', 'crossplane-contrib-provider-aws-iam'))).toBeGreaterThan(family);
    expect(wave(one(cluster, 'DeploymentRuntimeConfig', 'aws'))).toBeLessThan(family);
  });

  test.each([
    {
      make: eks,
      source: 'IRSA',
      key: 'eks.amazonaws.com/role-arn',
      identity: 'arn:aws:iam::111122223333:role/crossplane-east',
    },
    {
      make: gke,
      source: 'InjectedIdentity',
      key: 'iam.gke.io/gcp-service-account',
      identity: 'crossplane-west@acme-dev.iam.gserviceaccount.com',
    },
    {
      make: aks,
      source: 'OIDCTokenFile',
      key: 'azure.workload.identity/client-id',
      identity: '33333333-3333-3333-3333-333333333333',
    },
  ])(
    'with $source, every provider runs as one ServiceAccount that carries the identity',
    ({ make, source, key, identity }) => {
      const cluster = make();
      const [account] = all(cluster, 'ServiceAccount');
      const [runtime] = all(cluster, 'DeploymentRuntimeConfig');
      expect(account.metadata.annotations[key]).toBe(identity);
      expect(runtime.spec.deploymentTemplate.spec.template.spec.serviceAccountName).toBe(account.metadata.name);
      expect(new Set(all(cluster, 'Provider').map(({ spec }) => spec.runtimeConfigRef.name))).toEqual(
        new Set([runtime.metadata.name]),
      );
      expect(all(cluster, 'ClusterProviderConfig')).toMatchObject([
        { metadata: { name: 'platform' }, spec: { credentials: { source } } },
      ]);
      expect(cluster.providerConfigs.toJson()).toContainEqual(
        expect.objectContaining({ spec: expect.objectContaining({ managementPolicies: ['Observe'] }) }),
      );
      expect(rulesOf(cluster)).toEqual([]);
    },
  );

  test('on AKS the pods carry the label that turns Workload Identity on', () => {
    const { template } = one(aks(), 'DeploymentRuntimeConfig', 'azure').spec.deploymentTemplate.spec;
    expect(template.metadata.labels).toEqual({ 'azure.workload.identity/use': 'true' });
  });

  test('a provider outside the family runs as a ServiceAccount of its own, without the cloud identity', () => {
    const cluster = eks();
    cluster.addProvider(`${CONTRIB}/provider-helm:v1.0.0`);
    const name = 'crossplane-contrib-provider-helm';
    expect(one(cluster, 'Provider', name).spec.runtimeConfigRef).toEqual({ name });
    const { template } = one(cluster, 'DeploymentRuntimeConfig', name).spec.deploymentTemplate.spec;
    expect(template.spec.serviceAccountName).toBe(name);
    expect(one(cluster, 'ServiceAccount', name).metadata).toEqual({ name, namespace: 'crossplane-system' });
  });

  test('a cluster with no cloud has no provider and no config', () => {
    const cluster = new LocalCluster(newPlatform(), 'kind', { environment: 'dev' });
    expect([...cluster.providers.toJson(), ...cluster.providerConfigs.toJson()]).toEqual([]);
    expect(rulesOf(cluster)).toEqual([]);
  });

  test('a kind of another cloud is refused', () => {
    const cluster = gke();
    new Bucket(cluster.resources, 'logs', { forProvider: { region: 'eu-central-1' } });
    expect(rulesOf(cluster)).toEqual(['cluster/no-account']);
  });
});

describe('versions', () => {
  test('dev upgrades first, and one cluster can be held back', () => {
    const platform = newPlatform({ environments: { dev: { versions: { 'provider-family-aws': 'v2.7.0' } } } });
    const tags = (cluster) => packages(cluster).map((reference) => reference.split(':')[1]);
    const clusters = [
      eks({}, platform, 'dev'),
      eks({ environment: 'prod' }, platform, 'prod'),
      eks({ versions: { 'provider-family-aws': 'v2.6.1' } }, platform, 'held'),
    ];
    expect(clusters.map(tags)).toEqual([
      ['v2.7.0', 'v2.7.0'],
      ['v2.6.0', 'v2.6.0'],
      ['v2.6.1', 'v2.6.1'],
    ]);
  });

  test.each([
    { environments: { development: {} }, fields: ['environments.development'] },
    { environments: { dev: {}, later: {} }, fields: [] },
  ])('the environments $environments warn of $fields', ({ environments, fields }) => {
    const { platform } = eks({}, newPlatform({ environments }));
    expect(platform.findings().map(({ field }) => field)).toEqual(fields);
  });

  test('a release may be written with or without its v', () => {
    const cluster = eks({ versions: { crossplane: 'v2.3.5', 'provider-family-aws': '2.7.0' } });
    expect([chartOf(cluster).targetRevision, packages(cluster)[0]]).toEqual([
      '2.3.5',
      `${CONTRIB}/provider-aws-iam:v2.7.0`,
    ]);
  });

  test('a floating tag is refused in a Provider that is written by hand too', () => {
    const provider = new Provider(eks().providers, 'helm', { spec: { package: `${CONTRIB}/provider-helm:latest` } });
    expect(rulesOf(provider)).toEqual(['package/not-pinned']);
  });

  test('a digest stays with its own package', () => {
    expect(packages(eks({ versions: { 'provider-family-aws': `v2.7.0@${DIGEST}` } }))).toEqual([
      `${CONTRIB}/provider-aws-iam:v2.7.0`,
      `${CONTRIB}/provider-family-aws:v2.7.0@${DIGEST}`,
    ]);
  });

  test('a mirror changes the packages, and not the objects’ names', () => {
    const cluster = eks({ registry: 'mirror.acme.io/xpkg', packagePullSecrets: ['mirror'] });
    expect(one(cluster, 'Provider', 'crossplane-contrib-provider-aws-iam').spec).toMatchObject({
      package: 'mirror.acme.io/xpkg/crossplane-contrib/provider-aws-iam:v2.6.0',
      packagePullSecrets: [{ name: 'mirror' }],
      skipDependencyResolution: true,
    });
  });

  test.each([
    { versions: { 'provider-family-aws': 'latest' }, rule: 'package/not-pinned' },
    { versions: { 'function-kcl': 'v0' }, rule: 'package/not-pinned' },
    { versions: { crossplane: '2.*' }, rule: 'package/not-pinned' },
    { versions: { 'provider-aws-iam': 'v2.5.0' }, rule: 'package/family-mismatch' },
    { versions: { 'provider-family-aws': 'v1.23.0' }, rule: 'package/provider-version' },
    { versions: { 'provider-famly-aws': 'v2.6.0' }, rule: 'props/unknown' },
  ])('$versions is refused', ({ versions, rule }) => {
    expect(rulesOf(eks({ versions }))).toEqual([rule]);
  });

  test.each([
    { reference: `${CONTRIB}/provider-helm:latest`, rule: 'package/not-pinned' },
    { reference: 'crossplane-contrib/provider-helm:v1.0.0', rule: 'package/no-registry' },
    { reference: 'provider-helm', rule: 'package/unknown' },
  ])('$reference is refused', ({ reference, rule }) => {
    const cluster = eks();
    cluster.addProvider(reference);
    expect(rulesOf(cluster)).toEqual([rule]);
  });
});

test('a full reference wins over the pinned release, and two for one package are refused', () => {
  const [once, twice] = [eks(), eks()];
  const family = 'registry.example.com/acme/provider-family-aws:v2.6.0';
  for (const wanted of ['provider-aws-s3', family]) once.addProvider(wanted);
  for (const tag of ['v1.0.0', 'v1.1.0']) twice.addProvider(`${CONTRIB}/provider-helm:${tag}`);
  expect(packages(once)).toContain(family);
  expect(rulesOf(twice)).toEqual(['package/two-references']);
});

describe('functions', () => {
  const offerCalling = (cluster, ...pipeline) => {
    const api = newApi(cluster);
    api.usePipeline('any', { steps: pipeline, composes: [] });
    cluster.offer(api);
  };

  test('each typed step installs its function', () => {
    const cluster = eks();
    offerCalling(
      cluster,
      steps.goTemplating({ template: '' }),
      steps.patchAndTransform({ resources: [{ name: 'a', base: { apiVersion: 'v1', kind: 'ConfigMap' } }] }),
      steps.kcl({ source: 'items = []' }),
      steps.cue({ script: 'response: {}' }),
      steps.autoReady(),
    );
    expect(packages(cluster, 'Function').map((reference) => reference.slice(CONTRIB.length + 1))).toEqual([
      'function-auto-ready:v0.7.0',
      'function-cue:v0.4.1',
      'function-go-templating:v0.12.2',
      'function-kcl:v0.12.2',
      'function-patch-and-transform:v0.10.8',
    ]);
    expect(rulesOf(cluster)).toEqual([]);
  });

  test('an unknown function must be added by hand', () => {
    const [without, withIt] = [eks(), eks()];
    for (const cluster of [without, withIt])
      offerCalling(cluster, { step: 'own', functionRef: { name: 'function-own' } });
    withIt.addFunction('registry.example.com/acme/function-own:v1.2.3');
    expect([rulesOf(without), rulesOf(withIt)]).toEqual([['package/unknown'], []]);
  });
});

describe('a derived object', () => {
  test('can be patched', () => {
    const cluster = eks();
    cluster
      .find('Provider', 'crossplane-contrib-provider-aws-iam')
      .addJsonPatch(JsonPatch.add('/spec/revisionHistoryLimit', 3));
    expect(all(cluster, 'Provider').map(({ spec }) => spec.revisionHistoryLimit)).toContain(3);
  });

  test('gives way to one that is written by hand', () => {
    const cluster = eks();
    const own = `registry.example.com/acme/provider-aws-iam:v2.6.0`;
    new Provider(cluster.providers, 'iam', { spec: { package: own } });
    expect(packages(cluster)).toEqual([own, `${CONTRIB}/provider-family-aws:v2.6.0`]);
  });

  test('cannot be outdated by a later addition', () => {
    const cluster = eks();
    cluster.providers.toJson();
    expect(() => cluster.offer(newApi(cluster))).toThrow('have been derived');
    expect(() => new Bucket(cluster.resources, 'late', { forProvider: { region: 'eu-central-1' } })).toThrow(
      'Cannot add',
    );
  });
});
