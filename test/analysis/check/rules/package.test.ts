import { PACKAGE_RULES } from '../../../../src/analysis/check/rules/package';
import { testRules } from '../cases';
import { cluster, CONTRIB, fn, object, provider } from '../platform';

const UPBOUND = 'xpkg.upbound.io/upbound';
const aws = (service: string, tag = 'v2.6.0', from = CONTRIB, spec = {}) =>
  provider(`${from}/provider-aws-${service}:${tag}`, { name: service, ...spec });
const family = provider(`${CONTRIB}/provider-family-aws:v2.6.0`);
const dependsOn = (dependency: object) => [
  object('meta.pkg.crossplane.io/v1', 'Configuration', 'a', { spec: { dependsOn: [dependency] } }),
];

testRules(PACKAGE_RULES, {
  'package/no-registry': {
    error: {
      "the community's": {
        input: [aws('s3', 'v2.6.0', 'crossplane-contrib')],
        says: `"${CONTRIB}/provider-aws-s3:v2.6.0"`,
      },
      "Upbound's": { input: [aws('s3', 'v2.6.0', 'upbound')], says: UPBOUND },
      'a dependency': dependsOn({ provider: 'upbound/provider-aws-s3' }),
    },
    passes: {
      'a host with a port': [provider('registry.acme.io:5000/s3:v1.0.0')],
      'a dependency': dependsOn({ package: `${UPBOUND}/a` }),
    },
  },
  'package/not-pinned': {
    error: {
      'no tag': { input: [fn(`${CONTRIB}/function-go-templating`)], says: ':v0.12.2' },
      'half a digest': [provider('a.io/b@sha256:ab')],
    },
    warning: { latest: [aws('s3', 'latest')], 'a major version': [aws('s3', 'v2')] },
    passes: { 'a release': [aws('s3')], 'a digest': [provider(`a.io/b:v2@sha256:${'a'.repeat(64)}`)] },
  },
  'package/installed-twice': {
    error: { 'under two names': [aws('s3'), aws('s3', 'v2.5.0', CONTRIB, { name: 'old' })] },
    passes: {
      'on two clusters': {
        ...cluster('a', [aws('s3')]),
        ...cluster('b', [aws('s3', 'v2.6.0', CONTRIB, { name: 'b' })]),
      },
      examples: { 'examples/a.yaml': [aws('s3')], 'examples/b.yaml': [aws('s3', 'v2.6.0', CONTRIB, { name: 'b' })] },
    },
  },
  'package/family-versions': {
    error: { 'two majors': [aws('s3', 'v1.23.0'), family] },
    warning: { 'two minors': [aws('s3'), aws('iam', 'v2.5.0')] },
    passes: {
      'one version': [family, aws('s3'), aws('iam')],
      'two families': [family, provider(`${CONTRIB}/provider-family-azure:v2.7.0`, { name: 'azure' })],
      'a namesake outside the family': [
        provider(`${UPBOUND}/provider-family-gcp:v2.6.0`),
        provider(`${UPBOUND}/provider-gcp-beta-container:v1.0.0`, { name: 'b' }),
      ],
    },
  },
  'package/family-registries': {
    error: { 'two publishers': [family, aws('s3', 'v2.6.0', UPBOUND)] },
    warning: {
      'a member that installs no dependency': [
        family,
        aws('s3', 'v2.6.0', UPBOUND, { skipDependencyResolution: true }),
      ],
    },
    passes: { 'one publisher': [family, aws('s3')] },
  },
  'package/family-not-pinned': {
    warning: { 'a member alone': { input: cluster('a', [aws('s3')]), says: 'crossplane-contrib-provider-family-aws' } },
    passes: { 'with its family': cluster('a', [family, aws('s3')]), 'a part of a platform': [aws('s3')] },
  },
});
