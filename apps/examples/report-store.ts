// An API of your own. The schema gives the XRD, the type of `xr.spec` and the type of a claim.
import { CompositeApi, EksCluster, Platform, schema as s, Tenant, text } from 'crosswave';
import { Bucket, BucketVersioning } from 'crosswave/aws/s3';

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git' });

const cluster = new EksCluster(platform, 'reports-eks', {
  environment: 'dev',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});

const stores = new CompositeApi(platform, 'report-store', {
  group: 'platform.acme.io',
  kind: 'ReportStore',
  version: 'v1alpha1',
  spec: { region: s.string({ default: 'eu-central-1' }), versioned: s.boolean({ default: false }) },
  status: { arn: s.string() },
});

stores.compose('aws', (scope, xr) => {
  const bucket = new Bucket(scope, 'bucket', {
    lifecycle: 'retain',
    forProvider: { region: xr.spec.region, tags: { owner: text`${xr.namespace}/${xr.name}` } },
  });
  scope.when(xr.spec.versioned, () => {
    new BucketVersioning(scope, 'versioning', {
      forProvider: {
        region: xr.spec.region,
        bucket: bucket.atProvider.id,
        versioningConfiguration: { status: 'Enabled' },
      },
    });
  });
  return { arn: bucket.atProvider.arn };
});

cluster.offer(stores);
stores.claim(new Tenant(cluster, 'canary', { synthetic: true }), 'monthly', { versioned: true });

platform.synth();
