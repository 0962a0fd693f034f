import type { MigrateOptions } from '../../../analysis/migrate';
import { writeMigration, yamlFolderIn } from '../../../analysis/migrate/output';
import { InputError } from '../../../base/errors';
import type * as Migrated from '../../../project/migrated';
import type { ExitCode } from '../../command';
import { printJson } from '../../print';
import { printMigration } from './print';
import { retire } from './retire';

export interface Options extends MigrateOptions {
  readonly out?: string;
  readonly retire?: boolean;
  readonly format: 'text' | 'json';
}

export async function run(paths: readonly string[], options: Options): Promise<ExitCode> {
  if (options.retire) return retire(paths, options);
  const { out } = options;
  if (!out) throw new InputError('Name a new folder for the result with --out. The input is never changed.');
  // Only --to loads cdk8s.
  const result = await writeMigration(paths, out, options, (migration) =>
    (require('../../../project/migrated') as typeof Migrated).migratedApp(migration),
  );
  if (options.format === 'json') printJson(result);
  else printMigration(result, yamlFolderIn(out, !!result.typescript));
  return result.complete ? 0 : 1;
}
