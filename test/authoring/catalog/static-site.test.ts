import { expect, test } from 'vitest';
import { assertComposes, assertRejected, renderClaim } from 'crosswave/testing';
import { staticSite, withCatalog } from '../../support/catalog';
import { eks } from '../../support/platform';

const cluster: any = withCatalog(eks());
const bucketOf = (claim) => (renderClaim(cluster, claim).xr as any).status.bucketName;

test('the bucket is private and encrypted, and is retained with those settings', () => {
  const managementPolicies = ['Observe', 'Create', 'Update', 'LateInitialize'];
  const settings = {
    Bucket: { region: 'eu-central-1' },
    BucketPublicAccessBlock: {
      blockPublicAcls: true,
      blockPublicPolicy: true,
      ignorePublicAcls: true,
      restrictPublicBuckets: true,
    },
    BucketServerSideEncryptionConfiguration: {
      rule: [{ applyServerSideEncryptionByDefault: { sseAlgorithm: 'AES256' } }],
    },
  };
  for (const [kind, forProvider] of Object.entries(settings)) {
    assertComposes(cluster, staticSite(), { kind, spec: { forProvider, managementPolicies } });
  }
});

test('the user may reach that bucket alone, within the boundary', () => {
  const { spec }: any = assertComposes(cluster, staticSite(), { kind: 'Policy' });
  const arn = `arn:aws:s3:::${bucketOf(staticSite())}`;
  expect(JSON.parse(spec.forProvider.policy).Statement.flatMap(({ Resource }) => Resource)).toEqual([arn, `${arn}/*`]);
  assertComposes(cluster, staticSite(), { kind: 'User', spec: { forProvider: { permissionsBoundary: /-boundary$/ } } });
});

test('the key is in a Secret in the claim’s namespace', () => {
  const connectionDetails = { key: { username: 'id', password: 's3cret' } };
  expect(renderClaim(cluster, staticSite(), { connectionDetails }).resources.credentials).toMatchObject({
    metadata: { name: 'app-credentials', namespace: 'team-a' },
    data: { AWS_ACCESS_KEY_ID: btoa('id'), AWS_SECRET_ACCESS_KEY: btoa('s3cret') },
  });
});

test('bucketName cannot name another team’s bucket, or one that was there before', () => {
  const theirs = bucketOf(staticSite());
  const attempts = ['landing.page', theirs, theirs.slice('xp-east--'.length)].map((bucketName) =>
    bucketOf(staticSite({ bucketName }, 'app', 'team-b')),
  );
  expect(attempts).not.toContain(theirs);
  for (const name of [theirs, ...attempts]) expect(name).toMatch(/^(?=.{3,63}$)xp-east--[a-z0-9-]+-[0-9a-f]{16}$/);
});

test('an illegal bucketName is rejected', () => {
  assertRejected(cluster, staticSite({ bucketName: 'a/*' }), 'spec.bucketName');
});
