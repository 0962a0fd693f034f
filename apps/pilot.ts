import {
  CompositeApi,
  EksCluster,
  GkeCluster,
  Platform,
  type PlatformProps,
  schema as s,
  steps,
  Tenant,
} from 'crosswave';

/** Two clusters, one API, and a synthetic claim on each. */
export function createPilot(props: Partial<PlatformProps> = {}): Platform {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', ...props });

  const eks = new EksCluster(platform, 'pilot-eks', {
    environment: 'dev',
    accountId: '111122223333',
    region: 'eu-central-1',
    oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
  });
  const gke = new GkeCluster(platform, 'pilot-gke', {
    environment: 'dev',
    projectId: 'acme-dev',
    region: 'europe-west4',
  });

  const accounts = new CompositeApi(platform, 'workload-account', {
    group: 'platform.acme.io',
    kind: 'WorkloadAccount',
    version: 'v1alpha1',
    spec: { serviceAccountName: s.string({ immutable: true }) },
  });
  const template = `---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote .observed.composite.resource.spec.serviceAccountName }}
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: service-account
`;
  accounts.usePipeline('any', {
    steps: [steps.goTemplating({ template }), steps.autoReady()],
    composes: [{ apiVersion: 'v1', kind: 'ServiceAccount' }],
  });

  for (const cluster of [eks, gke]) {
    cluster.offer(accounts);
    const canary = new Tenant(cluster, 'canary', { synthetic: true });
    accounts.claim(canary, 'smoke', { serviceAccountName: 'smoke' });
  }
  return platform;
}
