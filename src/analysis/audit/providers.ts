import { listAt, stringAt } from '../../base/manifest/object';
import { packageOf, PROVIDER } from '../check/rules/package/references';
import { groupBy } from '../gitops/collections';
import { type Inventory, nameOf, RBAC } from './inventory';
import { keyOf, subjectOf } from './subjects';
import type { AuditSubject } from './types';

/** The ServiceAccount that providers run as, and so the holder of their cloud identity. */
export interface ProviderAccount {
  readonly serviceAccount: AuditSubject;
  readonly providers: readonly string[];
  /** Such as `provider-aws-s3`. */
  readonly packages: readonly string[];
}

function boundAccounts(inventory: Inventory, role: RegExp): { serviceAccount: AuditSubject; match: string }[] {
  return inventory.objects(`ClusterRoleBinding.${RBAC}`).flatMap((binding) => {
    // Somebody else's binding of the same role says nothing of who runs as what.
    const match = role.exec(nameOf(binding))?.[1];
    const subjects = match ? listAt(binding, 'subjects').flatMap((subject) => subjectOf(subject) ?? []) : [];
    return subjects.flatMap((one) => (match && one.kind === 'ServiceAccount' ? { serviceAccount: one, match } : []));
  });
}

/** The ServiceAccount of Crossplane itself. Providers and functions run in its namespace. */
export function coreAccountOf(inventory: Inventory): AuditSubject & { readonly namespace: string } {
  const bound = boundAccounts(inventory, /^(crossplane)$/)[0]?.serviceAccount;
  const namespace = bound?.namespace ?? inventory.parts.crossplaneNamespace;
  if (!namespace) inventory.unknown.add("Crossplane's namespace is not known, and is taken to be crossplane-system.");
  return { kind: 'ServiceAccount', namespace: namespace ?? 'crossplane-system', name: bound?.name ?? 'crossplane' };
}

/** Where no runtime config names one, Crossplane names it after the revision, which is spelled `PROVIDER-*` here. */
export function providerAccountsOf(inventory: Inventory, namespace: string): ProviderAccount[] {
  const configs = groupBy(inventory.objects('DeploymentRuntimeConfig.pkg.crossplane.io'), nameOf);
  const bound = boundAccounts(inventory, /^crossplane:provider:(.+?)(?:-[0-9a-f]{12})?:system$/);
  const seen = new Set(bound.map(({ match }) => match));
  const declared = inventory.objects(PROVIDER).flatMap((provider) => {
    // A revision's name holds at most 50 characters of its provider's.
    if (seen.has(nameOf(provider).slice(0, 50))) return [];
    const config = configs.get(stringAt(provider, 'spec', 'runtimeConfigRef', 'name') ?? 'default')?.[0];
    const name =
      stringAt(config, 'spec', 'deploymentTemplate', 'spec', 'template', 'spec', 'serviceAccountName') ??
      stringAt(config, 'spec', 'serviceAccountTemplate', 'metadata', 'name') ??
      `${nameOf(provider)}-*`;
    const serviceAccount: AuditSubject = { kind: 'ServiceAccount', namespace, name };
    return { serviceAccount, match: nameOf(provider), package: packageOf(provider)?.name };
  });
  const all: { serviceAccount: AuditSubject; match: string; package?: string }[] = [...bound, ...declared];
  if (all.length === 0 && inventory.parts.extent === 'partial') {
    inventory.unknown.add('No Provider is in the input, so the names of their ServiceAccounts are not known.');
    all.push({ serviceAccount: { kind: 'ServiceAccount', namespace, name: 'provider-*' }, match: '*' });
  }
  return [...groupBy(all, ({ serviceAccount }) => keyOf(serviceAccount)).values()].flatMap((same) =>
    same.slice(0, 1).map(({ serviceAccount }) => ({
      serviceAccount,
      providers: [...new Set(same.map(({ match }) => match))].sort(),
      packages: same.flatMap((one) => one.package ?? []),
    })),
  );
}
