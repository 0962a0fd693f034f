import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  program
    .command('plan')
    .description('Say what a change to the manifests does to the cloud, with no cluster.')
    .option(
      '--base <folder-or-ref>',
      'a folder, a git ref or REF:PATH (default: where this branch left the default branch)',
    )
    .option('--head <folder>', 'the manifests after the change', 'dist')
    .option('--claims <file...>', 'claims exported from the cluster, besides those in Git')
    .option('--allow <id...>', 'approve these changes')
    .option('--approvals <file>', 'the file of approvals (default: crosswave-approvals.yaml)')
    .addOption(formatOption('markdown'))
    .action(action((options: Run.Options) => (require('./run') as typeof Run).run(options)));
};
