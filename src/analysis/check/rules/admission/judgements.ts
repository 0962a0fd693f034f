import { CROSSPLANE_NAMESPACE } from '../../../../base/crossplane/releases';
import { identityOf, type KubeObject } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { Admission } from '../../../admission/admission';
import type { AdmissionRequest, AdmissionResult } from '../../../admission/types';
import { serviceAccountUser } from '../../../admission/user';
import { composedIn } from '../../composed';
import { isComposed } from '../../rule';
import type { ClusterView } from '../../view';

export interface Judgement {
  readonly object: Manifest;
  readonly result: AdmissionResult;
}

const EVERYTHING = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
const CROSSPLANE = serviceAccountUser(CROSSPLANE_NAMESPACE, 'crossplane');

/** A cluster's own object takes the place of its namesakes outside. */
function objectsOf(cluster: ClusterView | undefined, kind: string): KubeObject[] {
  if (!cluster) return [];
  const own = cluster.all(kind).map(({ object }) => object);
  const present = new Set(own.map(identityOf));
  return [...own, ...objectsOf(cluster.outside, kind).filter((object) => !present.has(identityOf(object)))];
}

/** Crossplane creates what is composed, and a stock Argo CD all that is written. */
function requestFor(manifest: Manifest, cluster: ClusterView): AdmissionRequest {
  const { object } = manifest;
  if (isComposed(manifest)) return { object, user: CROSSPLANE };
  const placement = cluster.deployment.placementOf(manifest);
  const namespace = placement?.namespace ?? object.metadata?.namespace;
  const argocd = placement?.unit?.manifest.object.metadata?.namespace ?? 'argocd';
  return {
    object: { ...object, metadata: { ...object.metadata, namespace } },
    user: { ...serviceAccountUser(argocd, 'argocd-application-controller'), rules: EVERYTHING },
  };
}

/** What the cluster's policies, and those given beside it, say of its objects and of what its claims compose. */
export function judgementsIn(cluster: ClusterView): Judgement[] {
  const known = new Map<string, KubeObject[]>();
  const all = (kind: string): KubeObject[] => {
    if (!known.has(kind)) known.set(kind, objectsOf(cluster, kind));
    return known.get(kind) ?? [];
  };
  const admission = new Admission({ schemas: cluster.schemas, all });
  if (admission.isEmpty) return [];
  return [...cluster.manifests, ...composedIn(cluster)].map((object) => ({
    object,
    result: admission.admit(requestFor(object, cluster)),
  }));
}
