import { ApiObject } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { describe, expect, test } from 'vitest';
import { asString, greaterThan, json, orElse, schema as s, text } from 'crosswave';
import { AccessKey, Role } from 'crosswave/aws/iam';
import { Bucket, BucketPolicy, BucketVersioning } from 'crosswave/aws/s3';
import { Bucket as GcsBucket } from 'crosswave/gcp/storage';
import { composed, withStatus } from '../../support/compose';
import { gke } from '../../support/platform';

const region = 'eu-central-1';
const READY = [{ type: 'Ready', status: 'True' }];
const bucket = (scope, id = 'bucket', props = {}) => new Bucket(scope, id, { forProvider: { region }, ...props });
const ids = ({ resources }) => Object.keys(resources).sort();
const cloudName = ({ metadata }) => metadata.annotations['crossplane.io/external-name'];

describe('a resource that needs an observed value', () => {
  const api = composed({ status: { arn: s.string() } }, (scope) => {
    const store = bucket(scope);
    const policy = json({ Resource: [text`${store.atProvider.arn}/*`] });
    new BucketPolicy(scope, 'policy', { forProvider: { region, policy } });
    return { arn: store.atProvider.arn };
  });
  const first = api.render();
  const live = (atProvider) => withStatus(first.resources.bucket, { atProvider, conditions: READY });
  const second = api.render({}, { observed: [live({ arn: 'a' })] });
  const policy = withStatus(second.resources.policy, { conditions: READY });

  test('waits for it, and the claim is not Ready although all that exists is', () => {
    const waiting = api.render({}, { observed: [live({})] });
    expect([ids(first), ids(waiting)]).toEqual([['bucket'], ['bucket']]);
    expect(waiting).toMatchObject({ ready: false, xr: { status: { waitingFor: ['bucket'] } } });
  });

  test('appears with it, and the claim turns Ready with its status', () => {
    expect(second.resources.policy.spec.forProvider.policy).toBe('{"Resource":["a/*"]}');
    const done = api.render({}, { observed: [live({ arn: 'a' }), policy] });
    expect(done).toMatchObject({ ready: true, xr: { status: { arn: 'a' } } });
    expect(done.xr.status.waitingFor).toBeUndefined();
  });

  test('follows it when it changes', () => {
    expect(
      api.render({}, { observed: [live({ arn: 'b' }), policy] }).resources.policy.spec.forProvider.policy,
    ).toContain('b/*');
  });

  test.each([
    { lost: 'the value', observed: () => [live({}), policy] },
    { lost: 'its whole source', observed: () => [policy] },
  ])('stays as it is when $lost is lost', ({ observed }) => {
    const result = api.render({}, { observed: observed() });
    expect(result.deleted).toEqual({});
    expect(result.resources.policy.spec).toEqual(policy.spec);
  });

  test('stays when a new field has no value to hold', () => {
    const older = { ...policy, spec: { forProvider: { region } } };
    expect(api.render({}, { observed: [older] }).resources.policy.spec.forProvider).toEqual({ region });
  });

  test('a cloud’s error reaches the claim’s status', () => {
    const conditions = [...READY, { type: 'Synced', status: 'False', message: 'AccessDenied: "x"\n---' }];
    const { xr } = api.render({}, { observed: [withStatus(first.resources.bucket, { conditions })] });
    expect(xr.status.resourceErrors).toEqual({ bucket: 'AccessDenied: "x"\n---' });
  });

  test('does not wait where there is a fallback', () => {
    const lenient = composed({}, (scope) => {
      new Role(scope, 'role', { forProvider: { description: orElse(bucket(scope).atProvider.arn, 'soon') } });
    });
    expect(lenient.render().resources.role.spec.forProvider.description).toBe('soon');
  });
});

describe('conditions and loops', () => {
  test('when, whenSet and reject follow the claim', () => {
    const api = composed({ spec: { size: s.integer(), copyTo: s.string({ optional: true }) } }, (scope, xr) => {
      scope.reject(greaterThan(xr.spec.size, 9), text`${xr.spec.size} is too big`);
      scope.when(greaterThan(xr.spec.size, 1), () => bucket(scope, 'big'));
      scope.whenSet(xr.spec.copyTo, (to) => bucket(scope, 'copy', { forProvider: { region: text`${to}-1` } }));
    });
    expect([ids(api.render({ size: 1 })), ids(api.render({ size: 2, copyTo: '' }))]).toEqual([[], ['big', 'copy']]);
    expect(() => api.render({ size: 10 })).toThrow('10 is too big');
  });

  const stores = composed(
    { spec: { stores: s.array(s.object({ name: s.string(), region: s.string() }), { key: 'name' }) } },
    (scope, xr) => {
      bucket(scope, 'store-logs');
      scope.forEach(xr.spec.stores, (store) => {
        const one = bucket(scope, 'store', { forProvider: { region: store.region } });
        new BucketVersioning(scope, 'versioning', { forProvider: { region: store.region, bucket: one.atProvider.id } });
      });
    },
  );
  const [a, b] = [
    { name: 'a', region: 'us-east-1' },
    { name: 'B.b', region },
  ];

  test('reordering a list changes nothing', () => {
    const settled = stores.render({ stores: [a, b] }, { settle: true });
    expect(ids(settled)).toEqual(['store-B.b', 'store-a', 'store-logs', 'versioning-B.b', 'versioning-a']);
    expect(stores.render({ stores: [b, a] }, { settle: true }).resources).toEqual(settled.resources);
  });

  test('each item’s resources have names of their own, and read their own siblings', () => {
    const { resources, observed } = stores.render({ stores: [a, b] }, { settle: true });
    expect(new Set(Object.values<any>(resources).map(({ metadata }) => metadata.name)).size).toBe(5);
    expect(cloudName(resources['store-B.b'])).toMatch(/^xp-east--team-a-one-store-b-b-[0-9a-f]{16}$/);
    const live = observed.find(({ metadata }) => metadata.name === resources['store-a'].metadata.name);
    expect(resources['versioning-a'].spec.forProvider.bucket).toBe(live.status.atProvider.id);
  });

  test('a key that would take another resource’s name fails the claim', () => {
    expect(() => stores.render({ stores: [{ name: 'logs', region }] })).toThrow(
      'two composed resources are named "store-logs"',
    );
  });
});

describe('what the platform adds', () => {
  test('a bucket is pinned, tagged and retained, under a name that a new claim finds again', () => {
    const api = composed({}, (scope) => void bucket(scope, 'bucket', { initProvider: { forceDestroy: false } }));
    const made = (uid) =>
      api.render({}, { xr: { ...api.claim({}), metadata: { name: 'one', namespace: 'team-a', uid } } }).resources
        .bucket;
    expect(made('1').spec).toEqual({
      forProvider: {
        region,
        tags: {
          'crosswave-cluster': 'east',
          'crosswave-environment': 'dev',
          'crosswave-tenant': 'team-a',
          'crosswave-claim': 'one',
        },
      },
      initProvider: { forceDestroy: false },
      managementPolicies: ['Observe', 'Create', 'Update', 'LateInitialize'],
      providerConfigRef: { kind: 'ClusterProviderConfig', name: 'platform' },
    });
    // These names must never change between releases.
    for (const uid of ['1', '2']) {
      expect([made(uid).metadata.name, cloudName(made(uid))]).toEqual([
        'bucket-one-fa59ad7bff',
        'xp-east--team-a-one-bucket-f4ae3fd1c56075fd',
      ]);
    }
  });

  test('on GCP a claim’s name becomes a legal label', () => {
    const api = composed(
      {},
      (scope) => void new GcsBucket(scope, 'bucket', { forProvider: { location: 'EU' } }),
      gke(),
    );
    expect(
      api.render({}, { xr: api.claim({}, 'a.b') }).resources.bucket.spec.forProvider.labels['crosswave-claim'],
    ).toBe('a_b');
  });

  test('a kind that never reports Ready counts as ready once it exists', () => {
    const api = composed({}, (scope) => void new kplus.Role(scope, 'reader'));
    const first = api.render();
    expect([first.ready, api.render({}, { observed: [first.resources.reader] }).ready]).toEqual([false, true]);
    expect(api.errors()).toEqual([]);
  });

  test('stating the former id of a resource changes nothing that is rendered', () => {
    const deployment = (scope, id) =>
      new kplus.Deployment(scope, id, { containers: [{ image: 'x:1', portNumber: 80 }] }).exposeViaService();
    const before = composed({}, (scope) => void [bucket(scope, 'data'), deployment(scope, 'web')]);
    const after = composed({}, (scope) => {
      scope.renamed('front', 'web');
      bucket(scope, 'archive', { formerId: 'data' });
      deployment(scope, 'front');
    });
    expect(after.template()).toBe(before.template());
  });

  test('a field of any live object can be read', () => {
    const api = composed({ status: { ip: s.string() } }, (scope) => {
      const service = new ApiObject(scope, 'service', {
        apiVersion: 'v1',
        kind: 'Service',
        spec: { ports: [{ port: 80 }] },
      });
      return { ip: scope.observe(service, 'spec', 'clusterIP') };
    });
    const observed = [{ ...api.render().resources.service, spec: { clusterIP: '10.0.0.1' } }];
    expect(api.render({}, { observed }).xr.status.ip).toBe('10.0.0.1');
  });
});

describe('a Secret from connection details', () => {
  const api = composed({ spec: { note: s.string({ optional: true }) } }, (scope, xr) => {
    const key = new AccessKey(scope, 'key', { forProvider: { user: 'a' } });
    const url = text`s3://${key.connectionDetail('username')}@${xr.name}`;
    scope.secret('login', { data: { password: key.connectionDetail('password'), url, note: xr.spec.note } });
    new kplus.Secret(scope, 'plus', { stringData: { password: asString(key.connectionDetail('password')) } });
  });
  const { key } = api.render().resources;
  const connectionDetails = { key: { username: 'id', password: 's3cret' } };
  const decoded = ({ data }) =>
    Object.fromEntries(Object.entries<string>(data).map(([name, value]) => [name, atob(value)]));

  test('has its source write them, and waits for them', () => {
    expect(key.spec.writeConnectionSecretToRef.name).toBe(`${key.metadata.name}-connection`);
    expect(ids(api.render({}, { observed: [key] }))).toEqual(['key']);
  });

  test('holds them, encoded once', () => {
    const { resources } = api.render({ note: 'n' }, { observed: [key], connectionDetails });
    expect(decoded(resources.login)).toEqual({ password: 's3cret', url: 's3://id@one', note: 'n' });
    expect(decoded(resources.plus)).toEqual({ password: 's3cret' });
  });

  test('keeps them when they are briefly missing', () => {
    const { login } = api.render({}, { observed: [key], connectionDetails }).resources;
    expect(api.render({}, { observed: [key, login] }).resources.login.data).toEqual(login.data);
  });
});
