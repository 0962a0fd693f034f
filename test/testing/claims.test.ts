import { expect, test } from 'vitest';
import { assertComposes, assertDoesNotCompose, assertRejected } from 'crosswave/testing';
import { iamRole, staticSite, withCatalog } from '../support/catalog';
import { eks } from '../support/platform';

const cluster: any = withCatalog(eks());

test.each([
  {
    given: 'a field that differs',
    assertion: () => assertComposes(cluster, iamRole(), { kind: 'ServiceAccount', metadata: { name: 'other' } }),
    message: 'service-account: metadata.name is "worker", not "other"',
  },
  {
    given: 'a kind that is not composed',
    assertion: () => assertComposes(cluster, iamRole(), { kind: 'User' }),
    message: 'role (Role)',
  },
  {
    given: 'a Secret that differs, without its value',
    assertion: () => assertComposes(cluster, staticSite(), { kind: 'Secret', data: { AWS_SECRET_ACCESS_KEY: 'x' } }),
    message: /data.AWS_SECRET_ACCESS_KEY differs$/,
  },
  {
    given: 'a resource that is composed',
    assertion: () => assertDoesNotCompose(cluster, iamRole(), { kind: 'Role' }),
    message: 'composes such a resource: role',
  },
  {
    given: 'a claim that is accepted',
    assertion: () => assertRejected(cluster, iamRole(), 'access'),
    message: 'IamRole team-a/app is accepted.',
  },
  {
    given: 'another reason',
    assertion: () => assertRejected(cluster, iamRole({ access: ['admin'] }), /region/),
    message: 'is rejected, but not for /region/',
  },
])('fails for $given', ({ assertion, message }) => {
  expect(assertion).toThrow(message);
});

test('a claim that picks its Composition’s revision is rejected by the guardrails', () => {
  assertRejected(cluster, iamRole({ crossplane: { compositionUpdatePolicy: 'Manual' } }), /compositionUpdatePolicy/);
});
