import { InputError } from '../../../base/errors';
import { groupKindOf, groupOf, type KubeObject, type ObjectRef, refOf } from '../../../base/manifest/object';
import { LiveCluster } from '../cluster';
import type { ServedKind } from '../discovery';
import { controllerOf, lastWarnings } from '../faults/circumstances';
import { findingOf } from '../faults/fault';
import { faultOf } from '../faults/resources';
import { mapInTurns } from '../in-turns';
import { composedBy, holds, keyOf } from '../state';
import { roleOf, Survey } from '../survey';
import { Chain } from './chain';
import { Gaps } from './gaps';
import { resourceStatus } from './rows';
import { namespaceOf } from './scope';
import type { StatusNode, StatusOptions, StatusTree } from './types';

/** Takes a kind, its plural or a short name, with or without the group. */
function kindNamed(cluster: LiveCluster, given: string): ServedKind {
  const [, word = '', group] = /^([^.]*)(?:\.(.*))?$/.exec(given.toLowerCase()) ?? [];
  const ours = [...cluster.kinds.values()].filter((kind) => ['composite', 'managed'].includes(roleOf(kind) ?? ''));
  const [kind, ...more] = ours.filter(
    (each) =>
      [each.kind.toLowerCase(), each.plural, ...each.shortNames].includes(word) &&
      groupOf(each).startsWith(group ?? ''),
  );
  if (kind && more.length === 0) return kind;
  if (kind) throw new InputError(`"${given}" could be ${[kind, ...more].map(groupKindOf).join(' or ')}. Name one.`);
  const offered = ours.filter((each) => roleOf(each) === 'composite').map((each) => each.kind);
  throw new InputError(
    `The cluster "${cluster.client.context}" has no claim or managed kind "${given}". It offers: ${offered.join(', ') || 'none'}.`,
  );
}

async function find(cluster: LiveCluster, target: string, namespace: string | undefined): Promise<KubeObject> {
  const [, given, name] = /^([^/]+)\/([\w.-]+)$/.exec(target) ?? [];
  if (!given || !name) throw new InputError(`"${target}" is not KIND/NAME. Write it like iamrole/smoke.`);
  const kind = kindNamed(cluster, given);
  const found = await cluster.list(kind, { namespace, query: { fieldSelector: `metadata.name=${name}` } });
  if (found[0] && found.length === 1) return found[0];
  const where = found.map(({ metadata }) => metadata?.namespace).join(', ');
  if (found.length > 1) throw new InputError(`${kind.kind} ${name} is in the namespaces ${where}. Choose one with -n.`);
  const scope = namespace && kind.namespaced ? `the namespace ${namespace}` : 'this cluster';
  throw new InputError(`There is no ${kind.kind} ${name} in ${scope}. \`crosswave status -A\` lists what there is.`);
}

/**
 * A claim, or a managed resource, with all that it composes. `target` is `KIND/NAME`. It only reads, and no Secret.
 *
 * @throws InputError if the cluster cannot be reached, or has no such object.
 */
export async function statusTree(target: string, options: StatusOptions = {}): Promise<StatusTree> {
  const cluster = await LiveCluster.connect(options);
  const top = await find(cluster, target, namespaceOf(cluster, options));
  const survey = await Survey.ofProviders(cluster);
  const gaps = new Gaps();
  const subjects = new Map<string, KubeObject>();

  const nodeOf = async (object: KubeObject): Promise<StatusNode> => {
    const isNew = !subjects.has(keyOf(refOf(object)));
    if (survey.roleOf(object)) subjects.set(keyOf(refOf(object)), object);
    const refs = isNew && survey.roleOf(object) === 'composite' ? composedBy(object) : [];
    const children = await mapInTurns(refs, (ref) => childAt(cluster.locate(ref)));
    return { ...resourceStatus(object, survey), presence: 'present', children };
  };
  const childAt = async (ref: ObjectRef): Promise<StatusNode> => {
    const object = await gaps.read(groupKindOf(ref), cluster.get(ref), null);
    return object ? nodeOf(object) : { object: ref, presence: object === null ? 'not-seen' : 'missing', children: [] };
  };
  const tree = await nodeOf(top);

  const troubled = [...subjects.values()].filter((object) => !holds(object, 'Synced'));
  const warnings = await gaps.read('Events', lastWarnings(cluster, troubled, top.metadata?.namespace), undefined);
  const controller = controllerOf((await Chain.find(cluster, options, new Gaps()))?.declared);
  const findings = [...subjects.values()].flatMap((object) => {
    const fault = faultOf(object, { survey, now: Date.now(), warnings, controller });
    return fault ? findingOf(refOf(object), fault) : [];
  });
  return { context: cluster.client.context, tree, findings, notSeen: gaps.all };
}
