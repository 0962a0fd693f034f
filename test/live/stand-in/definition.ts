import { crdsOfXrd } from '../../../src/analysis/schema/definition';
import { ignoring, type Live } from '../support/api';
import { storedKind } from '../support/crds';
import { serve } from './access';
import { CompositeController } from './composite';
import { condition, ownerReference, setFinalizer, setStatus, type Context } from './context';

const FINALIZER = 'defined.apiextensions.crossplane.io';
const GENERATION = 'stand-in/generation';

export async function reconcileDefinition(context: Context, xrd: Live) {
  const { name, generation, deletionTimestamp } = xrd.metadata;
  if (deletionTimestamp) return retire(context, xrd);
  xrd = await setFinalizer(context, xrd, FINALIZER, true);
  if (context.crds.get(name)?.metadata.annotations[GENERATION] !== String(generation)) {
    const metadata = {
      name,
      annotations: { [GENERATION]: String(generation) },
      ownerReferences: [ownerReference(xrd)],
    };
    const [crd] = await serve(context, [{ ...crdsOfXrd(xrd)[0], metadata }]);
    const composites = new CompositeController(name);
    await context.control(storedKind(crd!), (shared, xr) => composites.reconcile(shared, xr));
    context.crds.set(name, crd!);
  }
  await setStatus(context, xrd, [condition('Established', true, 'WatchingCompositeResource')]);
}

/** Deleting an XRD deletes every XR of its kind. */
async function retire(context: Context, xrd: Live) {
  const crd = context.crds.get(xrd.metadata.name);
  const remaining = crd ? context.store.all(storedKind(crd)) : [];
  for (const xr of remaining) if (!xr.metadata.deletionTimestamp) await context.api.delete(xr).catch(ignoring(404));
  if (remaining.length > 0) return;
  context.crds.delete(xrd.metadata.name);
  await setFinalizer(context, xrd, FINALIZER, false);
}
