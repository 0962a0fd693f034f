// The commands that write a project.
import { InvalidArgumentError, Option } from 'commander';
import { action, type DefineCommand, formatOption } from '../command';
import type * as Import from '../commands/import/run';
import type * as Init from '../commands/init/run';
import type * as Migrate from '../commands/migrate/run';
import type * as Synth from '../commands/synth/run';

export const defineInit: DefineCommand = (program) => {
  program
    .command('init')
    .description('Start a projen project with a working platform, its tests and a GitHub workflow.')
    .argument('[dir]', 'the folder; nothing in it is overwritten', '.')
    .option('--cloud <cloud>', 'aws, gcp or azure')
    .option('--name <name>', "the platform's name (default: the folder's)")
    .option('--repo-url <url>', 'the Git repository that Argo CD reads (default: the remote "origin")')
    .option('--group <domain>', "your APIs' group, such as platform.acme.io")
    .option('--cluster <name>', "the first cluster's name (default: dev)")
    .option('--environment <name>', 'its environment (default: dev)')
    .option('--region <region>', 'its region')
    .option('--oidc-issuer <url>', 'aws, azure: its OIDC issuer')
    .option('--account-id <id>', 'aws: the account')
    .option('--project-id <id>', 'gcp: the project')
    .option('--subscription-id <id>', 'azure: the subscription')
    .option('--tenant-id <id>', 'azure: the Microsoft Entra tenant')
    .option('--resource-group <name>', 'azure: the resource group')
    .option('--client-id <id>', "azure: the client id of the controller's identity")
    .option('-y, --yes', 'ask nothing, and use placeholders for what is missing')
    .option('--no-install', 'write the sources and stop')
    .addOption(formatOption())
    .action(
      action((dir: string, flags: Init.Flags) => (require('../commands/init/run') as typeof Init).run(dir, flags)),
    );
};

export const defineSynth: DefineCommand = (program) => {
  program
    .command('synth')
    .description('Run the app, check the result and write the output folder.')
    .option('--app <file>', 'the program that builds the platform', 'apps/main.ts')
    .option('--out <dir>', "the output folder (default: the platform's outdir, dist)")
    .option('--cluster <name...>', "write only these clusters; the others' files stay")
    .option('--check', 'write nothing, and fail if the output folder is stale')
    .option('--watch', 'run again on each save')
    .addOption(formatOption())
    .action(action((flags: Synth.SynthFlags) => (require('../commands/synth/run') as typeof Synth).run(flags)));
};

export const defineMigrate: DefineCommand = (program) => {
  program
    .command('migrate')
    .description('Turn Crossplane v1 manifests into v2 ones, in steps that lose no cloud resource.')
    .usage('[path...] (--out <folder> | --retire) [options]')
    .argument('[path...]', 'files or folders, which are never changed; - for standard input')
    .option('--out <folder>', 'a new or empty folder for the result')
    .option('--namespaced', 'go on to namespaced XRs and managed resources, by a hand-over in steps')
    .option('--export <path...>', 'take external names from the output of "kubectl get composite,managed -o yaml"')
    .option(
      '--context <name>',
      'a live cluster of your kubeconfig, which is only read: for external names, or --retire',
    )
    .option('--namespace <name>', 'for what was cluster-scoped and had no claim (default: crossplane-system)')
    .option('--group <old=new...>', 'the API group of the new XRDs (default: the old one, after "m.")')
    .option('--with <path...>', 'CRDs and imports folders, for kinds beyond the pinned releases')
    .addOption(
      new Option('--to <language>', 'also write apps/main.ts, with the result under a Platform').choices([
        'typescript',
      ]),
    )
    .option('--retire', 'convert nothing: list what is left of an old install, its static keys, and how to remove them')
    .addOption(formatOption())
    .action(
      action((paths: string[], options: Migrate.Options) =>
        (require('../commands/migrate/run') as typeof Migrate).run(paths, options),
      ),
    );
};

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

export const defineImport: DefineCommand = (program) => {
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
    .action(
      action((sources: string[], flags: Import.Flags) =>
        (require('../commands/import/run') as typeof Import).run(sources, flags),
      ),
    );
};
