import { connect, ifFound } from '../../analysis/live/client';
import { type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import { manifestOf } from '../../base/manifest/read';
import type { ReadOptions, SourceContent } from './content';

/** A provider's CRD can be a megabyte. */
const PAGE = { limit: 50 };
const CROSSPLANE = '/apis/apiextensions.crossplane.io';

/** Crossplane makes a CRD from each of these. The XRD gives the better type, without Crossplane's own fields. */
function isDerived(crd: KubeObject): boolean {
  const owners = listAt(crd, 'metadata', 'ownerReferences').map((owner) => stringAt(owner, 'kind'));
  return owners.includes('CompositeResourceDefinition') || owners.includes('ManagedResourceDefinition');
}

/** A managed kind that is not activated has no CRD, only a ManagedResourceDefinition. */
export async function readCluster(context: string | undefined, options: ReadOptions): Promise<SourceContent> {
  const cluster = await connect({ context, timeoutSeconds: options.timeoutSeconds });
  const listIfServed = (path: string): Promise<KubeObject[] | undefined> => cluster.list(path, PAGE).catch(ifFound);
  const crds = await cluster.list('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', PAGE);
  const managed = await listIfServed(`${CROSSPLANE}/v1alpha1/managedresourcedefinitions`);
  // v1 is served by every Crossplane, and unlike v2 it can express every XRD.
  const composite = await listIfServed(`${CROSSPLANE}/v1/compositeresourcedefinitions`);
  const objects = [...crds.filter((crd) => !isDerived(crd)), ...(managed ?? []), ...(composite ?? [])];
  return { manifests: objects.map((object) => manifestOf(object, `cluster:${cluster.context}`)), findings: [] };
}
