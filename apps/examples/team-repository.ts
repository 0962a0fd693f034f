// A team keeps its claims in its own repository, as plain YAML. Argo CD deploys nothing else from there.
import { EksCluster, Platform, StaticSiteApi, Tenant } from 'crosswave';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const cluster = new EksCluster(platform, 'prod-eks', {
  environment: 'prod',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});
cluster.offer(new StaticSiteApi(platform, 'static-site', { group: 'platform.acme.io' }));

new Tenant(cluster, 'marketing', {
  groups: ['marketing-developers'],
  source: { repoUrl: 'https://github.com/acme/marketing.git', path: 'claims/prod', revision: 'main' },
});

platform.synth();
