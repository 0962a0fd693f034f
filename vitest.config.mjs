import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const root = import.meta.dirname;
const entryPoints = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).exports;

// Tests, apps/ and imports/ name the package as a user does, and get its source.
const alias = Object.entries(entryPoints)
  .filter(([, target]) => target.types)
  .map(([path, target]) => ({
    find: new RegExp(`^crosswave${path.slice(1)}$`),
    replacement: join(root, target.types.replace(/^\.\/lib\/(.*)\.d\.ts$/, '$1.ts')),
  }));

// It replaces node:fs, and so needs modules of its own.
const MOCKING = ['test/base/files/owned-folder.test.ts'];

// The longest first. If one of these started late, the run would end with that one alone, and the cores idle.
const SLOW = ['operating/', 'terraform-moto', 'hub', 'package', 'install.', 'organisation', 'monitoring.', 'oracle/'];

function rank({ moduleId }) {
  const index = SLOW.findIndex((name) => moduleId.includes(`test/live/${name}`));
  return index < 0 ? SLOW.length : index;
}

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

const project = (test) => ({ extends: true, test });

export default defineConfig({
  resolve: { alias },
  test: {
    // Loading the library anew for each file would take longer than all the tests.
    isolate: false,
    setupFiles: ['test/support/setup.ts'],
    restoreMocks: true,
    testTimeout: 180_000,
    // Many tests wait for a child process or a cluster, so even two cores are best shared by four.
    maxWorkers: Math.min(availableParallelism() + 2, 6),
    sequence: { sequencer: SlowFirst },
    projects: [
      project({ name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/live/**', ...MOCKING] }),
      project({ name: 'unit-isolated', include: MOCKING, isolate: true }),
      project({ name: 'live', include: ['test/live/**/*.test.ts'], testTimeout: 1_000_000, hookTimeout: 1_000_000 }),
    ],
  },
});
