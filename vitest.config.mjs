import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const root = import.meta.dirname;
const entryPoints = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).exports;

// Tests, apps/ and imports/ name the package as a user does, and get its source.
const alias = Object.entries(entryPoints)
  .filter(([, target]) => target.default)
  .map(([path, target]) => ({
    find: new RegExp(`^crosswave${path.slice(1)}$`),
    replacement: join(root, target.default.replace(/^\.\/lib\/(.*)\.js$/, '$1.ts')),
  }));

export default defineConfig({
  resolve: { alias },
  test: {
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/live/**'], testTimeout: 120_000 },
      },
      {
        extends: true,
        test: { name: 'live', include: ['test/live/**/*.test.ts'], testTimeout: 600_000, hookTimeout: 600_000 },
      },
    ],
  },
});
