import { type KubeObject, listAt, stringAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import type { Placement } from '../../../gitops';
import { groupBy } from '../../../gitops/collections';
import { renderingsIn } from '../../renderings';
import { managedResourcesOf } from '../../resources';
import { type ClusterRule, isComposed, type Violation } from '../../rule';
import { type ClusterView, COMPOSITION } from '../../view';
import { configOf } from '../identity/configs';
import { absence, describe, lateness, placementsOf } from './need';
import { PROVIDER } from './suppliers';

const FUNCTION = 'Function.pkg.crossplane.io';
const RUNTIME_CONFIG = 'DeploymentRuntimeConfig.pkg.crossplane.io';

/** Reports each of `needed` that comes later than `user`. */
function* lateAmong(
  cluster: ClusterView,
  user: Placement | undefined,
  needed: Iterable<Manifest | undefined>,
  blocks?: boolean,
): Iterable<Violation> {
  if (!user) return;
  blocks ??= cluster.deployment.hasHealthCheck(user.manifest.object) === true;
  for (const manifest of new Set(needed)) {
    if (manifest)
      yield* lateness({
        user,
        what: `the ${describe(manifest)}`,
        suppliers: placementsOf(cluster, [manifest]),
        blocks,
      });
  }
}

function functionsOf(composition: KubeObject): (string | undefined)[] {
  return listAt(composition, 'spec', 'pipeline').map((step) => stringAt(step, 'functionRef', 'name'));
}

export const functionMissing: ClusterRule = {
  id: 'order/function-missing',
  severity: 'error',
  why: 'Crossplane accepts a Composition that calls a missing function, then fails to reconcile each XR that uses it.',
  fix: 'Add the Function to this cluster, or correct functionRef.name.',
  *check(cluster) {
    const installed = cluster.all(FUNCTION).map(({ object }) => object.metadata?.name);
    const others = installed.length > 0 ? ` There are: ${installed.slice(0, 10).join(', ')}.` : '';
    for (const composition of cluster.all(COMPOSITION)) {
      for (const [index, name] of functionsOf(composition.object).entries()) {
        if (name === undefined || cluster.find(FUNCTION, name) || installed.includes(name)) continue;
        yield* absence(cluster, installed.length > 0, {
          object: composition,
          field: ['spec', 'pipeline', index, 'functionRef', 'name'],
          message: `No Function here is named "${name}".${others}`,
        });
      }
    }
  },
};

export const compositionTooLate: ClusterRule = {
  id: 'order/composition-too-late',
  severity: 'error',
  why: 'A claim is not ready until its Composition and functions are there. A wave that waits for it keeps them from coming.',
  fix: 'Give the claim, or its Application, a later sync-wave than the Composition and its Functions.',
  *check(cluster) {
    for (const { claim, composition } of renderingsIn(cluster).all) {
      if (!claim) continue;
      const functions = functionsOf(composition.object).map((name) => cluster.get(FUNCTION, name ?? ''));
      yield* lateAmong(cluster, cluster.deployment.placementOf(claim), [composition, ...functions]);
    }
  },
};

/** Crossplane makes the one named "default" itself. */
function runtimeConfigUses(cluster: ClusterView): { user: Manifest; name: string }[] {
  return [...cluster.all(PROVIDER), ...cluster.all(FUNCTION)]
    .map((user) => ({ user, name: stringAt(user.object, 'spec', 'runtimeConfigRef', 'name') ?? 'default' }))
    .filter(({ name }) => name !== 'default');
}

export const runtimeConfigMissing: ClusterRule = {
  id: 'order/runtime-config-missing',
  severity: 'error',
  why: 'Crossplane starts no pod for a package whose DeploymentRuntimeConfig does not exist.',
  fix: 'Add the DeploymentRuntimeConfig to this cluster, or correct runtimeConfigRef.name.',
  *check(cluster) {
    for (const { user, name } of runtimeConfigUses(cluster)) {
      if (cluster.find(RUNTIME_CONFIG, name)) continue;
      yield* absence(cluster, cluster.all(RUNTIME_CONFIG).length > 0, {
        object: user,
        field: ['spec', 'runtimeConfigRef', 'name'],
        message: `No DeploymentRuntimeConfig here is named "${name}".`,
      });
    }
  },
};

export const configTooLate: ClusterRule = {
  id: 'order/config-too-late',
  severity: 'error',
  why: 'A managed resource is unhealthy until its provider config exists, and a package until its runtime config does.',
  fix: 'Give the config the same sync-wave as what uses it, or an earlier one.',
  *check(cluster) {
    const { deployment } = cluster;
    const byUser = groupBy(cluster.memo(managedResourcesOf), (one) => (isComposed(one) ? one.composedBy.claim : one));
    for (const [user, resources] of byUser) {
      const configs = resources.map(({ object }) => configOf(object, cluster));
      // Argo CD has health checks of its own for managed resources and packages, and none for claims.
      const blocks = user === resources[0] || undefined;
      yield* lateAmong(cluster, user && deployment.placementOf(user), configs, blocks);
    }
    for (const { user, name } of runtimeConfigUses(cluster)) {
      yield* lateAmong(cluster, deployment.placementOf(user), [cluster.get(RUNTIME_CONFIG, name)], true);
    }
  },
};

export const projectTooLate: ClusterRule = {
  id: 'order/project-too-late',
  severity: 'error',
  why: 'An Application does not sync until its AppProject exists. A wave that waits for it keeps the project from coming.',
  fix: 'Give the AppProject an earlier sync-wave than its Applications.',
  *check(cluster) {
    for (const { children } of cluster.deployment.units) {
      for (const { placement, project, gated } of children) {
        if (project?.object.metadata?.name !== 'default')
          yield* lateAmong(cluster, placement, [project], gated === true);
      }
    }
  },
};
