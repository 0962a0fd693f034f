// A tenant and an API on their way out. Neither takes a new claim, and both keep what the old ones need to be deleted.
import { EksCluster, IamRoleApi, Platform, StaticSiteApi, Tenant } from 'crosswave';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const cluster = new EksCluster(platform, 'prod-eks', {
  environment: 'prod',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});

const roles = new IamRoleApi(platform, 'iam-role', { group: 'platform.acme.io', access: {} });
cluster.offer(roles);
cluster.offer(new StaticSiteApi(platform, 'static-site', { group: 'platform.acme.io' }), { retiring: true });

roles.claim(new Tenant(cluster, 'search'), 'indexer', { serviceAccountName: 'indexer' });
// Its claims have left the code. Once they have left the cluster too, so can this line.
new Tenant(cluster, 'labs', { groups: ['labs-developers'], retiring: true });

platform.synth();
