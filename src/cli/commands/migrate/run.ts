import { migrate, type MigrateOptions } from '../../../analysis/migrate';
import { outputOf, requireEmpty, writeFolder } from '../../../analysis/migrate/files/write';
import { InputError } from '../../../base/errors';
import type { ExitCode } from '../../command';
import { printJson } from '../../print';
import { asJson, printMigration } from './print';
import { retire } from './retire';

export interface Options extends MigrateOptions {
  readonly out?: string;
  readonly retire?: boolean;
  readonly to?: 'typescript';
  readonly format: 'text' | 'json';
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
  writeFolder(out, outputOf(migration));
  if (options.format === 'json') printJson(asJson(migration, out));
  else printMigration(migration, out);
  return migration.complete ? 0 : 1;
}
