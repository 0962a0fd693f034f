import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  program
    .command('audit')
    .description('Say who can create, change or delete what in the cloud, and through which binding.')
    .usage('[path...] [options]')
    .argument('[path...]', 'files or folders; - for standard input (default: dist)')
    .option('--with <path...>', 'what every cluster has as well: CRDs, imports folders, RBAC applied by other means')
    .option('--context <name>', 'read this live cluster of your kubeconfig, instead of manifests')
    .addOption(formatOption('markdown'))
    .action(action((paths: string[], options: Run.Options) => (require('./run') as typeof Run).run(paths, options)));
};
