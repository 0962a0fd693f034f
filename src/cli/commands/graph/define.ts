import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  const command = program
    .command('graph')
    .description('Draw the install order, and what each API composes.')
    .usage('[path...] [options]')
    .argument('[path...]', "files or folders; - for standard input (default: synth's dist, or else this folder)")
    .option('--cluster <name...>', 'draw only these clusters')
    .option('--with <path...>', 'CRDs, XRDs and imports folders to go by; not themselves drawn')
    .option('--out <file>', 'write to a file, in the format of its ending: .html, .mmd, .dot, .json or .txt')
    .addOption(formatOption('mermaid', 'dot', 'html'));
  command.action(
    action((paths: string[], options: Required<Pick<Run.Options, 'format'>>) => {
      const format = command.getOptionValueSource('format') === 'default' ? undefined : options.format;
      return (require('./run') as typeof Run).run(paths, { ...options, format });
    }),
  );
};
