import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import { stringAt, valueAt } from '../../base/manifest/object';
import type { ResolvedSettings } from '../platform/settings';
import { ADMISSION_GROUP, BINDINGS, literal } from './policy';

/** The user as which Crossplane's core writes, given its chart's values. */
export function crossplaneUser({ helmValues }: ResolvedSettings): string {
  const isOwn = valueAt(helmValues, 'serviceAccount', 'create') === false;
  const name = isOwn
    ? stringAt(helmValues, 'serviceAccount', 'name') || 'default'
    : stringAt(helmValues, 'nameOverride') || 'crossplane';
  return `system:serviceaccount:${CROSSPLANE_NAMESPACE}:${name}`;
}

/** Variables for a policy that only the platform passes. The last, `mayWrite`, is the verdict. */
export function writerVariables(settings: ResolvedSettings): Record<string, string> {
  const argoCd = `system:serviceaccount:${settings.argocdNamespace}:argocd-application-controller`;
  // A hub, and component-operator, come as a cluster's admin.
  const users = [...(settings.delivery === 'argocd' ? [argoCd] : []), ...settings.platformUsers];
  // A provider's ServiceAccount may be named after its revision, so only the namespace is known.
  const groups = [`system:serviceaccounts:${CROSSPLANE_NAMESPACE}`, ...settings.platformGroups];
  // The external name and the pause are annotations, and an owner that does not exist gets an object deleted.
  const watched = ['?spec', 'metadata.?annotations', 'metadata.?labels', 'metadata.?ownerReferences'];
  return {
    isNamed: [
      `request.userInfo.username in ${literal(users)}`,
      `request.userInfo.?groups.orValue([]).exists(group, group in ${literal(groups)})`,
    ].join(' ||\n'),
    // Each cloud has its own name for a cluster's admins. This also takes in Kubernetes' garbage collector and namespace
    // controller, and an Argo CD under any name, and gives nobody more than they could take.
    couldLiftGuardrails: `authorizer.group('${ADMISSION_GROUP}').resource('${BINDINGS}').check('delete').allowed()`,
    changesOnlyFinalizers: [
      "request.operation == 'UPDATE'",
      ...watched.map((field) => `object.${field} == oldObject.${field}`),
    ].join(' &&\n'),
    mayWrite: 'variables.isNamed || variables.changesOnlyFinalizers || variables.couldLiftGuardrails',
  };
}
