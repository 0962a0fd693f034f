import { hasErrors } from '../../../base/manifest/finding';
import { groupKindOf, identityOf, type KubeObject, type ObjectRef, refOf } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import { LiveCluster } from '../cluster';
import { controllerOf, lastWarnings } from '../faults/circumstances';
import { findingOf } from '../faults/fault';
import { absenceFaults, healthKeyFaults, platformFaults } from '../faults/platform';
import { faultOf } from '../faults/resources';
import { originsOf } from '../origins';
import { holds, isWorking, keyOf, lifecycleOf } from '../state';
import { Survey } from '../survey';
import { objectsOf } from '../units';
import { Chain } from './chain';
import { Gaps } from './gaps';
import { packageStatus, resourceStatus } from './rows';
import { namespaceOf } from './scope';
import type { ResourceStatus, StatusOptions, StatusResult } from './types';

export { statusTree } from './tree';
export type * from './types';

/** They are read by name, since they lie outside a tenant's namespace. */
async function readProbes(chain: Chain, survey: Survey, gaps: Gaps): Promise<KubeObject[]> {
  const refs = chain.besideConfigs().filter((ref) => survey.roleOf(ref) === 'managed');
  const found = await Promise.all(refs.map((ref) => gaps.read(groupKindOf(ref), survey.cluster.get(ref), undefined)));
  return found.filter((object) => object !== undefined).filter((object) => lifecycleOf(object) === 'observe');
}

function sorted(refs: Iterable<ObjectRef>): ObjectRef[] {
  const byKey = new Map(Array.from(refs, (ref) => [keyOf(ref), ref]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, ref]) => ref);
}

function strays(chain: Chain, survey: Survey, namespace?: string): Pick<StatusResult, 'undeclared' | 'leftovers'> {
  const originOf = originsOf(survey.cluster, chain.rootName, chain.units, chain.declared);
  const from = (origin: string): ObjectRef[] => survey.objects.filter((each) => originOf(each) === origin).map(refOf);
  const toPrune = [chain.root, ...chain.units]
    .flatMap(objectsOf)
    .filter(({ leftover, ref }) => leftover && (!namespace || !ref.namespace || ref.namespace === namespace));
  return {
    undeclared: sorted(from('undeclared')),
    leftovers: sorted([...toPrune.map(({ ref }) => ref), ...from('leftover')]),
  };
}

function rowsOf(objects: readonly KubeObject[], survey: Survey): ResourceStatus[] {
  return objects
    .map((object) => ({ object, order: `${object.metadata?.namespace ?? ''} ${identityOf(object)}` }))
    .sort((a, b) => compareText(a.order, b.order))
    .map(({ object }) => resourceStatus(object, survey));
}

/**
 * The install chain, every claim and managed resource, and what is wrong. It only reads.
 *
 * @throws InputError if the cluster cannot be reached.
 */
export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  const cluster = await LiveCluster.connect(options);
  const namespace = namespaceOf(cluster, options);
  const gaps = new Gaps();
  const chain = await Chain.find(cluster, options, gaps);
  const survey = await Survey.of(cluster, namespace);
  gaps.add(...survey.notSeen);

  const probes = chain ? await readProbes(chain, survey, gaps) : [];
  const subjects = [
    ...probes.filter((probe) => !survey.find(refOf(probe))),
    ...survey.all('config', 'composite', 'managed'),
  ];
  const troubled = subjects.filter((object) => survey.roleOf(object) !== 'config' && !holds(object, 'Synced'));
  const warnings = await gaps.read('Events', lastWarnings(cluster, troubled, namespace), undefined);
  const known = { survey, now: Date.now(), warnings, controller: controllerOf(chain?.declared) };

  const settings = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    namespace: chain?.root.metadata?.namespace,
    name: 'argocd-cm',
  };
  const isArgoCd = chain?.root.kind === 'Application';
  const configMap = isArgoCd && (await gaps.read('argocd-cm', (cluster.hub ?? cluster).get(settings), undefined));
  const findings = [
    ...(chain ? chain.pauses() : absenceFaults(survey)),
    ...(configMap ? healthKeyFaults(configMap, chain.declared) : []),
    ...platformFaults(survey),
    ...subjects.flatMap((object) => {
      const fault = faultOf(object, known);
      return fault ? findingOf(refOf(object), fault) : [];
    }),
  ];
  const blocker = chain?.blocker(findings, survey);
  if (blocker && !findings.includes(blocker)) findings.unshift(blocker);
  const packages = survey.all('provider', 'function').map(packageStatus);

  return {
    context: cluster.client.context,
    cluster: chain?.cluster,
    namespace,
    // Without the health keys Argo CD calls anything Healthy, so its word is not enough.
    ready: chain && !blocker && probes.every(isWorking) && packages.every(({ healthy }) => healthy),
    blocker,
    charts: chain?.charts ?? [],
    packages,
    probes: rowsOf(probes, survey),
    claims: rowsOf(survey.all('composite'), survey),
    resources: rowsOf(survey.all('managed'), survey),
    ...(chain ? strays(chain, survey, namespace) : { undeclared: [], leftovers: [] }),
    findings,
    notSeen: gaps.all,
  };
}

export function isAllWell({ ready, findings }: Pick<StatusResult, 'ready' | 'findings'>): boolean {
  return ready !== false && !hasErrors(findings);
}
