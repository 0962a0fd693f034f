import { isTrue, type Live } from '../support/api';
import { storedKind } from '../support/crds';
import { grantBasics, serve } from './access';
import { condition, KINDS, setStatus, type Context } from './context';
import { reconcileDefinition } from './definition';
import { reconcileActivationPolicy, reconcileFunction, reconcileProvider } from './packages';

/** No pod runs on the rig, so this stands in for Kubernetes too. Crossplane's CRDs come with its own Deployment. */
export async function reconcileDeployment(context: Context, deployment: Live) {
  const { name, namespace, generation } = deployment.metadata;
  if (deployment.status?.observedGeneration === generation) return;
  if (name === 'crossplane' && !isTrue(deployment, 'Available')) {
    // The rig's chart copies its values here.
    const values = await context.api.get({ apiVersion: 'v1', kind: 'ConfigMap', name: 'crossplane-values', namespace });
    await startCore(context, JSON.parse(values.data['values.json']).provider?.defaultActivations ?? ['*']);
  }
  const { replicas } = deployment.spec;
  await setStatus(context, deployment, [condition('Available', true, 'MinimumReplicasAvailable')], {
    observedGeneration: generation,
    replicas,
    updatedReplicas: replicas,
    readyReplicas: replicas,
    availableReplicas: replicas,
  });
}

/** What Crossplane's init container does, and then its controllers start. */
export async function startCore(context: Context, defaultActivations: readonly string[]) {
  const { api, store } = context;
  await grantBasics(context);
  const crds = await serve(context, ['crossplane']);
  await api.apply({ ...KINDS.runtimeConfig, metadata: { name: 'default' } });
  if (defaultActivations.length > 0) {
    const spec = { activate: defaultActivations };
    await api.apply({ ...KINDS.activationPolicy, metadata: { name: 'default' }, spec });
  }
  await context.control(KINDS.provider, reconcileProvider);
  await context.control(KINDS.function, reconcileFunction);
  await context.control(KINDS.activationPolicy, reconcileActivationPolicy);
  await context.control(KINDS.definition, reconcileDefinition);
  await Promise.all(crds.map((crd) => store.watch(storedKind(crd))));
}
