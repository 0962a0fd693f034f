import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  program
    .command('synth')
    .description('Run the app, check the result and write the output folder.')
    .option('--app <file>', 'the program that builds the platform', 'apps/main.ts')
    .option('--out <dir>', "the output folder (default: the platform's outdir, dist)")
    .option('--cluster <name...>', "write only these clusters; the others' files stay")
    .option('--check', 'write nothing, and fail if the output folder is stale')
    .option('--watch', 'run again on each save')
    .addOption(formatOption())
    .action(action((flags: Run.SynthFlags) => (require('./run') as typeof Run).run(flags)));
};
