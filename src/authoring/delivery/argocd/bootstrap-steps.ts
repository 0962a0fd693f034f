import type { BootstrapStep } from '../../../synth/output';
import type { Cluster } from '../../platform/cluster';
import { nameIn } from '../delivery';

/** The root looks Healthy for a moment between waves, so it is done only with all three. */
const DONE = ['operationState.phase}=Succeeded', 'sync.status}=Synced', 'health.status}=Healthy'];

function patchStep(namespace: string, where: string): BootstrapStep {
  const patch = 'patch configmap argocd-cm --type merge --patch-file bootstrap/argocd-cm.patch.yaml';
  return {
    text: `Commit and push. Then, with kubectl on ${where}, give Argo CD the health checks that make waves wait.`,
    commands: [`kubectl -n ${namespace} ${patch}`],
  };
}

/** For a folder whose root is applied by hand. */
export function rootSteps(namespace: string, where: string): BootstrapStep[] {
  const apply = 'kubectl apply --server-side -f bootstrap/appproject_*.yaml -f bootstrap/application_*.yaml';
  return [patchStep(namespace, where), { text: 'Apply the root Application.', commands: [apply] }];
}

function spokeSteps({ name, settings }: Cluster): BootstrapStep[] {
  return [
    {
      text: "Register the cluster with the hub's Argo CD, under this name. CONTEXT is the cluster's, in your kubeconfig.",
      commands: [`argocd cluster add CONTEXT --name ${name}`],
    },
    patchStep(settings.argocdNamespace, 'the hub'),
    { text: 'If the hub has no root Application yet, follow `../_hub/README.md`. That root brings this one.' },
  ];
}

export function argoCdSteps(cluster: Cluster): BootstrapStep[] {
  const { argocdNamespace, delivery } = cluster.settings;
  const wait = `kubectl -n ${argocdNamespace} wait application/${nameIn(cluster)} --timeout 20m`;
  return [
    ...(delivery === 'argocd-hub' ? spokeSteps(cluster) : rootSteps(argocdNamespace, 'this cluster')),
    {
      text: 'Wait for it. If it stalls, `crosswave status` says why.',
      commands: DONE.map((state) => `${wait} --for 'jsonpath={.status.${state}'`),
    },
  ];
}
