import { join } from 'node:path';
import { Testing } from 'cdk8s';
import { describe, expect, test } from 'vitest';
import type { Cluster } from 'crosswave';
import { assertComposes, assertRejected, objectsOf } from 'crosswave/testing';
import { createPilot } from '../../apps/pilot';
import { toYamlStream } from '../../src/base/manifest/write-yaml';
import { readFiles, ROOT, tempFolder } from '../support/files';
import { all } from '../support/platform';

test('synthesizes to the committed dist/, with no finding', () => {
  const outdir = tempFolder();
  expect(createPilot().synth({ outdir }).findings).toEqual([]);
  expect(readFiles(outdir)).toEqual(readFiles(join(ROOT, 'dist')));
});

describe.each([
  { name: 'pilot-eks', annotation: 'eks.amazonaws.com/role-arn' },
  { name: 'pilot-gke', annotation: 'iam.gke.io/gcp-service-account' },
])('$name', ({ name, annotation }) => {
  const cluster = createPilot().node.findChild(name) as Cluster;
  const claim = (access: string[]) => ({
    apiVersion: 'platform.acme.io/v1alpha1',
    kind: 'IamRole',
    metadata: { name: 'smoke', namespace: 'canary' },
    spec: { serviceAccountName: 'smoke', access },
  });

  test.each(['core', 'providers', 'providerConfigs', 'compositions'])(
    'the chart %s matches its snapshot',
    async (chart) => {
      await expect(toYamlStream(Testing.synth(cluster[chart]))).toMatchFileSnapshot(
        `../__snapshots__/${name}/${chart}.yaml`,
      );
    },
  );

  test('offers IamRole and no other API', () => {
    expect(all(cluster, 'CompositeResourceDefinition').map(({ spec }) => spec.names.kind)).toEqual(['IamRole']);
  });

  test('holds no Secret', () => {
    expect(objectsOf(cluster).map(({ kind }) => kind)).not.toContain('Secret');
  });

  test('binds the canary’s ServiceAccount to its identity', () => {
    const account = assertComposes(cluster, claim(['read-artifacts']), { apiVersion: 'v1', kind: 'ServiceAccount' });
    expect(account.metadata).toMatchObject({ name: 'smoke', annotations: { [annotation]: expect.any(String) } });
  });

  test('rejects access that the platform does not list', () => {
    assertRejected(cluster, claim(['admin']), 'spec.access');
  });
});
