import { isDeepStrictEqual } from 'node:util';
import { groupKindOf, groupOf, identityOf } from '../../../src/base/manifest/object';
import { ApiError, type Live } from '../support/api';
import { storedKind } from '../support/crds';
import { asProvider } from './access';
import { assignedName, attributesOf, connectionDetailsOf, type CloudResource } from './cloud';
import { condition, isPaused, ownerReference, setFinalizer, setStatus, type Context } from './context';
import { authenticate, type Session } from './credentials';
import { runningProvider, runtimeOf } from './providers';

const FINALIZER = 'finalizer.managedresource.crossplane.io';
const EXTERNAL_NAME = 'crossplane.io/external-name';
const CREATE_SUCCEEDED = 'crossplane.io/external-create-succeeded';

/** By initial: Create, Delete, LateInitialize, Observe, Update. The API server accepts other sets too. */
const SUPPORTED = ['CDLOU', 'CDOU', 'CLOU', 'COU', 'CDLO', 'CDO', 'CLO', 'CO', 'O', 'LO', 'OU', 'LOU', 'DO'];

function policiesOf({ spec }: Live) {
  const listed: string[] = spec.managementPolicies ?? ['*'];
  if (listed.join() === '*') return spec.deletionPolicy === 'Orphan' ? 'CLOU' : 'CDLOU';
  return listed
    .map((policy) => policy[0])
    .sort()
    .join('');
}

function configOf({ store }: Context, resource: Live) {
  const group = groupOf(resource).replace(/^.*\.(?=(aws|gcp|azure|dummy)\.)/, '');
  const { kind = 'ProviderConfig', name } = resource.spec.providerConfigRef;
  const namespace = kind === 'ProviderConfig' ? resource.metadata.namespace : undefined;
  return store.get({ apiVersion: `${group}/v1beta1`, kind, name, namespace });
}

export async function reconcileManaged(shared: Context, resource: Live, crd: Live) {
  const provider = runningProvider(shared, crd.metadata.name);
  const serviceAccount = provider && runtimeOf(shared, provider).serviceAccount;
  if (!serviceAccount) return;
  const context = asProvider(shared, serviceAccount.name);
  const policies = policiesOf(resource);
  if (isPaused(resource) || !policies) {
    return setStatus(context, resource, [condition('Synced', false, 'ReconcilePaused')]);
  }
  try {
    if (!SUPPORTED.includes(policies))
      throw new Error('spec.managementPolicies is set to a value that is not supported');
    // An orphaned resource is let go without a word to the cloud.
    if (resource.metadata.deletionTimestamp && (!policies.includes('D') || context.faults.leaks?.(resource))) {
      return await setFinalizer(context, resource, FINALIZER, false);
    }
    const config = configOf(context, resource);
    if (!config) throw new Error(`cannot get referenced provider config "${resource.spec.providerConfigRef.name}"`);
    return await converge(context, resource, crd, authenticate(context, config, provider));
  } catch (error) {
    if (error instanceof ApiError) throw error;
    // Ready stays as it was, as it does when a real provider loses its credentials.
    const latest = context.store.get(resource) ?? resource;
    return setStatus(context, latest, [condition('Synced', false, 'ReconcileError', (error as Error).message)]);
  }
}

async function annotate({ api, store }: Context, resource: Live, annotations: Record<string, string>) {
  return store.put(await api.patch(resource, { metadata: { annotations } }, { fieldManager: 'provider' }));
}

async function converge(context: Context, resource: Live, crd: Live, session: Session) {
  const { cloud } = context;
  const policies = policiesOf(resource);
  const { name, uid, annotations, deletionTimestamp } = resource.metadata;
  const fields = resource.spec.forProvider;
  const account = fields.project ?? session.account;
  const type = groupKindOf(resource).replace(/(\.m)?\.upbound\.io$/, '');
  const externalName = annotations?.[EXTERNAL_NAME] ?? assignedName(account, type, fields, uid) ?? name;
  const parent = /^(?:Role|User)Policy\./.test(type) ? (fields.role ?? fields.user) : undefined;
  const address = { account, type, externalName, ...(parent && { parent }) };
  const desired = { ...address, fields };

  let actual = await cloud.observe(address);
  if (deletionTimestamp) {
    return actual ? cloud.delete(address) : setFinalizer(context, resource, FINALIZER, false);
  }
  if (isDeepStrictEqual(address, session.identity)) actual ??= { ...address, fields: {} };
  if (!actual && !policies.includes('C')) throw new Error('observe failed: external resource does not exist');

  resource = await setFinalizer(context, resource, FINALIZER, true);
  if (!annotations?.[EXTERNAL_NAME]) resource = await annotate(context, resource, { [EXTERNAL_NAME]: externalName });
  const synced = condition('Synced', true, 'ReconcileSuccess');
  if (!actual) {
    await cloud.create(desired);
    resource = await annotate(context, resource, { [CREATE_SUCCEEDED]: new Date().toISOString() });
    return setStatus(context, resource, [synced, condition('Ready', false, 'Creating')]);
  }
  if (policies.includes('U') && !isDeepStrictEqual(actual.fields, fields)) return cloud.update(desired);

  await publishConnection(context, resource, actual);
  const ready = !context.faults.neverReady?.(resource);
  const conditions = [synced, condition('Ready', ready, ready ? 'Available' : 'Creating')];
  return setStatus(context, resource, conditions, { atProvider: atProvider(actual, crd) });
}

/** The resource's scalar fields and attributes, as far as the kind reports them. */
function atProvider(actual: CloudResource, crd: Live) {
  const { schema } = crd.spec.versions.find((version: any) => version.storage);
  const known = schema.openAPIV3Schema.properties.status.properties.atProvider.properties ?? {};
  const entries = Object.entries({ ...actual.fields, ...attributesOf(actual) });
  return Object.fromEntries(entries.filter(([key, value]) => key in known && typeof value !== 'object'));
}

async function publishConnection({ api, store }: Context, resource: Live, actual: CloudResource) {
  const ref = resource.spec.writeConnectionSecretToRef;
  if (!ref) return;
  const namespace = resource.metadata.namespace ?? ref.namespace;
  const metadata = { name: ref.name, namespace, ownerReferences: [ownerReference(resource)] };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'connection.crossplane.io/v1alpha1' };
  await store.watch(secret);
  if (!store.get(secret)) store.put(await api.apply({ ...secret, stringData: connectionDetailsOf(actual) }));
}

/** The family's pod counts a config's users, and holds the config until none is left. */
export async function reconcileProviderConfig(shared: Context, config: Live, crd: Live) {
  const family = runningProvider(shared, crd.metadata.name);
  const serviceAccount = family && runtimeOf(shared, family).serviceAccount;
  if (!serviceAccount) return;
  const context = asProvider(shared, serviceAccount.name);
  const users = [...context.crds.values()]
    .flatMap((other) => context.store.all(storedKind(other)))
    .flatMap((object) => (object.spec?.forProvider && configOf(context, object)) || [])
    .filter((used) => identityOf(used) === identityOf(config)).length;
  const deleting = !!config.metadata.deletionTimestamp;
  if (deleting && users === 0) {
    await setFinalizer(context, config, 'in-use.crossplane.io', false);
    return;
  }
  if (!deleting) config = await setFinalizer(context, config, 'in-use.crossplane.io', true);
  // Crossplane omits a count of zero.
  if ((config.status?.users ?? 0) !== users) await setStatus(context, config, [], { users: users || undefined });
}
