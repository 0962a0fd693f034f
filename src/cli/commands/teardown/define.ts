import { Option } from 'commander';
import { action, type DefineCommand, formatOption } from '../../command';
import { duration, withLiveFlags } from '../../live-options';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  const command = program
    .command('teardown')
    .description('Remove the platform from a live cluster, in reverse order. Without --execute, only say how.')
    .requiredOption('--cluster <name>', 'the cluster, as dist/ names it')
    .option('--tenant <name>', 'only this retiring tenant')
    .addOption(new Option('--api <kind>', 'only this retiring API').conflicts('tenant'))
    .option('--execute', "act, once the cluster's name is typed again")
    .option('--confirm <name>', "the cluster's name again, where there is no terminal to ask on")
    .option('--timeout <time>', 'how long each wait may last (default: 30m)', duration);
  withLiveFlags(command)
    .addOption(formatOption())
    .action(action((options: Run.Options) => (require('./run') as typeof Run).run(options)));
};
