import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isImportsFolder } from '../analysis/check';

/** With no path given: synth's output, or else this folder. */
export function pathsOrDefault(paths: readonly string[]): readonly string[] {
  if (paths.length > 0) return paths;
  const clusters = statSync('dist', { throwIfNoEntry: false })?.isDirectory() ? readdirSync('dist') : [];
  return clusters.some((cluster) => existsSync(join('dist', cluster, '.crosswave.json'))) ? ['dist'] : ['.'];
}

/** Synth judges by the project's imports too. */
export function withProjectImports(references: readonly string[] = []): string[] {
  return [...['imports'].filter(isImportsFolder), ...references];
}
