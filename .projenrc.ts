import { javascript, typescript } from 'projen';

/** Subpath exports, so that nobody loads types that they do not use. */
const ENTRY_POINTS: Record<string, string> = {
  '': 'src/index',
  '/projen': 'src/project/index',
  '/resource': 'src/authoring/resource/index',
  '/testing': 'src/testing/index',
  '/argocd': 'imports/argoproj.io',
  '/crossplane/apiextensions': 'imports/apiextensions.crossplane.io',
  '/crossplane/pkg': 'imports/pkg.crossplane.io',
  '/crossplane/protection': 'imports/protection.crossplane.io',
  '/prometheus': 'imports/monitoring.coreos.com',
  '/dummy': 'imports/dummy.upbound.io',
  '/dummy/iam': 'imports/iam.dummy.upbound.io',
  ...providerEntryPoints('aws', ['ec2', 'eks', 'iam', 'rds', 's3']),
  ...providerEntryPoints('azure', ['authorization', 'managedidentity']),
  ...providerEntryPoints('gcp', ['cloudplatform', 'storage']),
};

function providerEntryPoints(cloud: string, services: string[]): Record<string, string> {
  return Object.fromEntries([
    [`/${cloud}`, `imports/${cloud}.m.upbound.io`],
    ...services.map((service) => [`/${cloud}/${service}`, `imports/${service}.${cloud}.m.upbound.io`]),
  ]);
}

function mapEntryPoints<T>(prefix: string, target: (module: string) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(ENTRY_POINTS).map(([path, module]) => [prefix + path, target(module)]));
}

// The newest projen, vitest, commander and eslint need Node 22, so their ranges stop short of it.
const project = new typescript.TypeScriptProject({
  name: 'crosswave',
  description: 'Write a Crossplane v2 platform in TypeScript and get a GitOps repository for Argo CD.',
  keywords: ['crossplane', 'cdk8s', 'argocd', 'gitops', 'kubernetes'],
  defaultReleaseBranch: 'main',
  licensed: false,
  minNodeVersion: '20.19.0',
  packageManager: javascript.NodePackageManager.NPM,
  projenrcTs: true,
  runner: typescript.TypeScriptRunner.tsx(),
  projenVersion: '~0.104.9',
  typescriptVersion: '~6.0.3',
  artifactsDirectory: 'artifacts',
  entrypoint: 'lib/src/entry.js',
  entrypointTypes: 'lib/src/index.d.ts',
  bin: { crosswave: 'lib/src/cli/main.js' },
  jest: false,
  eslint: false,
  prettier: true,
  prettierOptions: { settings: { singleQuote: true, printWidth: 120 } },
  github: false,
  release: false,
  depsUpgrade: false,
  sampleCode: false,
  deps: [
    '@dagrejs/dagre@^3.1.3',
    'esbuild@^0.28',
    'diff@^8',
    'chokidar@^4.0.3',
    'undici@^7.16.0',
    'tar@^7.5.0',
    '@kubernetes/client-node@^1.4.0',
    '@marcbachmann/cel-js@^8.0.0',
    'commander@^14.0.3',
    'js-yaml@^4.1.1',
    'json2jsii@^0.5.19',
    'picocolors@^1.1.1',
    're2js@^1.2.0',
    'semver@^7.7.0',
    'tsx@^4.23',
    'yaml@^2.9.1',
  ],
  peerDeps: ['cdk8s@^2.70.106', 'cdk8s-plus-28@^2.5.6', 'constructs@^10.8.1', 'projen@>=0.104.9'],
  devDeps: [
    '@mermaid-js/tiny@^11.16.0',
    'playwright-core@^1.65.2',
    'ajv@^6',
    'typedoc-plugin-markdown@^4',
    'typedoc@^0.28.20',
    '@microsoft/api-extractor@^7.61.0',
    '@cloud-copilot/iam-simulate@^0.1.173',
    '@eslint/js@^10',
    '@types/js-yaml@^4',
    '@types/semver@^7',
    'dependency-cruiser@^17.4.3',
    'eslint@~10.9.1',
    'fast-check@^4.11.1',
    'typescript-eslint@^8.77.0',
    'vitest@^4.1.12',
    'wasmoon@^1.16.0',
  ],
  tsconfig: {
    include: ['imports/**/*.ts', 'imports/**/*.json'],
    compilerOptions: {
      rootDir: '.',
      module: 'node20',
      target: 'ES2023',
      lib: ['es2023'],
      // tsx switches source maps on, and Node then decodes that of each module as it loads.
      inlineSourceMap: false,
      inlineSources: false,
      skipLibCheck: true,
      noUncheckedIndexedAccess: true,
      types: ['node'],
      // apps/ and imports/ name the package as a user does; in this checkout that means its source.
      paths: mapEntryPoints('crosswave', (module) => [`./${module}.ts`]),
    },
  },
});

project.package.addField('exports', {
  ...mapEntryPoints('.', (module) => ({ types: `./lib/${module}.d.ts`, default: `./lib/${module}.js` })),
  '.': { types: './lib/src/index.d.ts', default: './lib/src/entry.js' },
  './package.json': './package.json',
});
project.package.addField('peerDependenciesMeta', { projen: { optional: true } }); // for crosswave/projen alone
project.package.addField('files', ['lib', '!lib/*.tsbuildinfo']);
project.package.setScript('prepare', 'tsc --build --noCheck'); // builds on install from git; `typecheck` checks
project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');
project.gitignore.removePatterns('/dist/'); // the pilot's output is committed
project.gitignore.addPatterns('/artifacts/', '/dist-kind/');
project.gitattributes.addAttributes('/imports/**', 'linguist-generated');
for (const pattern of [
  '/dist/',
  '/lib/',
  '/imports/',
  '/docs/api/',
  '/artifacts/',
  '/.projen/',
  'tsconfig.json',
  '*.yaml',
  '*.json',
]) {
  project.prettier?.addIgnorePattern(pattern);
}

// Tests are not type-checked, except those that are about types.
project.tsconfigDev.removeInclude('**/*.ts');
for (const pattern of ['../src/**/*.ts', '../imports/**/*.ts', '../apps/**/*.ts', '**/*.test-d.ts']) {
  project.tsconfigDev.addInclude(pattern);
}

const CLI = 'node --require tsx/cjs src/cli/main.ts';
project.tasks.addEnvironment('PATH', '$(echo "$PWD/node_modules/.bin:$PATH")'); // saves an npx per task
project.testTask.exec('vitest run --project unit --project unit-isolated', { receiveArgs: true });
project.addTask('test:live', {
  description: 'Test against a real API server, Argo CD and Go',
  exec: 'vitest run --project live',
  receiveArgs: true,
});
project.addTask('lint', {
  description: 'Check style, formatting and the direction of imports',
  steps: [{ exec: 'eslint .' }, { exec: 'prettier --check .' }, { exec: 'depcruise src' }],
});
project.addTask('typecheck', { description: 'Check types', exec: 'tsc -p test/tsconfig.json' });
project.addTask('synth', { description: 'Write the pilot to dist/', exec: `${CLI} synth`, receiveArgs: true });
project.addTask('crosswave', { description: 'Run the CLI from source', exec: CLI, receiveArgs: true });
project.addTask('api', {
  description: 'Write the API reference and reports to docs/api/',
  steps: [{ spawn: 'compile' }, { exec: 'tsx projenrc/api-docs.mts' }],
});
project.addTask('bench', {
  description: 'Run the benchmarks, or those named',
  steps: [{ spawn: 'compile' }, { exec: 'node --require tsx/cjs test/bench/main.ts', receiveArgs: true }],
});

project.synth();
