import { InvalidArgumentError } from 'commander';
import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

const SOURCES = `
A source is one of:
  FILE, FOLDER, FILE.xpkg        YAML or JSON at any depth, or a package file
  -                              standard input
  https://HOST/PATH              one file
  github:OWNER/REPO@TAG/PATH     a file or folder of a repository
  REGISTRY/REPOSITORY:TAG        a package in an OCI registry; oci:// in front is optional
  cluster:, cluster:CONTEXT      a live cluster

Sources are recorded in the folder. With none given, the recorded ones are imported again.`;

function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function commaSeparated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...value.split(',').map((name) => name.trim())];
}

function seconds(value: string): number {
  if (Number(value) > 0 && Number(value) <= 86_400) return Number(value);
  throw new InvalidArgumentError('Give a number of seconds, up to a day.');
}

export const define: DefineCommand = (program) => {
  program
    .command('import')
    .description('Generate typed constructs from CRDs and XRDs.')
    .argument('[source...]', 'where the definitions are')
    .option('--out <dir>', 'the folder to write', 'imports')
    .option('--group <groups>', 'take only these API groups, such as "*.aws.m.upbound.io"', commaSeparated)
    .option('--kind <kinds>', 'take only these kinds', commaSeparated)
    .option('--context <name>', 'import from this cluster, as cluster:NAME does')
    .option('--package <reference>', 'the provider package that serves the managed kinds')
    .option('--docs', 'turn descriptions into doc comments (the default at first)')
    .option('--no-docs', 'leave descriptions out')
    .option('--forget <source>', 'drop a recorded source', repeated)
    .option('--prune', 'remove the kinds and versions that the sources no longer have')
    .option('--check', 'write nothing, and exit 1 if the folder is stale')
    .option('--timeout <seconds>', 'how long a server may stay silent (default: 30)', seconds)
    .addOption(formatOption())
    .addHelpText('after', SOURCES)
    .action(action((sources: string[], flags: Run.Flags) => (require('./run') as typeof Run).run(sources, flags)));
};
