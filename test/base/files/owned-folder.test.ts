import * as fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { applyPlans } from '../../../src/base/files/apply-plans';
import { isStale, planFolder, UNDO_FOLDER } from '../../../src/base/files/owned-folder';
import { readFiles, tempFolder, writeFiles } from '../../support/files';

/** Lets a test act before each operation that changes the disk. */
const disk = vi.hoisted(() => ({ beforeChange: () => {} }));
vi.mock('node:fs', async (original) => {
  const real: any = await original();
  const watched = ['writeFileSync', 'renameSync', 'mkdirSync', 'copyFileSync'].map((name) => [
    name,
    (...args) => (disk.beforeChange(), real[name](...args)),
  ]);
  return { ...real, ...Object.fromEntries(watched) };
});
afterEach(() => void (disk.beforeChange = () => {}));

const plan = (path, files) =>
  planFolder({ path, manifestName: '.m.json', header: {}, files: new Map(Object.entries(files)) });
const write = (path, files) => applyPlans([plan(path, files)]);
const withoutManifest = (path) => Object.fromEntries(Object.entries(readFiles(path)).filter(([p]) => p !== '.m.json'));

const BEFORE = { 'a/same': '1\n', 'a/changes': '2\n', 'gone/deep/file': '3\n' };
const AFTER = { 'a/same': '1\n', 'a/changes': '22\n', 'new/deep/file': '4\n', 'new/other': '5\n' };

test('removes its stale files and their folders, and nobody else’s', () => {
  const folder = tempFolder({ 'a/notes': 'mine' });
  write(folder, BEFORE);
  write(folder, AFTER);
  expect(withoutManifest(folder)).toEqual({ ...AFTER, 'a/notes': 'mine' });
  expect(fs.readdirSync(folder).sort()).toEqual(['.m.json', 'a', 'new']);
});

test('with no files left, the folder goes', () => {
  const folder = join(tempFolder(), 'out');
  write(folder, BEFORE);
  write(folder, {});
  expect(fs.existsSync(folder)).toBe(false);
});

test('does not touch an unchanged file', () => {
  const folder = tempFolder();
  write(folder, BEFORE);
  fs.utimesSync(join(folder, 'a/same'), 1, 1);
  write(folder, AFTER);
  expect(fs.statSync(join(folder, 'a/same')).mtimeMs).toBe(1000);
});

test('refuses to overwrite a file that it did not write, and writes nothing', () => {
  const folder = tempFolder({ 'a/changes': 'mine' });
  expect(() => write(folder, AFTER)).toThrow('output/not-ours');
  expect(readFiles(folder)).toEqual({ 'a/changes': 'mine' });
});

test('a checkout with CRLF line ends is not stale', () => {
  const folder = tempFolder();
  write(folder, BEFORE);
  for (const [path, text] of Object.entries(readFiles(folder))) {
    writeFiles(folder, { [path]: text.replaceAll('\n', '\r\n') });
  }
  expect(isStale(plan(folder, BEFORE))).toBe(false);
});

test.each(['a', 'a/changes', '.m.json'])('does not write through a link at %s', (link) => {
  const outside = tempFolder({ changes: 'theirs' });
  const folder = tempFolder();
  write(folder, BEFORE);
  fs.rmSync(join(folder, link), { recursive: true });
  fs.symlinkSync(link === 'a' ? outside : join(outside, 'changes'), join(folder, link));
  expect(() => write(folder, AFTER)).toThrow('output/in-the-way');
  expect(readFiles(outside)).toEqual({ changes: 'theirs' });
});

test('does not remove a stale file through a link', () => {
  const outside = tempFolder({ 'deep/file': 'theirs' });
  const folder = tempFolder();
  write(folder, BEFORE);
  fs.rmSync(join(folder, 'gone'), { recursive: true });
  fs.symlinkSync(outside, join(folder, 'gone'));
  write(folder, AFTER);
  expect(readFiles(outside)).toEqual({ 'deep/file': 'theirs' });
});

test.each([
  { given: 'a path that leaves the folder', text: '{"format":1,"files":["../x"]}', error: 'not a path inside' },
  { given: 'an absolute path', text: '{"format":1,"files":["/x"]}', error: 'not a path inside' },
  { given: 'conflict markers', text: '<<<<<<< HEAD\n{}', error: 'merge conflict' },
  { given: 'a newer format', text: '{"format":2}', error: 'Upgrade crosswave' },
])('refuses a manifest with $given', ({ text, error }) => {
  expect(() => plan(tempFolder({ '.m.json': text }), AFTER)).toThrow(error);
});

test('a failure at any step leaves every folder as it was', () => {
  const root = tempFolder();
  write(join(root, 'old'), BEFORE);
  const state = () => [readFiles(root), fs.readdirSync(root, { recursive: true }).sort()];
  const before = state();
  let failAt = 0;
  for (; ; failAt++) {
    let step = 0;
    disk.beforeChange = () => {
      if (step++ === failAt) throw new Error('no space left');
    };
    try {
      applyPlans([plan(join(root, 'fresh'), AFTER), plan(join(root, 'old'), AFTER)]);
      break;
    } catch (error: any) {
      expect(error.message).toContain('no space left');
      expect(state()).toEqual(before);
    }
  }
  expect(failAt).toBeGreaterThan(20);
});

test('a run that is killed at any step is put right by the next, whatever that writes', () => {
  const folder = tempFolder();
  write(folder, BEFORE);
  const killed: Record<string, string>[] = [];
  disk.beforeChange = () => void killed.push(readFiles(folder));
  write(folder, AFTER);
  disk.beforeChange = () => {};

  expect(killed.length).toBeGreaterThan(10);
  for (const files of [BEFORE, AFTER]) {
    const clean = tempFolder();
    write(clean, files);
    for (const state of killed) {
      const copy = tempFolder(state);
      write(copy, files);
      expect(readFiles(copy)).toEqual(readFiles(clean));
    }
  }
});

test('a first run that is killed at any step, even within a file, is put right by the next', () => {
  const folder = join(tempFolder(), 'out');
  const killed: Record<string, string>[] = [{ [UNDO_FOLDER]: '{"form' }];
  disk.beforeChange = () => void (fs.existsSync(folder) && killed.push(readFiles(folder)));
  write(folder, AFTER);
  disk.beforeChange = () => {};

  expect(killed.length).toBeGreaterThan(Object.keys(AFTER).length);
  for (const state of killed) {
    const copy = tempFolder(state);
    write(copy, AFTER);
    expect(readFiles(copy)).toEqual(readFiles(folder));
  }
});
