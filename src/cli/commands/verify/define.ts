import { Option } from 'commander';
import { action, type DefineCommand, formatOption } from '../../command';
import { duration, withLiveFlags } from '../../live-options';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  const command = program
    .command('verify')
    .description('Prove the path from a claim to the cloud and back, on a copy of a synthetic claim.')
    .requiredOption('--cluster <name>', 'the cluster, as dist/ names it')
    .option('--claim <namespace/name>', 'the synthetic claim to copy (default: the first that is fit)')
    .addOption(new Option('--offline', 'only the steps that need no cluster').conflicts(['assume', 'drift']))
    .option('--assume', 'run a pod that must be able to use the identity')
    .addOption(
      new Option('--assume-image <image>', "that pod's image (default: the cloud's own CLI)").implies({ assume: true }),
    )
    .option('--drift', 'undo a hand edit, and a deletion that you make in the cloud')
    .option('--timeout <time>', 'how long each step may wait (default: 5m)', duration);
  withLiveFlags(command)
    .addOption(formatOption('junit'))
    .action(action((options: Run.Options) => (require('./run') as typeof Run).run(options)));
};
