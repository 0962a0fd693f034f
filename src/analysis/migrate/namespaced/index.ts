import { CROSSPLANE_NAMESPACE } from '../../../base/crossplane/releases';
import { identityOf, type KubeObject } from '../../../base/manifest/object';
import { groupBy } from '../../gitops/collections';
import type { SchemaRegistry } from '../../schema/registry';
import { kustomizationsByFile } from '../files/kustomizations';
import { Revision } from '../files/revision';
import type { Tree } from '../files/tree';
import type { Report } from '../report';
import type { MigrateOptions, Proposal } from '../types';
import { groupMapper } from './api';
import { handOverApis } from './composites';
import type { Context } from './context';
import { Exported } from './exported';
import { type Phase, PHASES, Stage } from './phases';
import { handOverResources } from './resources';
import { handOverConfigs, handOverRoles, upgradeProviders } from './surroundings';

const TEXTS: Readonly<Record<Phase, Pick<Proposal, 'does' | 'waitFor'>>> = {
  keep: {
    does: 'Makes the old managed resources let go: they only observe, and deleting them deletes nothing in the cloud.',
    waitFor:
      'Each of them has deletionPolicy: Orphan and managementPolicies: [Observe] in the cluster. The last step relies on it.',
  },
  adopt: {
    does: 'Adds the namespaced objects, which find each cloud resource by its external name and only observe it.',
    waitFor:
      'Each new managed resource is Synced and Ready, and its status.atProvider agrees with its spec.forProvider.',
  },
  'take-control': {
    does: 'Gives the new managed resources the rights that the old ones had.',
    waitFor: 'Each new managed resource is still Synced and Ready.',
  },
  'remove-old': {
    does: 'Removes the old claims and managed resources. The old XRDs, Compositions and ProviderConfigs stay.',
    waitFor: 'The old objects are pruned. Remove an old XRD only when "kubectl get composite" shows no XR of its kind.',
  },
};

/** Empty if the packages are new enough. */
export function upgrade(tree: Tree): Proposal[] {
  const upgrading = upgradeProviders(tree);
  const step: Proposal = {
    name: 'upgrade-providers',
    on: 'v2',
    does: "Moves the packages to releases that have the namespaced kinds. Read the providers' release notes first.",
    waitFor: 'Each Provider is Healthy at v2, the family too, and each managed resource is still Synced.',
    edits: upgrading.edits,
    tree: upgrading.result(),
  };
  return step.edits.length > 0 ? [step] : [];
}

/** The second stage: a hand-over from cluster-scoped objects to namespaced ones. */
export function handOver(
  tree: Tree,
  given: { schemas: SchemaRegistry; exported: readonly KubeObject[]; report: Report },
  options: MigrateOptions,
): Proposal[] {
  const objects = tree.manifests.map(({ object }) => object);
  const byIdentity = groupBy(tree.manifests, ({ object }) => identityOf(object));
  const context: Context = {
    tree,
    schemas: given.schemas.with(objects),
    exported: new Exported([...objects.filter(({ metadata }) => metadata?.uid), ...given.exported]),
    report: given.report,
    namespace: options.namespace ?? CROSSPLANE_NAMESPACE,
    groupFor: groupMapper(options.group ?? []),
    find: (object) => byIdentity.get(identityOf(object))?.[0],
    kustomizations: kustomizationsByFile(tree),
    isRepeated: (identity) => (byIdentity.get(identity)?.length ?? 0) > 1,
  };
  const apis = handOverApis(context);
  const xrds = [...apis.keys()].map(({ object }) => object);
  const all = [
    ...apis.values(),
    ...handOverResources(context),
    ...handOverConfigs(context),
    ...handOverRoles(xrds, context),
  ];

  const steps: Proposal[] = [];
  for (const phase of PHASES) {
    const revision = new Revision(tree);
    for (const each of all) each(new Stage(revision, phase));
    steps.push({
      name: phase,
      on: 'v2',
      ...TEXTS[phase],
      edits: revision.edits.filter(({ what }) => what),
      tree: revision.result(),
    });
  }
  return steps.filter(({ edits }) => edits.length > 0);
}
