import { ApiObject } from 'cdk8s';
import { expect, test } from 'vitest';
import { asString, choose, equals, hash, json, lookup, schema as s, text } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { composed, withStatus } from '../../support/compose';
import { generatedCompositions } from '../../support/generated-compositions';
import { eks, gke } from '../../support/platform';

const configMap = (scope, id, data) => new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', data });

test('a compiled value equals what plain JavaScript computes', () => {
  for (const { api, specs, expected } of generatedCompositions(60, 1)) {
    for (const spec of specs) {
      const { holder, ...entries } = api.render(spec).resources;
      expect(holder.values).toEqual(expected(spec));
      expect(JSON.parse(holder.json)).toEqual(expected(spec));
      expect(Object.fromEntries(Object.values<any>(entries).map(({ key, value }) => [key, value]))).toEqual(spec.map);
    }
  }
});

test('whatever a claim holds stays data: as a value, in a text, as a key and in a map', () => {
  const api = composed({ spec: { note: s.string(), tags: s.map(s.string()) } }, (scope, xr) => {
    configMap(scope, 'notes', {
      whole: xr.spec.note,
      part: text`<${xr.spec.note}>`,
      [`k${asString(xr.spec.note)}`]: 'key',
    });
    new Bucket(scope, 'bucket', { forProvider: { region: 'eu-central-1', tags: xr.spec.tags } });
  });
  for (const note of [...AWKWARD_STRINGS, '"\n---\nkind: Evil\nx: "']) {
    const { resources } = api.render({ note, tags: { [`k${note}`]: note, 'crosswave-tenant': 'other' } });
    expect(Object.keys(resources).sort()).toEqual(['bucket', 'notes']);
    expect(resources.notes.data).toEqual({ whole: note, part: `<${note}>`, [`k${note}`]: 'key' });
    expect(resources.bucket.spec.forProvider.tags).toMatchObject({ [`k${note}`]: note, 'crosswave-tenant': 'team-a' });
  }
});

test('a token in JSON.stringify stays one string', () => {
  const api = composed({ spec: { note: s.string() } }, (scope, xr) =>
    configMap(scope, 'a', { policy: JSON.stringify({ Resource: `a/${asString(xr.spec.note)}` }, null, 2) }),
  );
  const note = '", "Action": "*';
  expect(JSON.parse(api.render({ note }).resources.a.data.policy)).toEqual({ Resource: `a/${note}` });
});

test('a number from a table or a choice is still a number', () => {
  const api = composed({ spec: { tier: s.string(), count: s.integer(), rates: s.map(s.number()) } }, (scope, xr) => {
    const { tier, count, rates } = xr.spec;
    const mixed = lookup<string | number>({ a: 1234567.5 }, tier, 'none');
    const isSame = equals(lookup({ a: 1.5 }, tier, 0), lookup(rates, 'gone', 1));
    configMap(scope, 'a', {
      text: text`${lookup({ a: 1234567.5 }, tier, 0)} ${lookup(rates, tier, 0)} ${mixed} ${isSame}`,
      chosen: text`${choose(equals(tier, 'a'), 1234567.5, count)}`,
    });
  });
  expect(api.render({ tier: 'a', count: 1, rates: { a: 1e-7 } }).resources.a.data).toEqual({
    text: '1234567.5 1e-7 1234567.5 false',
    chosen: '1234567.5',
  });
  expect(api.render({ tier: 'b', count: 1, rates: {} }).resources.a.data.text).toBe('0 0 none false');
});

test('the whole spec is the claim’s own fields', () => {
  const api = composed({}, (scope, xr) => configMap(scope, 'a', { spec: json(xr.spec) }));
  expect(api.render({}, { settle: true }).resources.a.data.spec).toBe('{"size":1}');
});

test('a plain JSON document can be an operand', () => {
  const api = composed({}, (scope) => configMap(scope, 'a', { sum: hash(json({ a: 1 })) }));
  expect(api.render().resources.a.data.sum).toBe(hash('{"a":1}'));
});

test('choose can leave a key out of a Secret', () => {
  const api = composed({ spec: { on: s.boolean() } }, (scope, xr) =>
    scope.secret('a', { data: { key: choose(xr.spec.on, 'a', undefined) } }),
  );
  expect([true, false].map((on) => api.render({ on }).resources.a.data)).toEqual([{ key: btoa('a') }, {}]);
});

test.each([0, 1])('item %d of an observed list is waited for', (index) => {
  const api = composed({}, (scope) => {
    const service = new ApiObject(scope, 'service', { apiVersion: 'v1', kind: 'Service' });
    configMap(scope, 'a', { ip: scope.observe(service, 'status', 'loadBalancer', 'ingress', index, 'ip') });
  });
  const { service } = api.render().resources;
  const ips = ['10.0.0.1', '10.0.0.2'];
  const seen = [0, 1, 2].map((count) => {
    const ingress = ips.slice(0, count).map((ip) => ({ ip }));
    return api.render({}, { observed: [withStatus(service, { loadBalancer: { ingress } })] }).resources.a?.data.ip;
  });
  expect(seen).toEqual([undefined, index === 0 ? ips[0] : undefined, ips[index]]);
});

test('the cluster’s facts are bound for each cluster', () => {
  const describe = (scope) =>
    void configMap(scope, 'facts', { at: text`${scope.cluster.name} ${scope.cluster.account}` });
  const at = (cluster) => composed({}, describe, cluster).render().resources.facts.data.at;
  expect([at(eks()), at(gke())]).toEqual(['east 111122223333', 'west acme-dev']);
});
