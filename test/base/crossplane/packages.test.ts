import { expect, test } from 'vitest';
import {
  familyOf,
  formatPackage,
  isPinned,
  parsePackage,
  providerOfGroup,
} from '../../../src/base/crossplane/packages';

const DIGEST = `sha256:${'a'.repeat(64)}`;

test.each([
  { given: 'a release tag', reference: 'example.com/s3:v2.6.0', pinned: true },
  { given: 'a pre-release', reference: 'example.com/s3:v2.6.0-rc.1', pinned: true },
  { given: 'a digest', reference: `example.com/s3@${DIGEST}`, pinned: true },
  { given: 'a tag and a digest', reference: `example.com:5000/org/s3:v2@${DIGEST}`, pinned: true },
  { given: 'a digest cut short', reference: 'example.com/s3:v2.6.0@sha256:abc', pinned: false },
  { given: 'no tag', reference: 'example.com/s3', pinned: false },
  { given: 'a moving tag', reference: 'example.com/s3:latest', pinned: false },
  { given: 'a major version', reference: 'example.com/s3:v2', pinned: false },
  { given: 'a port but no tag', reference: 'example.com:5000/s3', pinned: false },
])('isPinned is $pinned for $given', ({ reference, pinned }) => {
  expect(isPinned(parsePackage(reference))).toBe(pinned);
  expect(formatPackage(parsePackage(reference))).toBe(reference);
});

test('an organisation is not a registry', () => {
  expect(parsePackage('crossplane-contrib/provider-aws-s3:v2.6.0').registry).toBeUndefined();
});

test.each([
  ['s3.aws.m.upbound.io', 'provider-aws-s3', 'provider-family-aws'],
  ['cloudplatform.gcp.upbound.io', 'provider-gcp-cloudplatform', 'provider-family-gcp'],
  ['azure.m.upbound.io', 'provider-family-azure', 'provider-family-azure'],
  ['iam.dummy.upbound.io', 'provider-dummy', undefined],
])('%s comes from %s', (group, provider, family) => {
  expect(providerOfGroup(group)).toBe(provider);
  expect(familyOf(provider)).toBe(family);
});
