// The commands that judge or show manifests.
import { action, type DefineCommand, formatOption } from '../command';
import type * as Audit from '../commands/audit/run';
import type * as Check from '../commands/check/run';
import type * as Graph from '../commands/graph/run';
import type * as Plan from '../commands/plan/run';
import type * as Render from '../commands/render/run';

export const defineCheck: DefineCommand = (program) => {
  program
    .command('check')
    .description("Find mistakes in any manifests, ours or anyone's, with no cluster.")
    .usage('[path...] [options]')
    .argument('[path...]', "files or folders; - for standard input (default: synth's dist, or else this folder)")
    .option('--with <path...>', 'CRDs, XRDs, Compositions and imports folders to judge by; not themselves checked')
    .option('--rules <file...>', 'TypeScript or JavaScript modules that export rules of your own')
    .option('--explain [rule]', 'say why a rule exists and how to meet it, or list all rules')
    .addOption(formatOption('sarif', 'github'))
    .action(
      action((paths: string[], options: Check.Options) =>
        (require('../commands/check/run') as typeof Check).run(paths, options),
      ),
    );
};

export const defineRender: DefineCommand = (program) => {
  program
    .command('render')
    .description('Print an XR and what its Composition composes, with no cluster and no Docker.')
    .usage('<xr-file> --from <path...> [options]')
    .argument('<xr-file>', 'the composite resource or claim; - for standard input')
    .requiredOption('--from <path...>', 'files or folders with the Composition, and any XRD, Functions and CRDs')
    .option('--observed <path...>', 'composed resources that exist, and their connection Secrets')
    .option('--required <path...>', 'objects that a step asks for, and Secrets with its credentials')
    .option('--composition <name>', 'run this Composition, not the one that Crossplane would select')
    .option('--settle', 'repeat with made-up observed values until nothing more appears')
    .option('--include-full-xr', "print the XR's spec and metadata too")
    .addOption(formatOption())
    .action(
      action((file: string, options: Render.Options) =>
        (require('../commands/render/run') as typeof Render).run(file, options),
      ),
    );
};

export const definePlan: DefineCommand = (program) => {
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
    .action(action((options: Plan.Options) => (require('../commands/plan/run') as typeof Plan).run(options)));
};

export const defineAudit: DefineCommand = (program) => {
  program
    .command('audit')
    .description('Say who can create, change or delete what in the cloud, and through which binding.')
    .usage('[path...] [options]')
    .argument('[path...]', 'files or folders; - for standard input (default: dist)')
    .option('--with <path...>', 'what every cluster has as well: CRDs, imports folders, RBAC applied by other means')
    .option('--context <name>', 'read this live cluster of your kubeconfig, instead of manifests')
    .addOption(formatOption('markdown'))
    .action(
      action((paths: string[], options: Audit.Options) =>
        (require('../commands/audit/run') as typeof Audit).run(paths, options),
      ),
    );
};

export const defineGraph: DefineCommand = (program) => {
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
    action((paths: string[], options: Required<Pick<Graph.Options, 'format'>>) => {
      const format = command.getOptionValueSource('format') === 'default' ? undefined : options.format;
      return (require('../commands/graph/run') as typeof Graph).run(paths, { ...options, format });
    }),
  );
};
