import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plan, type PlanOptions } from '../../../src/analysis/plan';
import { readFiles, ROOT, tempFolder, writeFiles } from '../../support/files';
import { bucket, effects, filesOf, flagsIn, planOf, type Tree } from './fixtures';

const [A, B] = [bucket('a'), bucket('b')];

function repository(root = tempFolder()) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args: string[]) => execFileSync('git', ['-C', root, ...identity, ...args], { env, stdio: 'pipe' });
  const write = (tree: Tree, prefix = 'dist/') => writeFiles(root, filesOf(tree, prefix));
  const commit = (tree: Tree, prefix?: string) => {
    write(tree, prefix);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', 'Change');
  };
  return {
    root,
    git,
    write,
    commit,
    plan: (options: PlanOptions = {}) => plan({ head: join(root, 'dist'), ...options }),
  };
}

function started(tree?: Tree, branch = 'main') {
  const repo = repository();
  repo.git('init', '--quiet', '--initial-branch', branch);
  if (tree) repo.commit(tree);
  return repo;
}

test('compares with where the branch left the default branch, and touches nothing', () => {
  const repo = started([A, B]);
  repo.git('branch', 'work');
  repo.commit([A, B, bucket('later')]);
  repo.git('switch', '--quiet', 'work');
  repo.commit([A]);
  repo.write({ 'new.yaml': [bucket('uncommitted')] });
  const before = readFiles(repo.root);
  expect(effects(repo.plan())).toEqual(['destroy Bucket b', 'create Bucket uncommitted']);
  expect(effects(repo.plan({ base: 'HEAD' }))).toEqual(['create Bucket uncommitted']);
  expect(readFiles(repo.root)).toEqual(before);
});

const fleet = (...clusters: string[]): Tree =>
  Object.fromEntries(
    clusters.flatMap((cluster) => [
      [`${cluster}/.crosswave.json`, '{}'],
      [`${cluster}/x/bucket_a.yaml`, [bucket(`${cluster}-a`)]],
      [`${cluster}/x/bucket_b.yaml`, [bucket(`${cluster}-b`)]],
    ]),
  );
const FILE = 'dist/one/x/bucket_b.yaml';
type Repository = ReturnType<typeof repository>;

test.each<[string, (repo: Repository) => unknown]>([
  ['deleted', (repo) => rmSync(join(repo.root, FILE))],
  ['deleted in the index', (repo) => repo.git('rm', '--quiet', FILE)],
  ['emptied in a commit', (repo) => repo.commit({ [FILE]: '' }, '')],
  ['emptied', (repo) => repo.write({ [FILE]: '' }, '')],
  ...['--assume-unchanged', '--skip-worktree'].map((flag): [string, (repo: Repository) => unknown] => [
    `emptied under ${flag}`,
    (repo) => [repo.git('update-index', flag, FILE), repo.write({ [FILE]: '' }, '')],
  ]),
])('in a fleet, sees a file that is %s, and leaves the index alone', (_, edit) => {
  const repo = started(fleet('one', 'two'));
  repo.git('switch', '--quiet', '--create', 'work');
  edit(repo);
  const index = readFileSync(join(repo.root, '.git/index'));
  expect(effects(repo.plan())).toEqual(['destroy Bucket one-b']);
  expect(readFileSync(join(repo.root, '.git/index'))).toEqual(index);
});

test('in a fleet, sees an ignored file, the target of a link, and a cluster that goes', () => {
  const repo = started(fleet('one', 'two', 'three', 'four'));
  repo.write({ 'target.yaml': [B], '.gitignore': 'new.yaml' }, '');
  symlinkSync('../../../target.yaml', join(repo.root, 'dist/two/x/link.yaml'));
  repo.commit({});
  expect(repo.plan()).toMatchObject({ changes: [], notes: [expect.not.stringContaining('everything is new')] });
  repo.write({ 'target.yaml': '', 'dist/one/x/new.yaml': [A] }, '');
  rmSync(join(repo.root, 'dist/three'), { recursive: true });
  const gone = ['b', 'three-a', 'three-b'].map((name) => `destroy Bucket ${name}`);
  expect(effects(repo.plan())).toEqual([...gone, 'create Bucket a']);
});

test('in a fleet, sees that an untouched cluster manages the same bucket', () => {
  const repo = started({ ...readFiles(join(ROOT, 'dist')), 'pilot-gke/resources/bucket_b.yaml': [B] });
  repo.write({ 'pilot-eks/resources/bucket_b.yaml': [B] });
  expect(flagsIn(repo.plan())).toEqual(['shared-resource Bucket']);
});

test('gives a change the same id from a ref as from a folder', () => {
  const repo = started([A, B]);
  repo.write([A]);
  expect(repo.plan().changes).toEqual(planOf([A, B], [A]).changes);
});

test('everything is new before the first commit, and where the base has no dist/', () => {
  const repo = started();
  repo.write([A]);
  expect(effects(repo.plan())).toEqual(['create Bucket a']);
  repo.git('commit', '--quiet', '--allow-empty', '--message', 'Start');
  expect(repo.plan()).toMatchObject({
    changes: [{ action: 'create' }],
    notes: [expect.stringContaining('has no dist/')],
  });
});

test('reads a folder that has moved, files with odd names, and links to files', () => {
  const repo = started();
  repo.write({ 'shared.yaml': [B] }, '');
  repo.write({ 'é *.yaml': [A] }, 'old/');
  symlinkSync('../shared.yaml', join(repo.root, 'old/link.yaml'));
  repo.commit({});
  repo.git('mv', 'old', 'dist');
  repo.commit({});
  rmSync(join(repo.root, 'dist/link.yaml'));
  expect(effects(repo.plan())).toEqual(['destroy Bucket b']);
  expect(effects(repo.plan({ base: 'HEAD~:old' }))).toEqual(['destroy Bucket b']);
});

test('a shallow clone says how to get the base', () => {
  const origin = started([A, B]);
  origin.git('switch', '--quiet', '--create', 'work');
  origin.commit([A]);
  origin.git('switch', '--quiet', 'main');
  origin.commit([A, B]);
  const clone = repository();
  clone.git('clone', '--quiet', '--depth=1', '--branch=work', `file://${origin.root}`, '.');
  expect(() => clone.plan()).toThrow(/shallow.*fetch-depth: 0/);
  expect(() => clone.plan({ base: 'HEAD~1' })).toThrow(/shallow/);
  clone.git('fetch', '--quiet', '--depth=1', 'origin', 'main:refs/remotes/origin/main');
  expect(() => clone.plan()).toThrow(/no commit that HEAD shares.*shallow/);
});

test('says what is wrong with a base or a head', () => {
  const repo = started([A], 'trunk');
  expect(() => repo.plan()).toThrow(/--base origin\/trunk/);
  expect(() => repo.plan({ base: 'nowhere' })).toThrow(/neither a folder nor a git ref/);
  expect(() => repo.plan({ base: '--all' })).toThrow(/neither a folder nor a git ref/);
  expect(() => repo.plan({ base: 'HEAD:nowhere' })).toThrow(/has no folder nowhere/);
  expect(() => repo.plan({ head: join(repo.root, 'nowhere') })).toThrow(/There is no folder/);
  expect(() => plan({ head: tempFolder(), base: 'nowhere' })).toThrow(/There is no folder nowhere/);
});

test('refuses a dist/ that Git ignores, whose plan would always look harmless', () => {
  const repo = started();
  repo.commit({ '.gitignore': 'dist/\n' }, '');
  repo.write([A]);
  expect(() => repo.plan()).toThrow(/Git ignores/);
});

test('a committed approval covers its own change, and not the same one later', () => {
  const repo = started([A, B]);
  const approvals = join(repo.root, 'approvals.yaml');
  repo.write([A]);
  const [{ id }] = repo.plan().changes as [any];
  repo.write({ 'approvals.yaml': `format: 1\napprovals:\n  - {id: "${id}", reason: Unused}\n` }, '');
  expect(repo.plan({ approvals }).blocked).toBe(false);

  repo.commit([A]);
  repo.commit([A, B]);
  repo.write([A]);
  expect(repo.plan({ approvals })).toMatchObject({
    blocked: true,
    notes: [expect.anything(), expect.stringContaining('earlier change')],
  });
  repo.write({ 'approvals.yaml': readFileSync(approvals, 'utf8').replace('Unused', 'Unused again') }, '');
  expect(repo.plan({ approvals }).blocked).toBe(false);
});

test('an approval of one replace does not cover another', () => {
  const moveTo = (region: string, allow?: string[]) => planOf([B], [bucket('b', { region })], { allow });
  const { id } = moveTo('x').changes[0]!;
  expect(moveTo('x', [id]).blocked).toBe(false);
  expect(moveTo('y', [id])).toMatchObject({ blocked: true, notes: [expect.stringContaining('matches no change')] });
});

test.each([
  ['format: 2\napprovals: []', /newer crosswave/],
  ['approvals: []', /format: 1/],
  ['format: 1\napprovals: [{id: 123456789012, reason: x}]', /quote the id/],
  ['format: 1\napprovals: [', /not valid YAML/],
])('refuses the approvals %j', (text, message) => {
  const approvals = join(tempFolder({ 'a.yaml': text }), 'a.yaml');
  expect(() => planOf([A], [A], { approvals })).toThrow(message);
});
