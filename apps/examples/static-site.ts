// A team asks for a bucket for its site, and gets a Secret with a key that may write to it.
import { EksCluster, Platform, StaticSiteApi, Tenant } from 'crosswave';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const cluster = new EksCluster(platform, 'sites-eks', {
  environment: 'prod',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});

const sites = new StaticSiteApi(platform, 'static-site', { group: 'platform.acme.io' });
cluster.offer(sites);

const marketing = new Tenant(cluster, 'marketing', { groups: ['marketing-developers'] });
sites.claim(marketing, 'landing', { bucketName: 'landing-page', region: 'eu-central-1' });

platform.synth();
