import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles, ROOT } from '../../support/files';
import { bucket, effects, graveEffects, planOf } from './fixtures';

const PILOT = readFiles(join(ROOT, 'dist'));
const without = (pattern: RegExp) => Object.fromEntries(Object.entries(PILOT).filter(([path]) => !pattern.test(path)));
const edited = (pattern: RegExp, edit: (text: string) => string) =>
  Object.fromEntries(Object.entries(PILOT).map(([path, text]) => [path, pattern.test(path) ? edit(text) : text]));

test('comments and line ends are no change', () => {
  const result = planOf(
    PILOT,
    edited(/\.(yaml|tf)$/, (text) => `# Hello\n${text}`.replaceAll('\n', '\r\n')),
  );
  expect(result).toEqual({ changes: [], flags: [], steps: [], notes: [], blocked: false });
});

test('a claim that leaves is left over, and pruning it would destroy its role', () => {
  const { changes, blocked } = planOf(PILOT, without(/pilot-eks\/tenants\/canary\/iamrole_/));
  expect(changes).toMatchObject([{ action: 'leftover', cluster: 'pilot-eks', object: { kind: 'IamRole' } }]);
  expect(changes[0]!.wouldDestroy).toContainEqual(expect.objectContaining({ kind: 'Role' }));
  expect(blocked).toBe(false);
});

test('a disabled cluster is flagged, and nothing of it is deleted', () => {
  const result = planOf(PILOT, without(/^pilot-gke/));
  expect(result.flags).toMatchObject([{ code: 'cluster-disabled', cluster: 'pilot-gke' }]);
  expect(new Set(result.changes.map(({ action, cluster }) => `${action} ${cluster}`))).toEqual(
    new Set(['leftover pilot-gke']),
  );
  expect(new Set(result.steps.map(({ when }) => when))).toEqual(new Set(['after-removal']));
});

test('a new cluster only creates, after steps by hand', () => {
  const result = planOf(without(/^pilot-gke/), PILOT);
  expect(new Set(result.changes.map(({ action }) => action))).toEqual(new Set(['create']));
  expect(new Set(result.steps.map(({ when }) => when))).toEqual(new Set(['before-merge']));
  expect(result.changes.flatMap(({ flags }) => flags)).toEqual([]);
});

test('a controller in another account replaces what is composed', () => {
  const moved = edited(/pilot-eks\/providers\/serviceaccount/, (text) => text.replace('111122223333', '444455556666'));
  expect(graveEffects(planOf(PILOT, moved))).toContainEqual(expect.stringMatching(/^replace Role smoke\//));
});

test.each([
  { given: 'an addition', head: '[\n"a",\n"b",\n"c"\n]', steps: ['before-merge'] },
  { given: 'an addition on one line', head: '["a", "b", "c"]', steps: ['before-merge'] },
  { given: 'a removal', head: '[\n"a"\n]', steps: ['after-removal'] },
  { given: 'both', head: '[\n"a",\n"c"\n]', steps: ['before-merge', 'after-removal'] },
])('$given in terraform/ and bootstrap/ is a step by hand', ({ head, steps }) => {
  for (const file of ['pilot-eks/terraform/more.tf', 'pilot-eks/bootstrap/helm/more-values.yaml']) {
    const result = planOf({ ...PILOT, [file]: '[\n"a",\n"b"\n]' }, { ...PILOT, [file]: head });
    expect(result.steps).toEqual(steps.map((when) => ({ cluster: 'pilot-eks', file, when })));
    expect(effects(result)).toEqual([]);
  }
});

test('sees that a cluster which has not changed manages the same bucket', () => {
  const base = { ...PILOT, 'pilot-gke/resources/b.yaml': [bucket('b')] };
  const { changes } = planOf(base, { ...base, 'pilot-eks/resources/b.yaml': [bucket('b')] });
  expect(changes).toMatchObject([
    { flags: [{ code: 'shared-resource', message: expect.stringContaining('on pilot-gke') }] },
  ]);
});

test('one id approves the same change on every cluster, and one cluster has an id of its own', () => {
  const fleet = (region: string) => ({
    ...PILOT,
    'pilot-eks/resources/b.yaml': [bucket('b', { region, external: 'one' })],
    'pilot-gke/resources/b.yaml': [bucket('b', { region, external: 'two' })],
  });
  const [first] = planOf(fleet('a'), fleet('b')).changes;
  const approvals = (id: string) =>
    planOf(fleet('a'), fleet('b'), { allow: [id] }).changes.map(({ approval }) => approval);
  expect(approvals(first!.group)).toEqual(['given', 'given']);
  expect(approvals(first!.id)).toEqual(['given', 'needed']);
});
