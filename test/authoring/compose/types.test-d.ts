// Checked by the compiler: each `@ts-expect-error` fails the type check if its line compiles.
import {
  choose,
  CompositeApi,
  equals,
  IamRoleApi,
  orElse,
  type Platform,
  schema as s,
  type Tenant,
  text,
} from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';

declare const platform: Platform;
declare const tenant: Tenant;

const api = new CompositeApi(platform, 'api', {
  group: 'platform.acme.io',
  kind: 'Thing',
  version: 'v1',
  spec: {
    region: s.string(),
    size: s.integer({ default: 1 }),
    tier: s.enum(['cold', 'hot'], { default: 'hot' }),
    note: s.string({ optional: true }),
    tags: s.map(s.string(), { default: {} }),
    backup: s.object({ days: s.integer({ default: 7 }) }, { optional: true }),
    stores: s.array(s.object({ name: s.string() }), { key: 'name', default: [] }),
  },
  status: { arn: s.string() },
});

// @ts-expect-error a misspelt option
s.string({ defualt: 'a' });
// @ts-expect-error a default outside the enum
s.enum(['a'], { default: 'b' });
// @ts-expect-error a key that the items lack
s.array(s.object({ name: s.string() }), { key: 'id' });

api.claim(tenant, 'least', { region: 'a' });
api.claim(tenant, 'most', { region: 'a', size: 2, tier: 'cold', backup: {}, stores: [{ name: 'a' }] });
// @ts-expect-error a required field is missing
api.claim(tenant, 'a', {});
// @ts-expect-error a value outside the enum
api.claim(tenant, 'a', { region: 'a', tier: 'warm' });
// @ts-expect-error an unknown field
api.claim(tenant, 'a', { region: 'a', regoin: 'a' });

api.compose('aws', (scope, xr) => {
  const bucket = new Bucket(scope, 'a', { forProvider: { region: xr.spec.region, tags: xr.spec.tags } });
  new Bucket(scope, 'b', { forProvider: { region: orElse(xr.spec.note, scope.cluster.region) } });
  scope.forEach(xr.spec.stores, (store) => new Bucket(scope, 'c', { forProvider: { region: store.name } }));
  scope.forEach(
    xr.spec.tags,
    (value, key) => new Bucket(scope, 'd', { forProvider: { region: text`${key}${value}` } }),
  );
  new Bucket(scope, 'e', {
    forProvider: { region: 'a', forceDestroy: choose(equals(xr.spec.tier, 'hot'), true, undefined) },
  });
  scope.whenSet(xr.spec.backup, (backup) => text`${backup.days}`);
  scope.when(equals(xr.spec.tier, 'hot'), () => scope.secret('e', { data: { note: xr.spec.note } }));

  // @ts-expect-error a misspelt field of the claim
  void xr.spec.regoin;
  // @ts-expect-error a misspelt observed field
  void bucket.atProvider.anr;
  // @ts-expect-error a fact of another cloud
  void scope.cluster.workloadPool;
  // @ts-expect-error a misspelt field of the resource
  new Bucket(scope, 'a', { forProvider: { region: 'a', tag: {} } });
  // @ts-expect-error a number for a string
  new Bucket(scope, 'a', { forProvider: { region: xr.spec.size } });
  // @ts-expect-error an optional value for a required field
  new Bucket(scope, 'a', { forProvider: { region: xr.spec.note } });
  // @ts-expect-error a provider config
  new Bucket(scope, 'a', { forProvider: { region: 'a' }, providerConfigRef: { name: 'admin' } });
  // @ts-expect-error a field of an optional parent, in a text
  void text`${xr.spec.backup.days}`;
  // @ts-expect-error a comparison with a value outside the enum
  equals(xr.spec.tier, 'warm');
  // @ts-expect-error a string for a condition
  scope.when(xr.spec.region, () => undefined);
  // @ts-expect-error arithmetic
  void (xr.spec.size + 1);
  // @ts-expect-error strict equality
  void (xr.spec.region === 'a');
  // @ts-expect-error a method of strings
  void xr.spec.region.toUpperCase;
  // @ts-expect-error a method of arrays
  void xr.spec.stores.map;
  return { arn: bucket.atProvider.arn };
});

// @ts-expect-error a status of the wrong type
api.compose('gcp', (_scope, xr) => ({ arn: xr.spec.size }));

const roles = new IamRoleApi(platform, 'roles', { group: 'platform.acme.io', access: { read: { aws: [] } } });
roles.claim(tenant, 'a', { serviceAccountName: 'a', access: ['read'] });
// @ts-expect-error access that the platform does not list
roles.claim(tenant, 'a', { serviceAccountName: 'a', access: ['admin'] });
