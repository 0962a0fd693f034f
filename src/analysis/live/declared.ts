import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { TENANT } from '../../base/crossplane/organisation';
import { InputError } from '../../base/errors';
import { OPTIONAL } from '../../base/manifest/argocd';
import { type JsonRecord, type KubeObject, recordAt, refOf } from '../../base/manifest/object';
import { readManifests, requireReadable } from '../../base/manifest/read';
import { deploymentsOf, type Unit } from '../gitops';
import { APPLICATION, clusterOfRoot, MANAGED_BY } from './applications';
import { ApiError } from './client';
import type { LiveCluster } from './cluster';

export const DEFAULT_DIST = 'dist';
const MOST_NAMES = 10;

/** What `dist/` holds for one cluster. */
export interface Declared {
  readonly name: string;
  readonly folder: string;
  readonly root: Unit;
  readonly objects: readonly KubeObject[];
  /** What the bootstrap adds to argocd-cm. */
  readonly healthKeys: JsonRecord;
}

export function isDeclared(dist: string, cluster: string): boolean {
  return existsSync(join(dist, cluster, 'apps'));
}

export function readDeclared(dist: string, name: string): Declared {
  if (!isDeclared(dist, name)) {
    const known = existsSync(dist) ? readdirSync(dist).filter((each) => isDeclared(dist, each)) : [];
    const fix =
      known.length > 0
        ? `It has ${known.slice(0, MOST_NAMES).join(', ')}${known.length > MOST_NAMES ? ' and more' : ''}.`
        : 'Run `crosswave synth` first, or name its output with --dist.';
    throw new InputError(`${dist} has no cluster "${name}". ${fix}`);
  }
  const folder = join(dist, name);
  const input = requireReadable(readManifests([folder]));
  const deployment = deploymentsOf(input, { paths: [folder] }).find(({ units }) => units.length > 0);
  const root = deployment?.units.find(({ manifest }) => clusterOfRoot(manifest.object) === name);
  if (!deployment || !root) {
    throw new InputError(`${folder} has no root Application for ${name}. Run \`crosswave synth\` to write it again.`);
  }
  const patch = input.skipped.find(({ file }) => basename(file) === 'argocd-cm.patch.yaml');
  return {
    name,
    folder,
    root,
    objects: deployment.manifests.map(({ object }) => object),
    healthKeys: recordAt(patch?.documents[0]?.value, 'data'),
  };
}

/** Our Applications on a cluster, or undefined if the user may not list them. */
export async function ourApplications(cluster: LiveCluster): Promise<KubeObject[] | undefined> {
  try {
    const selectors = [`${MANAGED_BY}=crosswave`, `${TENANT},${MANAGED_BY}!=crosswave`, OPTIONAL];
    const lists = selectors.map((labelSelector) => cluster.list(APPLICATION, { query: { labelSelector } }));
    return (await Promise.all(lists)).flat();
  } catch (error) {
    if (error instanceof ApiError && error.status === 403) return undefined;
    throw error;
  }
}

/**
 * Refuses a context that leads to another cluster. A context's name proves nothing, so the test is for what the
 * bootstrap applied. Its project counts too, because that is the last thing that a teardown removes.
 */
export async function requireSameCluster(cluster: LiveCluster, { name, root }: Declared): Promise<void> {
  for (const manifest of [root.manifest, root.project]) {
    if (manifest && (await cluster.get(refOf(manifest.object)))) return;
  }
  const others = ((await ourApplications(cluster)) ?? []).flatMap((application) => clusterOfRoot(application) ?? []);
  const cause =
    others.length > 0
      ? `It is ${others.join(' and ')}.`
      : `It has no Application ${root.name}: it was never bootstrapped, or is torn down already.`;
  throw new InputError(
    `The context "${cluster.client.context}" is not the cluster ${name}. ${cause} Choose the right one with --context.`,
  );
}
