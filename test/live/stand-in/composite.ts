import { render } from '../../../src/analysis/render';
import { ignoring, isTrue, type Live } from '../support/api';
import { asCore } from './access';
import { condition, isPaused, KINDS, setFinalizer, setStatus, type Context } from './context';

const FINALIZER = 'composite.apiextensions.crossplane.io';
const ENVIRONMENT_CONFIG = { apiVersion: 'apiextensions.crossplane.io/v1beta1', kind: 'EnvironmentConfig' };
const SECRET = { apiVersion: 'v1', kind: 'Secret' };

/** Composes the XRs of one v2 XRD with our own `render`. */
export class CompositeController {
  /** By XR: the versions of all that its last good reconcile read. */
  private readonly settled = new Map<string, string>();

  constructor(private readonly definition: string) {}

  async reconcile(shared: Context, xr: Live) {
    const context = asCore(shared);
    if (isPaused(xr)) return setStatus(context, xr, [condition('Synced', false, 'ReconcilePaused')]);
    // Kubernetes then collects what the XR owns.
    if (xr.metadata.deletionTimestamp) return setFinalizer(context, xr, FINALIZER, false);
    xr = await setFinalizer(context, xr, FINALIZER, true);

    const from = this.platform(context);
    const observed = await observe(context, xr);
    const versions = [xr, ...from, ...observed].map((object) => object.metadata.resourceVersion).join();
    if (this.settled.get(xr.metadata.uid) === versions) return xr;
    try {
      await compose(context, xr, from, observed);
      this.settled.set(xr.metadata.uid, versions);
      return xr;
    } catch (error) {
      const message = `cannot compose resources: ${(error as Error).message}`;
      await setStatus(context, context.store.get(xr) ?? xr, [condition('Synced', false, 'ReconcileError', message)]);
      throw error;
    }
  }

  private platform({ store }: Context) {
    const xrd = store.get({ ...KINDS.definition, name: this.definition })!;
    return [xrd, ...[KINDS.composition, KINDS.function, ENVIRONMENT_CONFIG].flatMap((kind) => store.all(kind))];
  }
}

/** What the XR refers to, and the connection Secrets of those. */
async function observe({ store }: Context, xr: Live) {
  const observed: Live[] = [];
  for (const ref of xr.spec?.crossplane?.resourceRefs ?? []) {
    await store.watch(ref).catch(ignoring(404));
    const object = store.get({ ...ref, namespace: xr.metadata.namespace ?? ref.namespace });
    const secretRef = object?.spec?.writeConnectionSecretToRef;
    const secret = secretRef && store.get({ ...SECRET, namespace: object.metadata.namespace, ...secretRef });
    observed.push(...[object, secret].filter(Boolean));
  }
  return observed;
}

function requireFunctions({ store }: Context, compositionName: string) {
  for (const { functionRef } of store.get({ ...KINDS.composition, name: compositionName })!.spec.pipeline) {
    if (isTrue(store.get({ ...KINDS.function, name: functionRef.name }), 'Healthy')) continue;
    throw new Error(`cannot run Function "${functionRef.name}": no healthy revision`);
  }
}

async function compose(context: Context, xr: Live, from: Live[], observed: Live[]) {
  const { api, store } = context;
  const result = render({ xr, from, observed: [xr, ...observed] });
  requireFunctions(context, result.composition);
  const composed = Object.values(result.resources) as Live[];

  for (const object of Object.values(result.deleted)) await api.delete(object).catch(ignoring(404));

  // The references are stored before anything is created, so that nothing can be lost track of.
  const resourceRefs = composed.map(({ apiVersion, kind, metadata: { name, namespace } }) => ({
    apiVersion,
    kind,
    name,
    namespace: xr.metadata.namespace ? undefined : namespace,
  }));
  const crossplane = {
    compositionRef: { name: result.composition },
    compositionRevisionRef: { name: `${result.composition}-latest` },
    resourceRefs,
  };
  const labels = { 'crossplane.io/composite': xr.metadata.name, ...xr.metadata.labels };
  xr = store.put(await api.patch(xr, { metadata: { labels }, spec: { crossplane } }, { fieldManager: 'crossplane' }));

  for (const object of composed) {
    await store.watch(object);
    store.put(
      await api.apply({ ...object, status: undefined }, { fieldManager: 'apiextensions.crossplane.io/composed' }),
    );
  }

  const { conditions, ...fields } = (result.xr as Live).status;
  // Crossplane applies the status on the server, so a field that the pipeline no longer gives goes.
  const dropped = Object.keys(xr.status ?? {}).filter((field) => field !== 'conditions' && !(field in fields));
  await setStatus(context, xr, conditions, {
    ...Object.fromEntries(dropped.map((field) => [field, undefined])),
    ...fields,
  });
}
