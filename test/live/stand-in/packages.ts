import { isTrue, type Live } from '../support/api';
import { storedKind } from '../support/crds';
import { matchesGlob } from '../support/shared';
import { serve } from './access';
import { condition, KINDS, setStatus, type Context } from './context';
import { reconcileManaged, reconcileProviderConfig } from './managed';
import { crdsOf, familyOf, packageName, runtimeOf } from './providers';

const isConfigCrd = (name: string) => /^\w*(providerconfig|storeconfig)/.test(name);

async function install(context: Context, names: readonly string[]) {
  const missing = names.filter((name) => !context.crds.has(name));
  for (const crd of await serve(context, missing)) {
    const { name } = crd.metadata;
    const kind = storedKind(crd);
    if (!isConfigCrd(name)) await context.control(kind, (shared, object) => reconcileManaged(shared, object, crd));
    else if (!kind.kind.endsWith('ProviderConfig')) await context.store.watch(kind);
    else await context.control(kind, (shared, object) => reconcileProviderConfig(shared, object, crd));
    context.crds.set(name, crd);
  }
}

function report(context: Context, pkg: Live, problem?: string) {
  problem ??= runtimeOf(context, pkg).problem;
  if (context.faults.unhealthyPackage?.(pkg)) problem ??= 'Deployment does not have minimum availability.';
  return setStatus(context, pkg, [
    condition('Installed', true, 'ActivePackageRevision'),
    condition('Healthy', !problem, problem ? 'UnhealthyPackageRevision' : 'HealthyPackageRevision', problem),
  ]);
}

export function reconcileFunction(context: Context, pkg: Live) {
  return report(context, pkg);
}

/** A family that nobody declared is installed at its newest tag, whatever the service's version. */
async function missingFamily({ api, store }: Context, provider: Live) {
  const name = familyOf(provider);
  if (!name || provider.spec.skipDependencyResolution) return undefined;
  const family = store.all(KINDS.provider).find((other) => packageName(other) === name);
  if (!family) {
    const spec = { package: `xpkg.crossplane.io/crossplane-contrib/${name}:v999.0.0` };
    store.put(await api.create({ ...KINDS.provider, metadata: { name: `crossplane-contrib-${name}` }, spec }));
  }
  return isTrue(family, 'Installed') ? undefined : `missing dependencies: ${name}`;
}

export async function reconcileProvider(context: Context, provider: Live) {
  const twins = context.store.all(KINDS.provider).filter((other) => packageName(other) === packageName(provider));
  if (twins.length > 1) return report(context, provider, `node ${packageName(provider)} already exists`);
  const problem = await missingFamily(context, provider);
  // provider-dummy predates activation, so all its kinds are served at once.
  const needsNoPolicy = (name: string) => isConfigCrd(name) || packageName(provider) === 'provider-dummy';
  if (!problem) await install(context, crdsOf(provider).filter(needsNoPolicy));
  return report(context, provider, problem);
}

/** Healthy even when nothing matches. Activation is never undone. */
export async function reconcileActivationPolicy(context: Context, policy: Live) {
  const activated = context.store
    .all(KINDS.provider)
    .filter((provider) => isTrue(provider, 'Installed'))
    .flatMap(crdsOf)
    .filter((name) => !isConfigCrd(name) && policy.spec.activate.some((glob: string) => matchesGlob(glob, name)));
  await install(context, activated);
  await setStatus(context, policy, [condition('Healthy', true, 'Healthy')], { activated });
}
