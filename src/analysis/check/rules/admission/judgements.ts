import { CROSSPLANE_NAMESPACE } from '../../../../base/crossplane/releases';
import { identityOf, type KubeObject } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { Memo, oncePerText } from '../../../../base/memo';
import { Admission, BINDING, POLICY } from '../../../admission/admission';
import { Precedents } from '../../../admission/reads';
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
const controllerIn = oncePerText((namespace) => ({
  ...serviceAccountUser(namespace, 'argocd-application-controller'),
  rules: EVERYTHING,
}));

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
  const isPlaced = namespace === object.metadata?.namespace;
  return {
    object: isPlaced && object.metadata ? object : { ...object, metadata: { ...object.metadata, namespace } },
    user: controllerIn(argocd),
  };
}

/** By the schemas and policies of a cluster, and then by all of a request but the rest of its object. */
const precedents = new Memo<Memo<Precedents<AdmissionResult>>>();

/** A fleet's objects differ in names and accounts, which policies seldom read. */
function withPrecedents(
  admission: Admission,
  { schemas }: ClusterView,
  all: (kind: string) => KubeObject[],
): (request: AdmissionRequest) => AdmissionResult {
  const underPolicies = precedents.get([schemas, ...all(POLICY), ...all(BINDING)], () => new Memo());
  const namespaces = new Map(
    all('Namespace')
      .toReversed()
      .map((one) => [one.metadata?.name, one]),
  );
  return (request) => {
    const { apiVersion, kind, metadata } = request.object;
    const namespace = metadata?.namespace;
    const keys = [request.user?.name, apiVersion, kind, namespace, namespaces.get(namespace ?? 'default')];
    const alike = underPolicies.get(keys, () => new Precedents());
    return alike.verdictOn(request.object, (reads) => admission.admit(request, reads));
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
  const admit = withPrecedents(admission, cluster, all);
  return [...cluster.manifests, ...composedIn(cluster)].map((object) => ({
    object,
    result: admit(requestFor(object, cluster)),
  }));
}
