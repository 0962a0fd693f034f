import type { KubeObject } from '../../../base/manifest/object';
import type { ExternalResource } from '../../check/rules/identity/external-resources';
import type { Clouds } from '../cloud';
import type { Subject } from '../subject';
import type { Flag } from '../types';
import { lifecycleFlags } from './lifecycle';

/** Cloud resources that one object gives up and another takes, as from a legacy kind or from another cluster. */
export class Handovers {
  private readonly givers = new Map<string, KubeObject>();
  private readonly takers: { key: string; object: KubeObject; flags: Flag[] }[] = [];

  /** `flags` are those of the change that shows the subject. */
  public add(
    { before, after, isLeftover }: Subject,
    clouds: Clouds,
    keyOf: (external: ExternalResource) => string,
    flags?: Flag[],
  ): void {
    if (before === after && !isLeftover) return;
    const from = before && clouds.before.targetOf(before);
    const to = after && !isLeftover ? clouds.after.targetOf(after) : undefined;
    if (from?.key === to?.key) return;
    if (before && from) this.givers.set(keyOf(from), before);
    if (after && to && flags) this.takers.push({ key: keyOf(to), object: after, flags });
  }

  /** Flags each taker that may do more to the cloud resource than the giver could. */
  public flag(): void {
    for (const { key, object, flags } of this.takers) {
      const giver = this.givers.get(key);
      const found = giver ? [...lifecycleFlags(giver, object)] : [];
      flags.push(...found.filter(({ code }) => !flags.some((flag) => flag.code === code)));
    }
  }
}
