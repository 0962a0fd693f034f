// One access name grants different things in each environment, and another is for one tenant alone.
import { EksCluster, IamRoleApi, Platform, Tenant } from 'crosswave';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const dev = new EksCluster(platform, 'dev-eks', {
  environment: 'dev',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});
const prod = new EksCluster(platform, 'prod-eks', {
  environment: 'prod',
  accountId: '444455556666',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/FEDCBA9876543210FEDCBA9876543210',
});

const roles = new IamRoleApi(platform, 'iam-role', {
  group: 'platform.acme.io',
  access: {
    'read-artifacts': {
      aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-dev-artifacts/*'] }],
      environments: { prod: { aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] }] } },
    },
    'write-ledger': {
      aws: [{ actions: ['dynamodb:PutItem'], resources: ['arn:aws:dynamodb:eu-central-1:*:table/ledger'] }],
      tenants: ['payments'],
    },
  },
});

for (const cluster of [dev, prod]) {
  cluster.offer(roles);
  const payments = new Tenant(cluster, 'payments', { groups: ['payments-developers'] });
  roles.claim(payments, 'ledger', { serviceAccountName: 'ledger', access: ['read-artifacts', 'write-ledger'] });
  const search = new Tenant(cluster, 'search', { groups: ['search-developers'] });
  roles.claim(search, 'indexer', { serviceAccountName: 'indexer', access: ['read-artifacts'] });
}

platform.synth();
