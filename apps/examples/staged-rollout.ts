// Each cluster gives the API its own KMS key, and a changed Composition reaches dev before prod.
import { type ComposeScope, CompositeApi, EksCluster, Platform, type Ref, schema as s, Tenant } from 'crosswave';
import { Bucket, BucketServerSideEncryptionConfiguration, BucketVersioning } from 'crosswave/aws/s3';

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

const archives = new CompositeApi(platform, 'archive', {
  group: 'platform.acme.io',
  kind: 'Archive',
  version: 'v1alpha1',
  spec: {},
  values: { kmsKeyArn: s.string({ pattern: '^arn:aws:kms:' }) },
});

function addBucket(scope: ComposeScope<'aws', { kmsKeyArn: Ref<string> }>): Bucket {
  const { region } = scope.cluster;
  const bucket = new Bucket(scope, 'bucket', { forProvider: { region } });
  const encryption = { sseAlgorithm: 'aws:kms', kmsMasterKeyId: scope.cluster.values.kmsKeyArn };
  new BucketServerSideEncryptionConfiguration(scope, 'encryption', {
    forProvider: { region, bucket: bucket.atProvider.id, rule: [{ applyServerSideEncryptionByDefault: encryption }] },
  });
  return bucket;
}

archives.compose('aws', (scope) => void addBucket(scope));

// The same ids keep the same resources. Once this is proven, it takes the place of the one above.
archives.compose(
  'aws',
  (scope) => {
    const bucket = addBucket(scope).atProvider.id;
    new BucketVersioning(scope, 'versioning', {
      forProvider: { region: scope.cluster.region, bucket, versioningConfiguration: { status: 'Enabled' } },
    });
  },
  { name: 'versioned' },
);

dev.offer(archives, {
  implementation: 'versioned',
  values: { kmsKeyArn: 'arn:aws:kms:eu-central-1:111122223333:key/11111111-1111-1111-1111-111111111111' },
});
prod.offer(archives, {
  values: { kmsKeyArn: 'arn:aws:kms:eu-central-1:444455556666:key/22222222-2222-2222-2222-222222222222' },
});
for (const cluster of [dev, prod]) archives.claim(new Tenant(cluster, 'finance'), 'invoices', {});

platform.synth();
