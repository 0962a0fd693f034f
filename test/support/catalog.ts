import { IamRoleApi, StaticSiteApi } from 'crosswave';

const VIEWER = { role: 'roles/storage.objectViewer', bucket: 'acme-artifacts' };

export const ACCESS = {
  read: {
    aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] }],
    gcp: [VIEWER],
    azure: [
      {
        role: 'Storage Blob Data Reader',
        scope: '/subscriptions/11111111-1111-1111-1111-111111111111/resourceGroups/data',
      },
    ],
  },
  report: { gcp: [VIEWER, { role: 'roles/monitoring.metricWriter' }] },
};

/** Has the cluster offer all of the catalog that its cloud has. */
export function withCatalog<T>(cluster: any): T {
  cluster.offer(new IamRoleApi(cluster.platform, 'iam-role', { group: 'platform.acme.io', access: ACCESS }));
  if (cluster.account.cloud.name === 'aws')
    cluster.offer(new StaticSiteApi(cluster.platform, 'site', { group: 'platform.acme.io' }));
  return cluster;
}

const claim =
  (kind: string, defaults: object) =>
  (spec = {}, name = 'app', namespace = 'team-a') => ({
    apiVersion: 'platform.acme.io/v1alpha1',
    kind,
    metadata: { name, namespace },
    spec: { ...defaults, ...spec },
  });

export const iamRole = claim('IamRole', { serviceAccountName: 'worker', access: ['read'] });
export const staticSite = claim('StaticSite', { bucketName: 'landing.page', region: 'eu-central-1' });
