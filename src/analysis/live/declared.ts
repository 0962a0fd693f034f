import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../base/errors';
import { type JsonRecord, type KubeObject, recordAt } from '../../base/manifest/object';
import { readManifests, requireReadable } from '../../base/manifest/read';
import { deploymentsOf, stageOf, type Unit } from '../gitops';
import { clusterOfRoot } from './units';

export const DEFAULT_DIST = 'dist';
const MOST_NAMES = 10;

/** What `dist/` holds for one cluster. */
export interface Declared {
  readonly name: string;
  readonly folder: string;
  readonly root: Unit;
  /** The root's AppProject, or its source. */
  readonly companions: readonly KubeObject[];
  /** The other units, in the order of installation. */
  readonly charts: readonly Unit[];
  /** Whether its Applications are on another cluster. */
  readonly isUnderHub: boolean;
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
  const deployments = deploymentsOf(input, { paths: [folder] }).filter(({ units }) => units.length > 0);
  const units = deployments.flatMap((deployment) => deployment.units);
  const root = units.find(({ manifest }) => clusterOfRoot(manifest.object) === name);
  if (!root) {
    throw new InputError(`${folder} has no root for ${name}. Run \`crosswave synth\` to write it again.`);
  }
  const objects = deployments.flatMap(({ manifests }) => manifests.map(({ object }) => object));
  const patch = input.skipped.find(({ file }) => basename(file) === 'argocd-cm.patch.yaml');
  return {
    name,
    folder,
    root,
    companions: objects.filter((object) => object !== root.manifest.object && object.metadata?.name === root.name),
    charts: units.filter((unit) => unit !== root).sort((a, b) => stageOf(a.placement) - stageOf(b.placement)),
    isUnderHub: units.some(({ destination }) => destination),
    objects,
    healthKeys: recordAt(patch?.documents[0]?.value, 'data'),
  };
}
