import { posix } from 'node:path';
import { hasErrors } from '../../base/manifest/finding';
import { workOutMigration, YAML_FOLDER } from '.';
import type { TreeFile } from './files/tree';
import { outputOf, requireEmpty, writeFolder } from './files/write';
import type { MigratedApp, MigrateOptions, MigrateResult, Migration } from './types';

function withApp(yaml: ReadonlyMap<string, TreeFile>, { files }: MigratedApp): Map<string, TreeFile> {
  return new Map<string, TreeFile>([
    ...Array.from(yaml, ([path, file]) => [`${YAML_FOLDER}/${path}`, file] as const),
    ...Array.from(files, ([path, text]) => [path, { text }] as const),
  ]);
}

/** The folder below `out` that holds the steps. */
export const yamlFolderIn = (out: string, hasApp: boolean): string => (hasApp ? posix.join(out, YAML_FOLDER) : out);

/** With the paths that the files have once they are written. */
function resultOf(migration: Migration, out: string, app: MigratedApp | undefined): MigrateResult {
  const { input, result, steps, compositions, upgradePath, check } = migration;
  const yaml = yamlFolderIn(out, !!app);
  const last = posix.join(yaml, steps.at(-1)?.folder ?? posix.relative(input.shown('.'), result.shown('.')));
  const appFindings = app?.findings ?? [];
  return {
    complete: migration.complete && !hasErrors(appFindings),
    steps: steps.map(({ name, folder, on, does, waitFor, edits, plan }) => ({
      name,
      folder: posix.join(yaml, folder),
      on,
      does,
      waitFor,
      edits,
      plan,
    })),
    compositions,
    upgradePath,
    typescript: app && { main: posix.join(out, 'apps/main.ts'), plan: app.plan },
    findings: [...migration.findings, ...appFindings],
    check: {
      ...check,
      findings: check.findings.map((each) => ({ ...each, file: each.file && posix.join(last, each.file) })),
    },
  };
}

/** `appOf` is handed in because it needs cdk8s. It is called only for `to: 'typescript'`. */
export async function writeMigration(
  paths: readonly string[],
  out: string,
  options: MigrateOptions,
  appOf: (migration: Migration) => MigratedApp,
): Promise<MigrateResult> {
  requireEmpty(out);
  const migration = await workOutMigration(paths, options);
  const app = options.to && appOf(migration);
  const files = outputOf(migration);
  writeFolder(out, app ? withApp(files, app) : files);
  return resultOf(migration, out, app);
}
