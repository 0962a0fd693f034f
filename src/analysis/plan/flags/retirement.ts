import { isRetiring, tenantOf } from '../../../base/crossplane/organisation';
import { groupKindOf, type KubeObject, stringAt } from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { isXrd } from '../../schema/definition';
import { holderFinder } from '../residents';
import { objectOf, type Subject } from '../subject';

/** A tenant or an API, in the words of its advice. */
interface Retiree {
  readonly what: string;
  readonly mark: string;
  readonly option: string;
  readonly harm: string;
}

function tenantIn(object: KubeObject): Retiree | undefined {
  const name = groupKindOf(object) === 'Namespace' ? tenantOf(object) : undefined;
  if (name === undefined) return undefined;
  return {
    what: `The tenant ${name}`,
    mark: '`retiring: true` in its props',
    option: `--tenant ${name}`,
    harm: 'Its Application or Component loses its folder and fails, while its cloud resources live on.',
  };
}

function apiIn(object: KubeObject): Retiree | undefined {
  const kind = isXrd(object) ? stringAt(object, 'spec', 'names', 'kind') : undefined;
  if (kind === undefined) return undefined;
  return {
    what: `The API ${kind}`,
    mark: '`cluster.offer(api, { retiring: true })`',
    option: `--api ${kind}`,
    harm: 'Its cloud resources live on, and the controller loses the permissions to delete them.',
  };
}

const isOurs = (subject: Subject): boolean =>
  stringAt(subject.after, 'metadata', 'labels', 'app.kubernetes.io/managed-by') === 'crosswave' && !subject.isLeftover;

/** Tenants and APIs that leave the code too soon. Other people's manifests, and a whole cluster, go another way. */
export function flagRetirements(subjects: readonly Subject[]): void {
  if (!subjects.some(isOurs)) return;
  const claims = subjects.filter(({ before, composed, owner }) => before && composed && !owner).map(objectOf);
  for (const subject of subjects) {
    const { before, after, isLeftover, owner, flags } = subject;
    const retiree = before && (!after || isLeftover) && !owner && (tenantIn(before) ?? apiIn(before));
    if (!before || !retiree) continue;
    const { what, mark, option, harm } = retiree;
    const remove = `take its claims out of Git and delete them with \`crosswave teardown ${option}\``;
    const remaining = claims.filter(holderFinder([subject])).length;
    if (isRetiring(before) && remaining === 0) continue;
    const message = isRetiring(before)
      ? `${what} is retiring, but still has ${count(remaining, 'claim')}. Keep it in the code, ${remove}, and drop it in a later change.`
      : `${what} leaves the code without retiring. ${harm} Keep it and write ${mark}, then ${remove}, and drop it in a later change.`;
    flags.push({ code: 'not-retired', message });
  }
}
