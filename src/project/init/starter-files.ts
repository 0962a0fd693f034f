import { COMMAND_TASKS, MIN_NODE_VERSION, PEERS, TOOLS } from '../toolchain';
import { type Answers, factsOf } from './answers';
import { cloudNamed } from './clouds';

export interface Starter extends Answers {
  /** How package.json names crosswave. */
  readonly dependency: string;
  /** Where dist/ is in the repository, if the project is not at its root. */
  readonly repoPath?: string;
}

export const PLATFORM_FILE = 'apps/platform.ts';
export const SNAPSHOT_FILE = 'test/__snapshots__/platform.yaml';
const MARK = ' // placeholder';

function literal(value: string | readonly string[] = ''): string {
  if (typeof value !== 'string') return `[${value.map(literal).join(', ')}]`;
  return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
}

function platformCode({ values, placeholders, repoPath }: Starter): string {
  const cloud = cloudNamed(values.cloud ?? '');
  const props = (from: Readonly<Record<string, string | undefined>>): string =>
    Object.entries(from)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `    ${key}: ${literal(value)},${placeholders.includes(key) ? MARK : ''}`)
      .join('\n');
  const grant = Object.entries(cloud.grant(values))
    .map(([key, value]) => `${key}: ${literal(value)}`)
    .join(', ');
  const grantHasPlaceholder = placeholders.some((key) => grant.includes(values[key] ?? ''));
  return `import { ${cloud.cluster.name}, IamRoleApi, Platform, Tenant } from 'crosswave';

/** One cluster, one API, and a synthetic claim that proves them. */
export function createPlatform() {
  const platform = new Platform({
${props({ name: values.name, repoUrl: values.repoUrl, repoPath })}
  });

  const cluster = new ${cloud.cluster.name}(platform, ${literal(values.cluster)}, {
${props({ environment: values.environment, ...factsOf(values) })}
  });

  // A claim asks for access by name. Only the platform says what a name grants.
  const roles = new IamRoleApi(platform, 'iam-role', {
${props({ group: values.group })}
    access: {
      'write-metrics': {
        ${values.cloud}: [{ ${grant} }],${grantHasPlaceholder ? MARK : ''}
      },
    },
  });
  cluster.offer(roles);

  const canary = new Tenant(cluster, 'canary', { synthetic: true });
  const smoke = roles.claim(canary, 'smoke', { serviceAccountName: 'smoke', access: ['write-metrics'] });

  return { platform, cluster, roles, canary, smoke };
}
`;
}

const MAIN = `import { createPlatform } from './platform';

createPlatform().platform.synth();
`;

function testCode({ values }: Starter): string {
  return `import { assertComposes, assertDoesNotCompose, assertRejected } from 'crosswave/testing';
import { expect, test } from 'vitest';
import { createPlatform } from '../apps/platform';

const GRANT = ${cloudNamed(values.cloud ?? '').granted};

// After a change that you meant: npx projen test --update
test('the platform matches its snapshot', async () => {
  await expect(createPlatform().platform.synthYaml()).toMatchFileSnapshot('__snapshots__/platform.yaml');
});

// The negative control: a snapshot proves nothing unless the same code gives the same text, and other code does not.
test('the snapshot would notice one more claim', () => {
  const unchanged = createPlatform().platform.synthYaml();
  const { platform, roles, canary } = createPlatform();
  roles.claim(canary, 'one-more', { serviceAccountName: 'one-more' });

  expect(createPlatform().platform.synthYaml()).toBe(unchanged);
  expect(platform.synthYaml()).not.toBe(unchanged);
});

test('a claim gets the access that it names, and no other claim does', () => {
  const { cluster, roles, canary, smoke } = createPlatform();
  const idle = roles.claim(canary, 'idle', { serviceAccountName: 'idle' });

  assertComposes(cluster, smoke, GRANT);
  assertDoesNotCompose(cluster, idle, GRANT);
});

test('a claim cannot name an access that the platform does not define', () => {
  const { cluster, smoke } = createPlatform();
  const { apiVersion, kind } = smoke;
  const spec = { serviceAccountName: 'greedy', access: ['admin'] };

  assertRejected(cluster, { apiVersion, kind, metadata: { namespace: 'canary', name: 'greedy' }, spec }, 'admin');
});
`;
}

function projenrc({ values, dependency }: Starter): string {
  return `import { PlatformProject } from 'crosswave/projen';

const project = new PlatformProject({
  name: ${literal(values.name)},
  crosswaveVersion: ${literal(dependency)},
});

project.synth();
`;
}

export function readme({ values }: Answers): string {
  return `# ${values.name}

A Crossplane platform, written with crosswave. \`${PLATFORM_FILE}\` defines it. Argo CD reads \`dist/\`, which is
generated and committed.

- \`npx projen synth\` writes \`dist/\`. With \`--watch\` it does so on each save.
- \`npx projen plan\` says what the change does to the cloud.
- \`npx projen test\` runs the tests. \`--update\` accepts a new snapshot.
- \`npx projen lint\` checks types, and finds JavaScript tests on symbolic values.
- \`npx projen\` applies a change to \`.projenrc.ts\`, such as a new dependency.
`;
}

const json = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

/** Enough to install projen and to run it. Its first run writes these files again, in full. */
function bootstrapFiles({ values, dependency }: Starter): Record<string, string> {
  const tasks = Object.keys(COMMAND_TASKS).map(
    (name) => [name, { name, steps: [{ exec: `crosswave ${name}`, receiveArgs: true }] }] as const,
  );
  return {
    'package.json': json({
      name: values.name,
      version: '0.0.0',
      private: true,
      license: 'UNLICENSED',
      engines: { node: `>= ${MIN_NODE_VERSION}` },
      dependencies: { ...PEERS, crosswave: dependency },
      devDependencies: TOOLS,
    }),
    '.projen/tasks.json': json({
      tasks: { default: { name: 'default', steps: [{ exec: 'tsx .projenrc.ts' }] }, ...Object.fromEntries(tasks) },
      env: { PATH: '$(npx -c "node --print process.env.PATH")' },
    }),
    // With no such list, projen deletes each file below the folder that has its marker, another project's included.
    '.projen/files.json': json({ files: ['.projen/files.json', '.projen/tasks.json'] }),
  };
}

const SOURCES: Readonly<Record<string, (starter: Starter) => string>> = {
  '.projenrc.ts': projenrc,
  [PLATFORM_FILE]: platformCode,
  'apps/main.ts': () => MAIN,
  'test/platform.test.ts': testCode,
};

export const SOURCE_FILES = Object.keys(SOURCES);

/** The files that are the user's from now on, and those that start projen. */
export function starterFiles(starter: Starter): Record<string, string> {
  const sources = Object.entries(SOURCES).map(([path, write]) => [path, write(starter)] as const);
  return { ...Object.fromEntries(sources), ...bootstrapFiles(starter) };
}
