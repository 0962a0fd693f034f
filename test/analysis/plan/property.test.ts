import fc from 'fast-check';
import { expect, test } from 'vitest';
import { application, bucket, claim, composed, composition, LOGS, namespace, NEVER_PRUNE, planOf } from './fixtures';
import { RETAIN, SHARDS, xrd } from './fixtures';

// The model says what is in the cloud without rendering anything, so it is no second run of the code under test.

const keyed = <T>(keys: string[], value: fc.Arbitrary<T>) =>
  fc.dictionary(fc.constantFrom(...keys), value, { noNullPrototype: true });
const rarely = fc.constantFrom(false, false, false, true);

const PARTS = {
  hasXrd: rarely.map((lacks) => !lacks),
  hasNamespace: rarely.map((lacks) => !lacks),
  hasLogs: fc.boolean(),
  /** By id. */
  resources: keyed(['data', 'media', 'spare'], fc.record({ retain: rarely, name: fc.constantFrom('p', 'p', 'q') })),
  claims: keyed(['a', 'b', 'c'], fc.record({ logs: fc.boolean(), shards: fc.subarray(['x', 'y']) })),
  buckets: keyed(
    ['k', 'l', 'm'],
    fc.record({ retain: rarely, pinned: rarely, name: fc.constantFrom('p', 'p', 'q'), file: fc.nat(2) }),
  ),
};
const platforms = fc.record(PARTS);
type Platform = typeof platforms extends fc.Arbitrary<infer T> ? T : never;
const delivery = fc.constantFrom('none', 'pruning');

function filesFor(platform: Platform, by: string) {
  const fixed = Object.entries(platform.resources).map(([id, { retain, name }]) =>
    composed(id, { retain, name: `${id}-${name}` }),
  );
  const files: Record<string, object[]> = {
    'prod/x/api.yaml': [
      composition(fixed.join('') + SHARDS + (platform.hasLogs ? LOGS : '')),
      ...(platform.hasXrd ? [xrd()] : []),
      ...(platform.hasNamespace ? [namespace('team')] : []),
      ...Object.entries(platform.claims).map(([name, spec]) => claim(name, { ...spec })),
    ],
    ...(by === 'pruning' && { 'prod/root.yaml': [application('x', { prune: true })] }),
  };
  for (const [name, each] of Object.entries(platform.buckets)) {
    const more = {
      managementPolicies: each.retain ? RETAIN : undefined,
      annotations: each.pinned ? NEVER_PRUNE : undefined,
    };
    (files[`prod/x/${each.file}.yaml`] ??= []).push(bucket(name, { external: `${name}-${each.name}`, ...more }));
  }
  return files;
}

/** The names of the cloud resources, and whether each may be deleted. */
function cloudOf({ claims, resources, hasLogs, buckets }: Platform) {
  const cloud = new Map(Object.entries(buckets).map(([name, each]) => [`${name}-${each.name}`, !each.retain]));
  for (const [owner, { logs, shards }] of Object.entries(claims)) {
    for (const [id, { retain, name }] of Object.entries(resources)) cloud.set(`${owner}-${id}-${name}`, !retain);
    for (const shard of shards) cloud.set(`${owner}-shard-${shard}`, true);
    if (logs && hasLogs) cloud.set(`${owner}-logs`, true);
  }
  return cloud;
}

function lostBetween(base: Platform, head: Platform) {
  const pinned = Object.fromEntries(Object.entries(base.buckets).filter(([, each]) => each.pinned));
  const claims = base.hasXrd && !head.hasXrd ? {} : head.claims;
  const left =
    base.hasNamespace && !head.hasNamespace
      ? new Map()
      : cloudOf({ ...head, claims, buckets: { ...pinned, ...head.buckets } });
  return [...cloudOf(base)].filter(([name]) => !left.has(name));
}

test('a folder against itself, reordered and in other files, is empty', () => {
  fc.assert(
    fc.property(platforms, delivery, (platform, by) => {
      const files = filesFor(platform, by);
      const shuffled = Object.entries(files).map(([path, objects]) => [
        path.replace('x/', 'x/new-'),
        objects.toReversed(),
      ]);
      expect(planOf(files, files).changes).toEqual([]);
      expect(planOf(files, Object.fromEntries(shuffled)).changes).toEqual([]);
    }),
    { seed: 6, numRuns: 20 },
  );
});

test('every deletable resource that an edit removes is a destroy or a replace, and nothing else is', () => {
  let losses = 0;
  fc.assert(
    fc.property(platforms, fc.record(PARTS, { requiredKeys: [] }), delivery, (base, edit, by) => {
      const head = { ...base, ...edit };
      const result = planOf(filesFor(base, by), filesFor(head, by));
      const said = (...actions: string[]) =>
        result.changes.flatMap(
          (each) => (actions.includes(each.action) && !each.hypothetical && each.externalName) || [],
        );
      const lost = lostBetween(base, head);
      const deletable = lost.filter(([, mayDelete]) => mayDelete).map(([name]) => name);
      losses += deletable.length;
      expect(said('destroy', 'replace')).toEqual(expect.arrayContaining(deletable));
      expect(deletable).toEqual(expect.arrayContaining(said('destroy')));
      expect(said('destroy', 'replace', 'orphan').sort()).toEqual(lost.map(([name]) => name).sort());
      if (deletable.length > 0) expect(result.blocked).toBe(true);
    }),
    { seed: 6, numRuns: 100 },
  );
  expect(losses).toBeGreaterThan(100);
}, 300_000);
