import { identityOf, type KubeObject } from '../../../src/base/manifest/object';
import { isTrue, type Live } from '../support/api';
import { revisionOf } from './store';

/** Each moment is a revision of the rig's one etcd, so moments compare across kinds and no clock is involved. */
export interface History {
  readonly uid: string;
  /** By this process's clock, in milliseconds. */
  readonly seenAt: number;
  seen: number;
  healthy?: number;
  deleted?: number;
}

const HEALTHY_WHEN: Record<string, string[]> = {
  Deployment: ['Available'],
  Provider: ['Installed', 'Healthy'],
  Function: ['Installed', 'Healthy'],
  Configuration: ['Installed', 'Healthy'],
  ManagedResourceActivationPolicy: ['Healthy'],
  CompositeResourceDefinition: ['Established'],
};

/** Crossplane's own idea of health, independent of the health checks that we generate. */
export function isHealthy(object: Live | undefined) {
  return !!object && (HEALTHY_WHEN[object.kind] ?? ['Synced', 'Ready']).every((type) => isTrue(object, type));
}

/** When each object was first seen, first healthy and deleted. An object that is made again starts anew. */
export class Timeline {
  private readonly histories = new Map<string, History>();

  of(object: KubeObject): Readonly<History> | undefined {
    return this.histories.get(identityOf(object));
  }

  /** The identities of the objects that were deleted. */
  deleted() {
    return [...this.histories].filter(([, history]) => history.deleted).map(([identity]) => identity);
  }

  record(object: Live, deleted: boolean) {
    const revision = revisionOf(object);
    let history = this.histories.get(identityOf(object));
    if (!history || (history.uid !== object.metadata.uid && revision > history.seen)) {
      history = { uid: object.metadata.uid, seenAt: Date.now(), seen: revision };
      this.histories.set(identityOf(object), history);
    }
    if (history.uid !== object.metadata.uid) return;
    history.seen = Math.min(history.seen, revision);
    if (isHealthy(object)) history.healthy = Math.min(history.healthy ?? revision, revision);
    if (deleted) history.deleted = revision;
  }
}
