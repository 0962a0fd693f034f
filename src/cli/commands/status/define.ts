import { Option } from 'commander';
import { action, type DefineCommand, formatOption } from '../../command';
import { withLiveFlags } from '../../live-options';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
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
      action((target: string | undefined, options: Run.Options) =>
        (require('./run') as typeof Run).run(target, options),
      ),
    );
};
