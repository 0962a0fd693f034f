import type { BootstrapStep } from '../../../synth/output';
import type { Cluster } from '../../platform/cluster';
import { applicationName } from './argocd';

/** The root looks Healthy for a moment between waves, so it is done only with all three. */
const DONE = ['operationState.phase}=Succeeded', 'sync.status}=Synced', 'health.status}=Healthy'];

export function argoCdSteps(cluster: Cluster): BootstrapStep[] {
  const kubectl = `kubectl -n ${cluster.settings.argocdNamespace}`;
  const root = applicationName(cluster, '');
  return [
    {
      text: 'Commit and push. Then, with kubectl on this cluster, give Argo CD the health checks that make waves wait.',
      commands: [`${kubectl} patch configmap argocd-cm --type merge --patch-file bootstrap/argocd-cm.patch.yaml`],
    },
    {
      text: 'Apply the root Application.',
      commands: ['kubectl apply --server-side -f bootstrap/appproject_*.yaml -f bootstrap/application_*.yaml'],
    },
    {
      text: 'Wait for it. If it stalls, `crosswave status` says why.',
      commands: DONE.map(
        (state) => `${kubectl} wait application/${root} --timeout 20m --for 'jsonpath={.status.${state}'`,
      ),
    },
  ];
}
