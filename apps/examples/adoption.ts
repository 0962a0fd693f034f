// Buckets that are older than the platform become a claim's, and the platform's own. Each is observed first.
import { EksCluster, Platform, StaticSiteApi, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const cluster = new EksCluster(platform, 'prod-eks', {
  environment: 'prod',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});
const sites = new StaticSiteApi(platform, 'static-site', { group: 'platform.acme.io' });
cluster.offer(sites);
const marketing = new Tenant(cluster, 'marketing', { groups: ['marketing-developers'] });

// The first step. The controller may read this one bucket, and changes nothing in it.
sites.claim(marketing, 'blog', { bucketName: 'blog', region: 'eu-central-1' });
sites.adopt(marketing, 'blog', { bucket: { externalName: 'acme-blog' } });

// The second step, in a later commit.
sites.claim(marketing, 'landing', { bucketName: 'landing-page', region: 'eu-central-1' });
sites.adopt(marketing, 'landing', { bucket: { externalName: 'acme-landing', lifecycle: 'retain' } });

// One of the platform's own, at its first step.
new Bucket(cluster.resources, 'invoices', { adopt: 'acme-invoices', forProvider: { region: 'eu-central-1' } });

platform.synth();
