import { ApiObject } from 'cdk8s';
import { expect, test } from 'vitest';
import { asString, schema as s, text } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { composed } from '../../support/compose';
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

test('the cluster’s facts are bound for each cluster', () => {
  const describe = (scope) =>
    void configMap(scope, 'facts', { at: text`${scope.cluster.name} ${scope.cluster.account}` });
  const at = (cluster) => composed({}, describe, cluster).render().resources.facts.data.at;
  expect([at(eks()), at(gke())]).toEqual(['east 111122223333', 'west acme-dev']);
});
