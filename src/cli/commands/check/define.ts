import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  program
    .command('check')
    .description("Find mistakes in any manifests, ours or anyone's, with no cluster.")
    .usage('[path...] [options]')
    .argument('[path...]', "files or folders; - for standard input (default: synth's dist, or else this folder)")
    .option('--with <path...>', 'CRDs, XRDs, Compositions and imports folders to judge by; not themselves checked')
    .option('--rules <file...>', 'TypeScript or JavaScript modules that export rules of your own')
    .option('--explain [rule]', 'say why a rule exists and how to meet it, or list all rules')
    .addOption(formatOption('sarif', 'github'))
    .action(action((paths: string[], options: Run.Options) => (require('./run') as typeof Run).run(paths, options)));
};
