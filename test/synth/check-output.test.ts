import { readFileSync } from 'node:fs';
import { ApiObject } from 'cdk8s';
import { expect, test } from 'vitest';
import { Bucket } from '../../imports/s3.aws.m.upbound.io';
import { check, EksCluster, type Finding, FindingsError, Platform, type Rule, suppress } from '../../src';
import { tempFolder } from '../support/files';

function fleet(rules?: Rule[]) {
  const outdir = `${tempFolder()}/dist`;
  const platform = new Platform({ name: 'acme', repoUrl: 'https://example.com/acme.git', outdir, rules });
  const [east, west] = ['east', 'west'].map(
    (name) =>
      new EksCluster(platform, name, {
        environment: 'dev',
        accountId: '111122223333',
        region: 'eu-central-1',
        oidcIssuer: `https://oidc.eks.eu-central-1.amazonaws.com/id/${'A'.repeat(32)}`,
      }),
  );
  return { platform, east, west, outdir };
}

function findingsOf(platform: Platform): readonly Finding[] {
  try {
    return platform.synth().findings;
  } catch (error) {
    if (error instanceof FindingsError) return error.findings;
    throw error;
  }
}

const forProvider = { region: 'eu-central-1' };
const scratch = { lifecycle: 'manage', forProvider: { ...forProvider, forceDestroy: true } } as const;

test("a finding has the construct's path and its line of TypeScript", () => {
  const { platform, east } = fleet();
  new Bucket(east.resources, 'logs', { externalName: 'Not_A_Bucket', forProvider });
  const [finding, ...others] = findingsOf(platform);

  expect(finding).toMatchObject({ rule: 'identity/cloud-name', cluster: 'east', path: 'east/resources/logs' });
  expect(readFileSync(finding.file!, 'utf8').split('\n')[finding.line! - 1]).toContain('Not_A_Bucket');
  expect(others).toEqual([]);
});

test('clusters are judged against each other, and the other construct is named', () => {
  const { platform, east, west } = fleet();
  for (const cluster of [east, west]) new Bucket(cluster.resources, 'logs', { externalName: 'acme-logs', forProvider });

  expect(findingsOf(platform)).toMatchObject([
    {
      rule: 'identity/cloud-name-collision',
      path: 'west/resources/logs',
      message: expect.stringContaining('(east/resources/logs)'),
    },
  ]);
});

test('a cluster is a complete tree, so what is absent is an error', () => {
  const { platform, east } = fleet();
  new ApiObject(east.resources, 'role', {
    apiVersion: 'iam.aws.m.upbound.io/v1beta1',
    kind: 'Role',
    spec: {
      providerConfigRef: { kind: 'ClusterProviderConfig', name: 'other' },
      forProvider: { assumeRolePolicy: '{}' },
    },
  });

  expect(findingsOf(platform)).toContainEqual(
    expect.objectContaining({ rule: 'identity/config-missing', severity: 'error' }),
  );
});

test('a suppression holds for its object alone, in synth and in the files', () => {
  const { platform, east, outdir } = fleet();
  suppress(new Bucket(east.resources, 'cache', scratch), 'lifecycle/data-deletable', 'Rebuilt\nnightly.');
  new Bucket(east.resources, 'logs', scratch);

  expect(findingsOf(platform)).toMatchObject([{ rule: 'lifecycle/data-deletable', path: 'east/resources/logs' }]);
  expect(check([outdir])).toMatchObject({
    findings: [{ object: { name: 'logs' } }],
    suppressed: [{ object: { name: 'cache' }, reason: 'Rebuilt nightly.' }],
  });
});

test('a suppression needs a reason and an object', () => {
  const { platform, east } = fleet();
  suppress(new Bucket(east.resources, 'cache', { forProvider }), 'lifecycle/data-deletable', ' ');
  suppress(east, 'lifecycle/data-deletable', 'Everything.');

  expect(findingsOf(platform).map(({ rule, severity }) => `${severity} ${rule}`)).toEqual(
    Array(2).fill('error suppression/invalid'),
  );
});

test("the platform's own rules run too", () => {
  const rule: Rule = {
    ...{ id: 'acme/no-buckets', severity: 'error', why: 'Buckets come from claims.', fix: 'Make a claim.' },
    checkObject: ({ kind }) => (kind === 'Bucket' ? [{ message: 'A bucket.' }] : []),
  };
  const { platform, east } = fleet([rule]);
  new Bucket(east.resources, 'logs', { forProvider });

  expect(findingsOf(platform)).toMatchObject([{ rule: rule.id, path: 'east/resources/logs' }]);
});
