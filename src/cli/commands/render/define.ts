import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  program
    .command('render')
    .description('Print an XR and what its Composition composes, with no cluster and no Docker.')
    .usage('<xr-file> --from <path...> [options]')
    .argument('<xr-file>', 'the composite resource or claim; - for standard input')
    .requiredOption('--from <path...>', 'files or folders with the Composition, and any XRD, Functions and CRDs')
    .option('--observed <path...>', 'composed resources that exist, and their connection Secrets')
    .option('--required <path...>', 'objects that a step asks for, and Secrets with its credentials')
    .option('--composition <name>', 'run this Composition, not the one that Crossplane would select')
    .option('--settle', 'repeat with made-up observed values until nothing more appears')
    .option('--include-full-xr', "print the XR's spec and metadata too")
    .addOption(formatOption())
    .action(action((file: string, options: Run.Options) => (require('./run') as typeof Run).run(file, options)));
};
