import { expect, test } from 'vitest';
import { document, failureOf, run, store, templateStep } from './fixtures';

const config = (name: string, data: object, labels = {}) => ({
  apiVersion: 'apiextensions.crossplane.io/v1beta1',
  kind: 'EnvironmentConfig',
  metadata: { name, labels },
  data,
});
const CONFIGS = [
  config('b', { from: 'b', rank: 9, deep: { b: 1 } }, { tier: 'dev' }),
  config('a', { from: 'a', rank: 10, deep: { a: 1 } }, { tier: 'dev' }),
  config('c', { from: 'c' }, { tier: 'prod' }),
];

function environment(environmentConfigs: object[], more: object = {}) {
  const input = {
    apiVersion: 'environmentconfigs.fn.crossplane.io/v1beta1',
    kind: 'Input',
    spec: { environmentConfigs, ...more },
  };
  const show = document('probe', 'data: {{ index .context "apiextensions.crossplane.io/environment" | toJson }}');
  return run([{ functionRef: { name: 'env' }, input }, templateStep(show)], {
    xr: store({ tier: 'prod' }),
    from: CONFIGS,
  }).resources.probe.data;
}

const named = (name: string) => ({ ref: { name } });
const dev = (more: object) => ({
  type: 'Selector',
  selector: { matchLabels: [{ type: 'Value', key: 'tier', value: 'dev' }], ...more },
});
const byField = (valueFromFieldPath: string, more = {}) => ({
  type: 'Selector',
  selector: { matchLabels: [{ key: 'tier', valueFromFieldPath, ...more }] },
});

test('merges configs in order, over the default data', () => {
  expect(
    environment([named('b'), named('a'), { ...named('c'), toFieldPath: 'x.y' }], {
      defaultData: { from: 'default', other: 1 },
    }),
  ).toEqual({
    apiVersion: 'internal.crossplane.io/v1alpha1',
    kind: 'Environment',
    from: 'a',
    rank: 10,
    other: 1,
    deep: { a: 1, b: 1 },
    x: { y: { from: 'c' } },
  });
});

test.each([
  { by: 'a field of the XR', sources: [byField('spec.tier')], from: 'c' },
  { by: 'name order', sources: [dev({ mode: 'Multiple' })], from: 'b' },
  { by: 'the order of a number', sources: [dev({ mode: 'Multiple', sortByFieldPath: 'data.rank' })], from: 'a' },
  { by: 'maxMatch', sources: [dev({ mode: 'Multiple', maxMatch: 1 })], from: 'a' },
  {
    by: 'skipping an optional label',
    sources: [named('a'), byField('spec.absent', { fromFieldPathPolicy: 'Optional' })],
    from: 'a',
  },
])('selects by $by', ({ sources, from }) => {
  expect(environment(sources).from).toBe(from);
});

test.each([
  { given: 'two matches for one', source: dev({}), says: /exactly one/ },
  { given: 'too few matches', source: dev({ mode: 'Multiple', minMatch: 3 }), says: /at least 3/ },
  { given: 'a label that the XR lacks', source: byField('spec.absent'), says: /no string at spec.absent/ },
])('fails for $given', ({ source, says }) => {
  expect(() => environment([source])).toThrow(says);
});

test('says that a config is missing from the input, unless it is optional', () => {
  expect(failureOf(() => environment([named('z')])).missing).toEqual(['EnvironmentConfig z']);
  expect(environment([named('z'), named('c')], { policy: { resolution: 'Optional' } }).from).toBe('c');
});
