import { action, type DefineCommand, formatOption } from '../../command';
import type * as Run from './run';

export const define: DefineCommand = (program) => {
  program
    .command('init')
    .description('Start a projen project with a working platform, its tests and a GitHub workflow.')
    .argument('[dir]', 'the folder; nothing in it is overwritten', '.')
    .option('--cloud <cloud>', 'aws, gcp or azure')
    .option('--name <name>', "the platform's name (default: the folder's)")
    .option('--repo-url <url>', 'the Git repository that Argo CD reads (default: the remote "origin")')
    .option('--group <domain>', "your APIs' group, such as platform.acme.io")
    .option('--cluster <name>', "the first cluster's name (default: dev)")
    .option('--environment <name>', 'its environment (default: dev)')
    .option('--region <region>', 'its region')
    .option('--oidc-issuer <url>', 'aws, azure: its OIDC issuer')
    .option('--account-id <id>', 'aws: the account')
    .option('--project-id <id>', 'gcp: the project')
    .option('--subscription-id <id>', 'azure: the subscription')
    .option('--tenant-id <id>', 'azure: the Microsoft Entra tenant')
    .option('--resource-group <name>', 'azure: the resource group')
    .option('--client-id <id>', "azure: the client id of the controller's identity")
    .option('-y, --yes', 'ask nothing, and use placeholders for what is missing')
    .option('--no-install', 'write the sources and stop')
    .addOption(formatOption())
    .action(action((dir: string, flags: Run.Flags) => (require('./run') as typeof Run).run(dir, flags)));
};
