import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { describe, expect, test } from 'vitest';
import { Tenant } from 'crosswave';
import { fileNames } from '../../src/synth/file-names';
import { crosswave } from '../support/cli';
import { readFiles, tempFolder, writeFiles } from '../support/files';
import { eks, errorsOf, gke, newApi, newPlatform, REPO } from '../support/platform';

function fleet(eastProps = {}, platformProps = {}) {
  const platform = newPlatform(platformProps);
  eks(eastProps, platform);
  gke({}, platform);
  return platform;
}

function written() {
  const outdir = tempFolder();
  fleet().synth({ outdir });
  return outdir;
}

const configMap = (scope, id, name = id) =>
  new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

describe('writing', () => {
  test('a change to one cluster touches only its folder', () => {
    const outdir = written();
    const { changes } = fleet({ revision: 'next' }).synth({ outdir });
    expect(new Set(changes.map(({ file }) => file.slice(outdir.length).split('/')[1]))).toEqual(new Set(['east']));
  });

  test('check reports what is stale and writes nothing', () => {
    const outdir = written();
    const before = readFiles(outdir);
    expect(fleet().synth({ outdir, check: true }).changes).toEqual([]);
    expect(fleet({ revision: 'next' }).synth({ outdir, check: true }).changes).not.toEqual([]);
    expect(readFiles(outdir)).toEqual(before);
  });

  test('a disabled cluster’s files go, but not the user’s own', () => {
    const outdir = written();
    writeFiles(outdir, { 'east/terraform/terraform.tfstate': '{}' });
    fleet({ enabled: false }).synth({ outdir });
    expect(readFiles(join(outdir, 'east'))).toEqual({ 'terraform/terraform.tfstate': '{}' });
  });

  test('a cluster that left the code goes, unless only other clusters are asked for', () => {
    const outdir = written();
    const onlyWest = () => gke().platform;
    onlyWest().synth({ outdir, clusters: ['west'] });
    expect(readdirSync(outdir)).toEqual(['east', 'west']);
    onlyWest().synth({ outdir });
    expect(readdirSync(outdir)).toEqual(['west']);
  });

  test('a copy of a cluster’s folder and another platform’s folder stay', () => {
    const outdir = written();
    cpSync(join(outdir, 'east'), join(outdir, 'backup'), { recursive: true });
    eks({}, newPlatform({ name: 'other' }), 'south').platform.synth({ outdir });
    fleet().synth({ outdir });
    expect(readdirSync(outdir)).toEqual(['backup', 'east', 'south', 'west']);
    expect(() => fleet({}, { name: 'other' }).synth({ outdir })).toThrow('output/other-platform');
  });

  test('an unknown cluster is named', () => {
    expect(() => fleet().synth({ outdir: tempFolder(), clusters: ['est'] })).toThrow(
      'no cluster "est". It has: east, west.',
    );
  });

  test('no two objects share a file, and every name is legal on Windows', () => {
    const object = (apiVersion, name) => ({ apiVersion, kind: 'Role', metadata: { name } });
    const long = 'n'.repeat(250);
    const names = fileNames([
      object('a.io/v1', 'x'),
      object('b.io/v1', 'x'),
      object('a.io/v1', 'X'),
      object('a.io/v1', 'a:b'),
      object('a.io/v1', 'a-b'),
      object('a.io/v1', `${long}1`),
      object('a.io/v1', `${long}2`),
    ]);
    expect(new Set(names).size).toBe(names.length);
    for (const name of names) expect(name).toMatch(/^[a-z0-9_.-]{1,120}$/);
  });
});

describe('bad input', () => {
  test('every mistake is reported once, in one run, at its construct, and nothing is written', () => {
    const platform = newPlatform();
    const east = eks({ accountId: '1234' }, platform);
    eks({}, platform);
    gke({}, platform, 'Bad_Name');
    new Tenant(east, 't'.repeat(64));
    const team = new Tenant(east, 'team-a');
    configMap(team, 'first', 'same');
    configMap(team, 'second', 'same');
    configMap(team, 'Illegal_Name');
    newApi(platform).claim(team, 'orphan', {});

    const errors = errorsOf(platform);
    expect(errors.map(({ path, rule }) => `${path} ${rule}`).sort()).toEqual([
      'Bad_Name props/invalid',
      'east props/invalid',
      'east/tenants/team-a/Illegal_Name schema/name',
      'east/tenants/team-a/orphan claim/not-offered',
      'east/tenants/team-a/second schema/duplicate-object',
      `east/tenants/${'t'.repeat(64)} props/invalid`,
      'east~2 cluster/duplicate',
    ]);
    expect(errors.find(({ rule }) => rule === 'schema/duplicate-object')?.message).toContain('team-a/first');
    expect(errors.find(({ path }) => path === 'Bad_Name')?.message).toBe('The id is "Bad_Name".');
    for (const { fix, file } of errors)
      expect([fix, file]).toEqual([expect.stringMatching(/\w/), expect.stringMatching(/^test\//)]);
    const outdir = join(tempFolder(), 'dist');
    expect(() => platform.synth({ outdir })).toThrow('7 errors');
    expect(existsSync(outdir)).toBe(false);
  });

  test('a token in the repository’s URL is refused and not printed', () => {
    const errors = errorsOf(newPlatform({ repoUrl: 'https://ghp_s3cret@github.com/acme/platform.git' }));
    expect(errors).toMatchObject([{ field: 'repoUrl' }]);
    expect(JSON.stringify(errors)).not.toContain('s3cret');
  });

  test('a misspelt prop is named, with the right one', () => {
    expect(errorsOf(eks({ milestne: 'in-use' }))).toMatchObject([
      { field: 'milestne', fix: 'Did you mean "milestone"?' },
    ]);
  });
});

describe('the command', () => {
  const app = (environment: string) => ({
    'apps/main.ts': `import { LocalCluster, Platform } from 'crosswave';
const platform = new Platform({ name: 'acme', repoUrl: '${REPO}' });
new LocalCluster(platform, 'kind', { environment: '${environment}' });
platform.synth();\n`,
  });

  test('--check exits 1 until the output is written', async () => {
    const cwd = tempFolder(app('dev'));
    expect(await crosswave(['synth', '--check'], { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('is stale'),
    });
    expect(await crosswave(['synth'], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Wrote dist (1 cluster)'),
    });
    expect((await crosswave(['synth', '--check'], { cwd })).code).toBe(0);
  });

  test('findings exit 1, with the user’s line, and come as JSON too', async () => {
    const { code, stdout } = await crosswave(['synth', '--format', 'json'], { cwd: tempFolder(app('Dev')) });
    expect(code).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      { rule: 'props/invalid', file: 'apps/main.ts', line: 3, cluster: 'kind', path: 'kind' },
    ]);
  });
});
