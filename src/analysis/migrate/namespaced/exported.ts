import {
  groupKindOf,
  identityOf,
  isKubeObject,
  type KubeObject,
  recordAt,
  stringAt,
} from '../../../base/manifest/object';
import { append } from '../../gitops/collections';
import { CLAIM_NAME, CLAIM_NAMESPACE, RESOURCE_NAME } from '../../render/composed';
import { controllerOf } from '../kinds';

/** An XR in the cluster, and what it has composed. */
export interface Running {
  readonly xr: KubeObject;
  readonly composed: readonly KubeObject[];
}

/** What the cluster holds. */
export class Exported {
  private readonly byIdentity = new Map<string, KubeObject>();
  private readonly byClaim = new Map<string, KubeObject>();
  private readonly byOwner = new Map<string, KubeObject[]>();

  constructor(objects: readonly KubeObject[]) {
    for (const object of objects) this.byIdentity.set(identityOf(object), object);
    for (const object of [...this.byIdentity.values()]) {
      const owner = controllerOf(object);
      if (!isKubeObject(owner) || !stringAt(object, 'metadata', 'annotations', RESOURCE_NAME)) continue;
      const { apiVersion, kind, name, uid } = owner;
      const labels = object.metadata?.labels ?? {};
      // An export of the managed resources alone still tells their XR's name, uid and claim.
      const claimRef = labels[CLAIM_NAME]
        ? { name: labels[CLAIM_NAME], namespace: labels[CLAIM_NAMESPACE] }
        : undefined;
      const xr = { apiVersion, kind, metadata: { name: String(name), uid }, spec: { claimRef } };
      if (!this.byIdentity.has(identityOf(xr))) this.byIdentity.set(identityOf(xr), xr);
      append(this.byOwner, identityOf(xr), object);
    }
    for (const xr of this.byIdentity.values()) {
      const { name, namespace } = recordAt(xr, 'spec', 'claimRef');
      if (name) this.byClaim.set(`${groupKindOf(xr)}/${String(namespace)}/${stringAt(name)}`, xr);
    }
  }

  /** A cluster-scoped object. */
  public find(object: KubeObject): KubeObject | undefined {
    return this.byIdentity.get(`${groupKindOf(object)}//${object.metadata?.name}`);
  }

  /** For a claim or an XR of the XR kind `kind`. */
  public running(object: KubeObject, kind: string): Running | undefined {
    const { name, namespace } = object.metadata ?? {};
    const xr = groupKindOf(object) === kind ? this.find(object) : this.byClaim.get(`${kind}/${namespace}/${name}`);
    return xr && { xr, composed: this.byOwner.get(identityOf(xr)) ?? [] };
  }
}
