import { managedFacts } from '../../../../base/crossplane/managed';
import { allows } from '../../../../base/crossplane/policies';
import type { KubeObject } from '../../../../base/manifest/object';
import { chosenCloudName } from '../../resources';
import type { FleetRule, ObjectRule } from '../../rule';
import { isExample, mention, repeats } from '../../together';
import { ownersOf } from './external-resources';

const LONGEST_DOMAIN_BUCKET = 222;

/** A Google bucket that is named for a domain may be longer, if each of its parts is not. */
function isDomainBucket({ apiVersion, kind }: KubeObject, name: string, maxLength: number): boolean {
  const fits = name.length <= LONGEST_DOMAIN_BUCKET && name.split('.').every((part) => part.length <= maxLength);
  return kind === 'Bucket' && apiVersion.startsWith('storage.gcp.') && fits;
}

export const cloudName: ObjectRule = {
  id: 'identity/cloud-name',
  severity: 'error',
  why: 'The API server accepts any external name. The cloud then refuses one that is too long or has other characters.',
  fix: 'Set the annotation crossplane.io/external-name to a name that the cloud accepts.',
  *checkObject(object) {
    const { naming } = managedFacts(object);
    const chosen = naming && allows(object, 'Create') && chosenCloudName(object);
    if (!chosen) return;
    const { name, field } = chosen;
    const { maxLength, pattern } = naming;
    const how = naming.field ? `spec.forProvider.${naming.field}` : 'the annotation crossplane.io/external-name';
    if (name.length > maxLength && !isDomainBucket(object, name, maxLength)) {
      const message = `The cloud name "${name}" has ${name.length} characters, and may have at most ${maxLength}.`;
      yield { field, message, fix: `Give it a shorter name in ${how}.` };
    } else if (!pattern.test(name)) {
      const fix = `Give it a name that matches ${pattern.source} in ${how}.`;
      yield { field, message: `The cloud does not accept "${name}" as the name of a ${object.kind}.`, fix };
    }
  },
};

export const cloudNameCollision: FleetRule = {
  id: 'identity/cloud-name-collision',
  severity: 'error',
  why:
    'A provider adopts whatever already has its external name. Two clusters in one account or project then overwrite ' +
    "each other's resource, and either can delete it.",
  fix: "Put the cluster's name in the cloud name, or let all clusters but one only observe it.",
  *checkFleet(clusters) {
    const named = clusters.filter(({ name, complete }) => complete || name !== undefined);
    const owners = (named.length > 1 ? named : []).flatMap((cluster) =>
      Array.from(cluster.memo(ownersOf), ([object, external]) => ({ cluster, object, external })),
    );
    for (const [owner, first] of repeats(owners, ({ external }) => (external.isGlobal ? external.key : undefined))) {
      const { cluster, object, external } = owner;
      const areComplete = cluster.complete && first.cluster.complete;
      if (cluster === first.cluster || (!areComplete && (isExample(object) || isExample(first.object)))) continue;
      const message = `In ${first.cluster.name ?? 'another cluster'}, ${mention(first.object)} also manages "${external.name}".`;
      yield { cluster, object, field: external.field, message, severity: areComplete ? 'error' : 'warning' };
    }
  },
};
