// Each tenant's claims go to its own account, in the cluster's cloud or in another, with no static key.
import { AwsAccount, EksCluster, GcpProject, GkeCluster, IamRoleApi, Platform, StaticSiteApi, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });
const roles = new IamRoleApi(platform, 'iam-role', { group: 'platform.acme.io', access: {} });
const sites = new StaticSiteApi(platform, 'static-site', { group: 'platform.acme.io' });

// EKS reaches a further account by role chaining.
const eks = new EksCluster(platform, 'prod-eks', {
  environment: 'prod',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});
eks.offer(roles);
const paymentsAccount = new AwsAccount(eks, 'payments', { accountId: '444455556666' });
roles.claim(new Tenant(eks, 'payments', { account: paymentsAccount }), 'ledger', { serviceAccountName: 'ledger' });
roles.claim(new Tenant(eks, 'search'), 'indexer', { serviceAccountName: 'indexer' });
new Bucket(paymentsAccount.resources, 'audit-log', { forProvider: { region: 'eu-central-1' } });

// GKE reaches a further project by impersonation, and AWS by web identity.
const gke = new GkeCluster(platform, 'prod-gke', {
  environment: 'prod',
  projectId: 'acme-prod',
  region: 'europe-west4',
  oidcIssuer: 'https://container.googleapis.com/v1/projects/acme-prod/locations/europe-west4/clusters/prod-gke',
});
gke.offer(roles);
gke.offer(sites);
const marketing = new Tenant(gke, 'marketing', {
  account: [
    new GcpProject(gke, 'marketing', { projectId: 'acme-marketing' }),
    new AwsAccount(gke, 'sites', { accountId: '777788889999', region: 'eu-central-1' }),
  ],
});
roles.claim(marketing, 'reports', { serviceAccountName: 'reports' });
sites.claim(marketing, 'landing', { bucketName: 'landing-page', region: 'eu-central-1' });

platform.synth();
