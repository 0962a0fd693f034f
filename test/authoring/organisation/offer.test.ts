import { ApiObject } from 'cdk8s';
import { describe, expect, test } from 'vitest';
import { schema as s, Tenant } from 'crosswave';
import { renderClaim } from 'crosswave/testing';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { all, eks, errorsOf, newApi, newPlatform } from '../../support/platform';
import { moduleOf, onAws } from './support';

const claim = (namespace = 'team-a') => ({
  apiVersion: 'platform.acme.io/v1',
  kind: 'Thing',
  metadata: { name: 'one', namespace },
  spec: {},
});
const showing = (scope, spec) =>
  void new ApiObject(scope, 'out', { apiVersion: 'apps/v1', kind: 'ControllerRevision', revision: 1, ...spec });
const shown = (cluster, namespace?): any => renderClaim(cluster, claim(namespace)).resources.out;

describe('values', () => {
  function offering(options, cluster = eks()) {
    const values = {
      subnets: s.array(s.string(), { minItems: 1 }),
      key: s.string({ optional: true }),
      limits: s.object({ count: s.integer({ default: 3 }), spot: s.boolean({ default: false }) }, { default: {} }),
    };
    const api: any = newApi(cluster, { values });
    api.compose('aws', (scope) => {
      const { subnets, key, limits } = scope.cluster.values;
      showing(scope, { data: { subnets, key, count: limits.count, spot: limits.spot } });
    });
    api.needs({
      aws: ({ values: { key } }) => ({ controller: key ? [{ actions: ['kms:DescribeKey'], resources: [key] }] : [] }),
    });
    cluster.offer(api, options);
    return cluster;
  }

  test('keep their types, get their defaults, and stay data whatever they hold', () => {
    const subnets = AWKWARD_STRINGS.filter((text) => text.isWellFormed());
    expect(shown(offering({ values: { subnets } })).data).toEqual({ subnets, count: 3, spot: false });
  });

  test('differ by account, also in what the controller needs', () => {
    const cluster = eks();
    new Tenant(cluster, 'team-a', { account: onAws(cluster) });
    new Tenant(cluster, 'team-b');
    const key = 'arn:aws:kms:eu-west-1:444455556666:key/k';
    offering(
      { values: { subnets: ['a'], limits: { count: 1 } }, accountValues: { payments: { subnets: ['p'], key } } },
      cluster,
    );
    expect(shown(cluster, 'team-a').data).toEqual({ subnets: ['p'], key, count: 1, spot: false });
    expect(shown(cluster, 'team-b').data).toEqual({ subnets: ['a'], count: 1, spot: false });
    expect(['payments', undefined].map((name) => JSON.stringify(moduleOf(cluster, name)).includes(key))).toEqual([
      true,
      false,
    ]);
  });

  test.each([
    { field: 'values.subnets', options: {} },
    { field: 'values.subnets', options: { values: { subnets: 'subnet-1' } } },
    { field: 'values.subnets[0]', options: { values: { subnets: [1] } } },
    { field: 'values.limits.count', options: { values: { subnets: ['a'], limits: { count: 1.5 } } } },
    { field: 'values.kay', options: { values: { subnets: ['a'], kay: 'k' } } },
    { field: 'value', options: { value: {}, values: { subnets: ['a'] } } },
    { field: 'accountValues.unknown', options: { values: { subnets: ['a'] }, accountValues: { unknown: {} } } },
    {
      field: 'accountValues.payments.key',
      options: { values: { subnets: ['a'] }, accountValues: { payments: { key: 1 } } },
    },
  ])('a bad $field stops synth: $options', ({ field, options }) => {
    const cluster = eks();
    new Tenant(cluster, 'team-a', { account: onAws(cluster) });
    expect(errorsOf(offering(options, cluster))).toMatchObject([{ field, path: 'east' }]);
  });
});

describe('implementations', () => {
  function staged(...stages: [string, object?][]) {
    const platform = newPlatform({ environments: { dev: {} } });
    const api = newApi(platform);
    for (const [stage, options] of stages) api.compose('aws', (scope) => showing(scope, { data: { stage } }), options);
    return (id: string, environment: string, options = {}) => {
      const cluster = eks({ environment }, platform, id);
      cluster.offer(api, options);
      return cluster;
    };
  }

  test('are picked by the offer, then by the environment, under one name and one XRD', () => {
    const add = staged(['old'], ['next', { name: 'next', environments: ['dev'] }], ['trial', { name: 'trial' }]);
    const clusters = [add('a', 'prod'), add('b', 'dev'), add('c', 'dev', { implementation: 'trial' })];
    expect(clusters.map((cluster) => shown(cluster).data.stage)).toEqual(['old', 'next', 'trial']);
    for (const cluster of clusters) {
      expect(all(cluster, 'Composition').map(({ metadata }) => metadata.name)).toEqual(['things.platform.acme.io']);
      expect(all(cluster, 'CompositeResourceDefinition')).toEqual(all(clusters[0], 'CompositeResourceDefinition'));
    }
  });

  test.each<[string, string, [string, object?][], object?]>([
    ['an unknown name', 'api/not-implemented', [['a'], ['b', { name: 'next' }]], { implementation: 'nxt' }],
    ['no choice among named ones', 'api/not-implemented', [['b', { name: 'next' }]]],
    ['one name twice', 'api/implemented-twice', [['a'], ['b', { name: 'next' }], ['c', { name: 'next' }]]],
    [
      'one environment twice',
      'api/implemented-twice',
      [['a'], ['b', { name: 'b', environments: ['dev'] }], ['c', { name: 'c', environments: ['dev'] }]],
    ],
    ['a cloud that the cluster lacks', 'cluster/no-account', [['a']], { cloud: 'gcp' }],
  ])('%s stops synth with %s', (_, rule, stages, options) => {
    expect(errorsOf(staged(...stages)('a', 'prod', options))).toMatchObject([{ rule }]);
  });
});

test('a second offer with options stops synth, since they would be lost', () => {
  const cluster = eks();
  const api = newApi(cluster);
  api.compose('any', () => {});
  cluster.offer(api);
  cluster.offer(api);
  cluster.offer(api, { retiring: true });
  expect(errorsOf(cluster)).toMatchObject([{ rule: 'api/offered-twice' }]);
});
