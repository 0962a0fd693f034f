// The commands that work on a live cluster.
import { Option } from 'commander';
import { action, type DefineCommand, formatOption } from '../command';
import type * as Status from '../commands/status/run';
import type * as Teardown from '../commands/teardown/run';
import type * as Verify from '../commands/verify/run';
import { duration, withLiveFlags } from '../live-options';

export const defineStatus: DefineCommand = (program) => {
  const command = program
    .command('status')
    .description("Show a live cluster's install chain, its resources and their faults, or one claim's tree.")
    .argument('[kind/name]', 'a claim or a managed resource, such as iamrole/smoke')
    .option('--cluster <name>', 'refuse a context that is another cluster')
    .option('-n, --namespace <name>', "only this namespace's claims and resources (default: the context's, or all)")
    .addOption(new Option('-A, --all-namespaces', 'those of every namespace').conflicts('namespace'));
  withLiveFlags(command)
    .addOption(formatOption())
    .action(
      action((target: string | undefined, options: Status.Options) =>
        (require('../commands/status/run') as typeof Status).run(target, options),
      ),
    );
};

export const defineVerify: DefineCommand = (program) => {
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
    .action(action((options: Verify.Options) => (require('../commands/verify/run') as typeof Verify).run(options)));
};

export const defineTeardown: DefineCommand = (program) => {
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
    .action(
      action((options: Teardown.Options) => (require('../commands/teardown/run') as typeof Teardown).run(options)),
    );
};
