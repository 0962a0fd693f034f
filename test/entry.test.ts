import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import * as entry from '../src/entry';
import * as index from '../src/index';
import { ROOT } from './support/files';

test('the package runs with the names that it declares', () => {
  expect(Object.keys(entry).sort()).toEqual(Object.keys(index).sort());
});

test('a tool is loaded by its first call, and gives what it gives when called directly', () => {
  const program = `
    const loaded = () => require.resolve('./src/analysis/plan') in require.cache;
    const { plan } = require('./src/entry');
    const before = loaded();
    const result = plan({ base: 'dist/pilot-eks', head: 'dist/pilot-gke' });
    console.log(JSON.stringify({ before, after: loaded(), result }));`;
  const printed = execFileSync(process.execPath, ['--require', 'tsx/cjs', '--eval', program], { cwd: ROOT });
  const result = index.plan({ base: 'dist/pilot-eks', head: 'dist/pilot-gke' });
  expect(JSON.parse(String(printed))).toEqual({ before: false, after: true, result });
});
