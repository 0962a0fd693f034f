import { describeRef, identityOf, refOf } from '../../../base/manifest/object';
import type { ExternalResource } from '../../check/rules/identity/external-resources';
import { append } from '../../gitops/collections';
import type { Clouds } from '../cloud';
import { objectOf, rootOf, type Subject } from '../subject';
import type { ClusterFlag, Flag } from '../types';
import type { Contested } from '../versions/batches';
import { Handovers } from './handovers';

interface Owner extends Contested {
  readonly cluster?: string;
  readonly identity: string;
  readonly label: string;
  readonly wasOwner: boolean;
  readonly isOwner: boolean;
  readonly isDestroyed: boolean;
  /** Those of the change that shows it, if one does. */
  readonly flags?: Flag[];
}

function labelOf(subject: Subject): string {
  const root = describeRef(refOf(objectOf(rootOf(subject))));
  return subject.owner ? `"${subject.owner.resource}" of ${root}` : root;
}

/** Who manages each thing in the cloud, across all clusters. It keeps no unchanged object, so a fleet fits in memory. */
export class Owners {
  private readonly byResource = new Map<string, Owner[]>();
  private readonly handovers = new Handovers();
  private sites = 0;

  public add(
    cluster: string | undefined,
    subjects: readonly Subject[],
    clouds: Clouds,
    shown: ReadonlyMap<Subject, { flags: Flag[]; action: string }>,
  ): void {
    const site = this.sites++;
    // Files that no Application deploys may be alternatives for one another.
    const keyOf = ({ isGlobal, key }: ExternalResource): string =>
      `${isGlobal && cluster !== undefined ? '' : site} ${key}`;
    for (const subject of subjects) {
      const from = subject.before && clouds.before.externalOf(subject.before);
      const to = subject.after && clouds.after.externalOf(subject.after);
      const change = shown.get(subject.renamedFrom ?? subject);
      this.handovers.add(subject, clouds, keyOf, change?.flags);
      for (const external of from?.key === to?.key ? [to] : [from, to]) {
        if (!external) continue;
        const [wasOwner, isOwner] = [from?.key === external.key, to?.key === external.key];
        append(this.byResource, keyOf(external), {
          ...{ cluster, wasOwner, isOwner, name: external.name, flags: change?.flags },
          identity: `${site} ${identityOf(objectOf(subject))}`,
          kind: objectOf(subject).kind,
          label: labelOf(subject),
          isDestroyed: !subject.after && change?.action === 'destroy',
        });
      }
    }
  }

  public contested(): Contested[] {
    return [...this.byResource.values()].flat().filter(({ wasOwner, isDestroyed }) => !wasOwner || isDestroyed);
  }

  /** Flags each change that shares a resource, and returns the flags that no change can carry. */
  public flag(): ClusterFlag[] {
    this.handovers.flag();
    const rest: ClusterFlag[] = [];
    for (const owners of this.byResource.values()) {
      const staying = owners.filter(({ isOwner }) => isOwner);
      for (const owner of owners.filter(({ wasOwner, isDestroyed }) => !wasOwner || isDestroyed)) {
        const other = staying.find(({ identity }) => identity !== owner.identity);
        if (!other) continue;
        const rival = other.label + (other.cluster === owner.cluster ? '' : ` on ${other.cluster}`);
        const message = owner.isDestroyed
          ? `${rival} manages the same cloud resource, and loses it too.`
          : `${owner.label} and ${rival} now manage one cloud resource. Each overwrites the other, and deleting either can delete it.`;
        if (owner.flags) owner.flags.push({ code: 'shared-resource', message });
        else rest.push({ code: 'shared-resource', cluster: owner.cluster, message });
      }
    }
    return rest;
  }
}
