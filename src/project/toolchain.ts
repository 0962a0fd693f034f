// What a platform's repository runs on. `init` reads this before projen is installed, so it does not import projen.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';

type Ranges = Readonly<Record<string, string>>;

interface OwnManifest {
  readonly version: string;
  readonly dependencies: Ranges;
  readonly devDependencies: Ranges;
  readonly peerDependencies: Ranges;
}

const manifestFile = createRequire(__filename).resolve('crosswave/package.json');
const manifest = JSON.parse(readFileSync(manifestFile, 'utf8')) as OwnManifest;

/** The crosswave that is running. */
export const OWN_PACKAGE = { folder: dirname(manifestFile), version: manifest.version };

export const MIN_NODE_VERSION = '20.19.0';

function pick(from: Ranges, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));
}

export const PEERS = pick(manifest.peerDependencies, ['cdk8s', 'cdk8s-plus-28', 'constructs']);

/** The releases that crosswave itself is built and tested with. */
export const TOOLS = pick({ ...manifest.dependencies, ...manifest.devDependencies }, [
  '@eslint/js',
  '@types/node',
  'eslint',
  'prettier',
  'projen',
  'tsx',
  'typescript',
  'typescript-eslint',
  'vitest',
]);

/** The commands of crosswave that are tasks of the same name. */
export const COMMAND_TASKS = {
  synth: 'Run apps/main.ts and write dist/',
  check: 'Find mistakes in dist/',
  plan: 'Say what the change to dist/ does to the cloud',
  import: 'Generate typed constructs from CRDs and XRDs',
};

/** Where `init` keeps a copy of a crosswave that no registry or server has. */
export const VENDOR_FOLDER = 'vendor';

/** What `PlatformProject` writes, with its default options. */
export const GENERATED_FILES = [
  '.gitattributes',
  '.github/workflows/platform.yml',
  '.gitignore',
  '.prettierignore',
  '.prettierrc.json',
  '.projen/deps.json',
  '.projen/files.json',
  '.projen/tasks.json',
  'eslint.config.mjs',
  'package.json',
  'projenrc/tsconfig.json',
  'tsconfig.json',
];
