import { expectTypeOf, test } from 'vitest';
import { type Cluster, CompositeApi, type Platform, type Ref, schema as s } from 'crosswave';

declare const platform: Platform;
declare const cluster: Cluster;

test('an API’s values are typed in offer, compose and needs', () => {
  const values = { subnets: s.array(s.string()), count: s.integer({ default: 1 }) };
  const api = new CompositeApi(platform, 'a', { group: 'a.io', kind: 'A', version: 'v1', spec: {}, values });

  cluster.offer(api, { values: { subnets: ['a'] }, accountValues: { payments: { count: 2 } } });
  // @ts-expect-error -- not a list
  cluster.offer(api, { values: { subnets: 'a' } });
  // @ts-expect-error -- a required value is missing
  cluster.offer(api, { values: { count: 2 } });

  api.compose('aws', (scope) => {
    expectTypeOf(scope.cluster.values.count).toExtend<Ref<number>>();
    // @ts-expect-error -- no such value
    void scope.cluster.values.subnet;
  });
  api.needs({
    aws: (facts) => {
      expectTypeOf(facts.values.count).toEqualTypeOf<number>();
      return {};
    },
  });
});
