import { Option } from 'commander';
import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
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
    .action(action((paths: string[], options: Run.Options) => (require('./run') as typeof Run).run(paths, options)));
};
