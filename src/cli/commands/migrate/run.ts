import { migrate, type MigrateOptions, YAML_FOLDER } from '../../../analysis/migrate';
import type { TreeFile } from '../../../analysis/migrate/files/tree';
import { outputOf, requireEmpty, writeFolder } from '../../../analysis/migrate/files/write';
import { InputError } from '../../../base/errors';
import type * as Migrated from '../../../project/migrated';
import type { ExitCode } from '../../command';
import { printJson } from '../../print';
import { asJson, outcomeOf, printMigration } from './print';
import { retire } from './retire';

export interface Options extends MigrateOptions {
  readonly out?: string;
  readonly retire?: boolean;
  readonly format: 'text' | 'json';
}

function withApp(yaml: ReadonlyMap<string, TreeFile>, { files }: Migrated.MigratedApp): Map<string, TreeFile> {
  return new Map<string, TreeFile>([
    ...Array.from(yaml, ([path, file]) => [`${YAML_FOLDER}/${path}`, file] as const),
    ...Array.from(files, ([path, text]) => [path, { text }] as const),
  ]);
}

export async function run(paths: readonly string[], options: Options): Promise<ExitCode> {
  if (options.retire) return retire(paths, options);
  const { out } = options;
  if (paths.length === 0) throw new InputError('Name the files or folders to migrate.');
  if (!out) throw new InputError('Name a new folder for the result with --out. The input is never changed.');
  if (!options.namespaced && (options.namespace ?? options.group)) {
    throw new InputError('--namespace and --group are for the hand-over. Add --namespaced.');
  }
  requireEmpty(out);
  const migration = await migrate(paths, options);
  // Only this loads cdk8s.
  const app = options.to && (require('../../../project/migrated') as typeof Migrated).migratedApp(migration);
  const files = outputOf(migration);
  writeFolder(out, app ? withApp(files, app) : files);
  const outcome = outcomeOf(migration, out, app);
  if (options.format === 'json') printJson(asJson(outcome));
  else printMigration(outcome);
  return outcome.complete ? 0 : 1;
}
