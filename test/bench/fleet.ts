import { EksCluster, IamRoleApi, Platform, StaticSiteApi, Tenant } from 'crosswave';

export const clusterName = (index: number) => `eks-${String(index).padStart(4, '0')}`;

/** All that tells one cluster from the next. */
export const factsOf = (index: number) => ({
  name: clusterName(index),
  accountId: String(111_100_000_000 + index),
  issuerId: `ABCDEF${String(index).padStart(26, '0')}`,
});

function createClusters(count: number) {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });
  const roles = new IamRoleApi(platform, 'iam-role', {
    group: 'platform.acme.io',
    access: {
      'read-artifacts': { aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] }] },
    },
  });
  const clusters = Array.from({ length: count }, (_, index) => {
    const { name, accountId, issuerId } = factsOf(index);
    const oidcIssuer = `https://oidc.eks.eu-central-1.amazonaws.com/id/${issuerId}`;
    const cluster = new EksCluster(platform, name, {
      environment: 'dev',
      accountId,
      region: 'eu-central-1',
      oidcIssuer,
    });
    cluster.offer(roles);
    return cluster;
  });
  const claimRole = (tenant: Tenant, name: string) =>
    roles.claim(tenant, name, { serviceAccountName: name, access: ['read-artifacts'] });
  return { platform, clusters, claimRole };
}

/** Each cluster offers both of the catalog's APIs to three tenants, and each tenant claims both. */
export function createFleet(count: number) {
  const { platform, clusters, claimRole } = createClusters(count);
  const sites = new StaticSiteApi(platform, 'static-site', { group: 'platform.acme.io' });
  for (const cluster of clusters) {
    cluster.offer(sites);
    for (const name of ['payments', 'search', 'web']) {
      const tenant = new Tenant(cluster, name, { groups: [`${name}-developers`] });
      claimRole(tenant, 'app');
      sites.claim(tenant, 'docs', { bucketName: 'docs', region: 'eu-central-1' });
    }
  }
  return platform;
}

/** The pilot's EKS cluster many times, each with these claims. */
export function createPilots(count: number, claims = ['smoke']) {
  const { platform, clusters, claimRole } = createClusters(count);
  for (const cluster of clusters) {
    const canary = new Tenant(cluster, 'canary', { synthetic: true });
    for (const name of claims) claimRole(canary, name);
  }
  return platform;
}
