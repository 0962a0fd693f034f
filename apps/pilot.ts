import { EksCluster, GkeCluster, IamRoleApi, Platform, type PlatformProps, Tenant } from 'crosswave';

/** Two clusters, one API, and a synthetic claim on each. */
export function createPilot(props: Partial<PlatformProps> = {}): Platform {
  const platform = new Platform({
    name: 'acme',
    repoUrl: 'https://github.com/acme/platform.git',
    monitoring: true,
    ...props,
  });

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

  // A claim asks for access by name. Only the platform says what a name grants.
  const roles = new IamRoleApi(platform, 'iam-role', {
    group: 'platform.acme.io',
    access: {
      'read-artifacts': {
        aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] }],
        gcp: [{ role: 'roles/storage.objectViewer', bucket: 'acme-artifacts' }],
      },
    },
  });

  for (const cluster of [eks, gke]) {
    cluster.offer(roles);
    const canary = new Tenant(cluster, 'canary', { synthetic: true });
    roles.claim(canary, 'smoke', { serviceAccountName: 'smoke', access: ['read-artifacts'] });
  }
  return platform;
}
