import { DependencyType, javascript, SampleFile, typescript } from 'projen';
import { COMMAND_TASKS, MIN_NODE_VERSION, OWN_PACKAGE, PEERS, TOOLS, VENDOR_FOLDER } from './toolchain';
import { addWorkflow } from './workflow';

export interface PlatformProjectOptions extends Omit<typescript.TypeScriptProjectOptions, 'defaultReleaseBranch'> {
  /**
   * The crosswave to depend on: a version, a range, a Git URL or `file:` and a path.
   *
   * @default - the version that is installed
   */
  readonly crosswaveVersion?: string;

  /**
   * The branch whose pushes the workflow checks, beside every pull request.
   *
   * @default 'main'
   */
  readonly defaultReleaseBranch?: string;
}

const ESLINT_CONFIG = `import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

export default defineConfig({ ignores: ['dist/', 'imports/'] }, js.configs.recommended, {
  files: ['**/*.ts'],
  extends: [tseslint.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname } },
  rules: {
    // Inside \`compose\`, a value such as xr.spec.size is known only in the cluster, and JavaScript takes it for true.
    // This rule catches \`if\`, \`?:\`, \`??\`, \`&&\` and \`||\` on one. Use scope.when, choose or orElse instead.
    '@typescript-eslint/no-unnecessary-condition': 'error',
  },
});
`;

const DEFAULTS = {
  defaultReleaseBranch: 'main',
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: MIN_NODE_VERSION,
  workflowNodeVersion: '24',
  projenVersion: TOOLS.projen,
  typescriptVersion: TOOLS.typescript,
  projenrcTs: true,
  srcdir: 'apps',
  artifactsDirectory: 'artifacts', // projen's default is dist/
  disableTsconfigDev: true,
  licensed: false,
  npmignoreEnabled: false,
  sampleCode: false,
  jest: false,
  eslint: false, // projen's component writes the format that ESLint 10 no longer reads
  prettier: true,
  prettierOptions: { settings: { singleQuote: true, printWidth: 120 } },
  buildWorkflow: false,
  clobber: false,
  depsUpgrade: false,
  pullRequestTemplate: false,
} satisfies Partial<typescript.TypeScriptProjectOptions>;

function specs(ranges: Readonly<Record<string, string>>): string[] {
  return Object.entries(ranges).map(([name, range]) => `${name}@${range}`);
}

function withDefaults({ crosswaveVersion, ...options }: PlatformProjectOptions): typescript.TypeScriptProjectOptions {
  const { projen: _projen, typescript: _typescript, ...tools } = TOOLS;
  return {
    ...DEFAULTS,
    runner: typescript.TypeScriptRunner.tsx(),
    ...options,
    deps: [...specs({ ...PEERS, crosswave: crosswaveVersion ?? OWN_PACKAGE.version }), ...(options.deps ?? [])],
    devDeps: [...specs(tools), ...(options.devDeps ?? [])],
    githubOptions: { mergify: false, pullRequestLint: false, ...options.githubOptions },
    tsconfig: {
      ...options.tsconfig,
      include: ['imports/**/*.ts', 'test/**/*.ts', '.projenrc.ts', ...(options.tsconfig?.include ?? [])],
      compilerOptions: {
        rootDir: '.',
        noEmit: true,
        declaration: false,
        module: 'preserve', // tsx and vitest both resolve as a bundler does
        target: 'ES2023',
        lib: ['es2023'],
        skipLibCheck: true,
        // Without it a look-up is never undefined to the compiler, and the linter calls each test of one needless.
        noUncheckedIndexedAccess: true,
        ...options.tsconfig?.compilerOptions,
      },
    },
  };
}

/** A repository that holds a platform: its program in apps/, its committed output in dist/, tests and a workflow. */
export class PlatformProject extends typescript.TypeScriptAppProject {
  constructor(options: PlatformProjectOptions) {
    super(withDefaults(options));
    this.package.addField('private', true);
    // projen asks for a wider range than cdk8s takes, and npm would go by that one.
    this.deps.removeDependency('constructs', DependencyType.BUILD);
    this.addTasks();
    this.keepOutputAsWritten();
    new SampleFile(this, 'eslint.config.mjs', { contents: ESLINT_CONFIG });
    if (this.github) addWorkflow(this, this.github, options.defaultReleaseBranch ?? DEFAULTS.defaultReleaseBranch);
  }

  private addTasks(): void {
    for (const [name, description] of Object.entries(COMMAND_TASKS)) {
      this.addTask(name, { description, exec: `crosswave ${name}`, receiveArgs: true });
    }
    this.compileTask.reset('tsc');
    this.postCompileTask.exec('crosswave synth');
    this.watchTask.reset('crosswave synth --watch');
    this.watchTask.description = 'Write dist/ again on each save';
    this.testTask.exec('vitest run', { receiveArgs: true });
    this.addTask('lint', {
      description: 'Check types, and JavaScript tests on symbolic values',
      steps: [{ spawn: 'compile' }, { exec: 'eslint .' }],
    });
    if (this.prettier) this.addTask('format', { description: 'Format the code', exec: 'prettier --write .' });
  }

  private keepOutputAsWritten(): void {
    // projen ignores names such as `logs` and `coverage` at any depth, and a tenant or a cluster may have one.
    this.gitignore.removePatterns('/dist/');
    this.gitignore.addPatterns('!/dist/**', `!/${VENDOR_FOLDER}/*.tgz`, '.terraform/', '*.tfstate*', '.DS_Store');
    // Not `linguist-generated`: the output is what a reviewer most needs to see.
    this.gitattributes.addAttributes('/dist/**', '-text');
    this.gitattributes.addAttributes('/imports/**', 'linguist-generated');
    for (const pattern of ['/dist/', '/imports/', '__snapshots__/']) this.prettier?.addIgnorePattern(pattern);
  }

  public override preSynthesize(): void {
    super.preSynthesize();
    for (const { path } of this.files) this.prettier?.addIgnorePattern(`/${path.replaceAll('\\', '/')}`);
  }
}
