import { installCrds } from '../support/crds';
import type { Live, Target } from '../support/api';
import { NAMESPACE, type Context } from './context';

// Controllers write as the ServiceAccounts that Crossplane uses, so admission policies and RBAC judge them as they would
// the real ones.

const RBAC = 'rbac.authorization.k8s.io';
const AGGREGATE = { 'rbac.crossplane.io/aggregate-to-crossplane': 'true' };
const PROVIDERS = 'stand-in:providers';

function asServiceAccount(context: Context, name: string, ...more: string[]): Context {
  const groups = ['system:serviceaccounts', `system:serviceaccounts:${NAMESPACE}`, ...more];
  return { ...context, api: context.api.as({ name: `system:serviceaccount:${NAMESPACE}:${name}`, groups }) };
}

export function asCore(context: Context) {
  return asServiceAccount(context, 'crossplane');
}

export function asProvider(context: Context, serviceAccount: string) {
  return asServiceAccount(context, serviceAccount, PROVIDERS);
}

function grant({ api }: Context, name: string, resources: Record<string, string[]>, labels: object) {
  const rules = Object.entries(resources).map(([group, names]) => ({
    apiGroups: [group],
    resources: names,
    verbs: ['*'],
  }));
  return api.apply({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name, labels }, rules });
}

/** A role that gathers every role with these labels, and its binding. */
async function bindAggregate({ api }: Context, name: string, matchLabels: object, subject: object) {
  const base = { apiVersion: `${RBAC}/v1`, metadata: { name } };
  await api.apply({ ...base, kind: 'ClusterRole', aggregationRule: { clusterRoleSelectors: [{ matchLabels }] } });
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name };
  await api.apply({ ...base, kind: 'ClusterRoleBinding', roleRef, subjects: [subject] });
}

const FOR_PROVIDERS = { 'stand-in/aggregate-to-providers': 'true' };

/** Core may compose a few built-in kinds. Any other needs a role of the platform's. */
export async function grantBasics(context: Context) {
  const builtIn = { '': ['secrets', 'configmaps', 'serviceaccounts', 'services'], apps: ['deployments'] };
  await grant(context, 'stand-in:core', builtIn, AGGREGATE);
  await grant(context, 'stand-in:secrets', { '': ['secrets'] }, FOR_PROVIDERS);
  const core = { kind: 'ServiceAccount', name: 'crossplane', namespace: NAMESPACE };
  await bindAggregate(context, 'crossplane', AGGREGATE, core);
  await bindAggregate(context, PROVIDERS, FOR_PROVIDERS, { apiGroup: RBAC, kind: 'Group', name: PROVIDERS });
}

/** Installs CRDs and, as Crossplane's RBAC manager does, lets the controllers use them. */
export async function serve(context: Context, sources: readonly (string | Target)[]): Promise<Live[]> {
  const crds = await installCrds(context.api, sources);
  for (const group of new Set<string>(crds.map((crd) => crd.spec.group))) {
    await grant(context, `stand-in:${group}`, { [group]: ['*'] }, { ...AGGREGATE, ...FOR_PROVIDERS });
  }
  return crds;
}
