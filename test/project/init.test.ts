import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { list } from 'tar';
import { describe, expect, test } from 'vitest';
import { CLOUDS } from '../../src/project/init/clouds';
import { dependencyOn } from '../../src/project/init/dependency';
import { init } from '../../src/project/init/init';
import { writeAll } from '../../src/project/init/target';
import { assertComposes, objectsOf } from '../../src/testing';
import { readFiles, tempFolder } from '../support/files';

/** A package as npm leaves it, with or without its record of where it came from. */
function installed(entry?: object) {
  const lock = JSON.stringify({ packages: { 'node_modules/crosswave': { version: '1.2.3', ...entry } } });
  const root = tempFolder({
    'crosswave/package.json': '{}',
    'crosswave/lib/index.js': '',
    'crosswave/lib/tsconfig.tsbuildinfo': '',
    'crosswave/.env': '',
    ...(entry && { '.package-lock.json': lock }),
  });
  return { folder: join(root, 'crosswave'), version: '1.2.3' };
}

function start(folder: string, flags = {}) {
  return init({ folder, flags, usePlaceholders: true, install: false, crosswave: installed() });
}

test.each(Object.keys(CLOUDS))(
  'the platform for %s has no finding, and grants what its test expects',
  async (cloud) => {
    const folder = tempFolder();
    await start(folder, { cloud });
    const { platform, cluster, smoke } = (await import(join(folder, 'apps/platform.ts'))).createPlatform();

    expect(platform.synth({ outdir: join(folder, 'dist') })).toMatchObject({ clusters: ['dev'], findings: [] });
    assertComposes(cluster, smoke, runInThisContext(`(${CLOUDS[cloud].granted})`));
  },
);

test.each(Object.keys(CLOUDS))(
  'the platform for %s marks each line that holds a placeholder, and no other',
  async (cloud) => {
    const { folder } = await start(tempFolder(), { cloud, repoUrl: 'https://git.acme.io/a.git', group: 'acme.io' });

    const lines = readFileSync(join(folder, 'apps/platform.ts'), 'utf8').split('\n');
    const facts = Object.values(CLOUDS[cloud].facts);
    expect(lines.filter((line) => line.endsWith('// placeholder'))).toEqual(
      lines.filter((line) => facts.some(({ placeholder }) => line.includes(placeholder))),
    );
  },
);

test('an answer stays text, and a folder inside a repository gets its path there', async () => {
  const repoUrl = 'https://example.com/a\'+`${b}`\\"$&.git';
  const root = tempFolder();
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  execFileSync('git', ['remote', 'add', 'origin', repoUrl], { cwd: root });

  const { folder, placeholders } = await start(join(root, 'infra/My Platform'));

  const { platform, cluster } = (await import(join(folder, 'apps/platform.ts'))).createPlatform();
  const rootApp = objectsOf(cluster).find(({ kind }) => kind === 'Application') as any;
  expect(platform.name).toBe('my-platform');
  expect(rootApp.spec.source).toMatchObject({ repoURL: repoUrl, path: 'infra/My Platform/dist/dev/apps' });
  expect(placeholders).not.toContain('repoUrl');
  expect(existsSync(join(folder, '.git'))).toBe(false);
});

describe('never overwrites', () => {
  test.each([
    ['apps/main.ts', 'mine'],
    ['.gitignore', 'mine'],
    ['dist/a.yaml', 'mine'],
    ['apps', 'a file where a folder must be'],
    ['package.json', '{ "scripts": {}, "dependencies": { "crosswave": "1" } }'],
    ['package.json', '{ "dependencies": { "crosswave": "1", "left-pad": "1" } }'],
    ['package.json', '{'],
  ])('%s that holds %s', async (path, content) => {
    const folder = tempFolder({ [path]: content });

    await expect(start(folder)).rejects.toThrow(`already has ${path.split('/')[0]}`);
    expect(readFiles(folder)).toEqual({ [path]: content });
  });

  test('through a link that leads nowhere', async () => {
    const folder = tempFolder();
    symlinkSync('elsewhere', join(folder, 'tsconfig.json'));

    await expect(start(folder)).rejects.toThrow('already has tsconfig.json');
  });

  test('a README, but takes over the package.json that installing crosswave made', async () => {
    const folder = tempFolder({ 'README.md': 'mine', 'package.json': '{ "dependencies": { "crosswave": "1" } }' });

    await start(folder);

    expect(readFileSync(join(folder, 'README.md'), 'utf8')).toBe('mine');
    expect(readFileSync(join(folder, 'package.json'), 'utf8')).toContain('projen');
  });

  test('a file that appears at the last moment, and takes back the rest', () => {
    const folder = tempFolder({ late: 'mine' });

    expect(() => writeAll(folder, { 'a/b': '', c: '', late: '' })).toThrow('left nothing behind');
    expect(readFiles(folder)).toEqual({ late: 'mine' });
  });
});

describe('depends on the crosswave that made it', () => {
  const COPY = 'file:vendor/crosswave-1.2.3.tgz';

  test.each([
    ['https://registry.example.com/crosswave/-/crosswave-1.2.3.tgz', '1.2.3'],
    [undefined, '1.2.3'],
    ['git+ssh://git@example.com/acme/crosswave.git#0123abc', 'the same'],
    ['git+https://example.com/acme/crosswave.git#0123abc', 'the same'],
    ['https://example.com/releases/crosswave.tgz', 'the same'],
    ['git+https://token@example.com/acme/crosswave.git#0123abc', COPY],
    ['https://example.com/crosswave.tgz?signature=1', COPY],
    ['git+file:///home/ann/crosswave#0123abc', COPY],
    ['file:../crosswave-1.2.3.tgz', COPY],
  ])('from %s as %s', (resolved, spec) => {
    expect(dependencyOn(installed({ resolved })).spec).toBe(spec === 'the same' ? resolved : spec);
  });

  test('as a copy of the package alone, where npm has no record of it', async () => {
    const { folder, dependency } = await start(tempFolder());

    const paths: string[] = [];
    await list({ file: join(folder, COPY.slice('file:'.length)), onReadEntry: ({ path }) => paths.push(path) });
    expect(dependency).toBe(COPY);
    expect(paths.sort()).toEqual(['package/lib/', 'package/lib/index.js', 'package/package.json']);
  });
});
