import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { kubeconfigOf, listing } from '../support/listing-server';
import { measureCommand } from './measure';

const RESOURCES = 10_000;
const MOST_MEGABYTES = 300;

/** About 8 kB, most of it policy and field managers, as a live role's is. */
function role(index: number) {
  const policy = JSON.stringify({
    Statement: Array.from({ length: 40 }, (_, sid) => ({ Sid: `s${index}x${sid}`, Effect: 'Allow' })),
  });
  const fieldsV1 = Object.fromEntries(Array.from({ length: 120 }, (_, field) => [`f:field${field}`, {}]));
  const fields = { assumeRolePolicy: policy, tags: { 'crosswave-claim': `claim-${index}` } };
  return {
    apiVersion: 'iam.aws.m.upbound.io/v1beta1',
    kind: 'Role',
    metadata: {
      ...{ name: `role-${index}`, namespace: `team-${index % 100}`, uid: `uid-${index}` },
      creationTimestamp: '2026-01-01T00:00:00Z',
      annotations: { 'crossplane.io/external-name': `xp-prod--team-claim-${index}-role-0123456789abcdef` },
      ownerReferences: [
        { apiVersion: 'platform.acme.io/v1', kind: 'IamRole', name: `claim-${index}`, controller: true },
      ],
      managedFields: ['crossplane', 'provider'].map((manager) => ({ manager, fieldsV1 })),
    },
    spec: { managementPolicies: ['*'], forProvider: fields },
    status: { atProvider: fields, conditions: ['Synced', 'Ready'].map((type) => ({ type, status: 'True' })) },
  };
}

const PROVIDER = {
  apiVersion: 'pkg.crossplane.io/v1',
  kind: 'Provider',
  metadata: { name: 'provider-aws-iam', creationTimestamp: '2026-01-01T00:00:00Z' },
  spec: { package: 'xpkg.crossplane.io/crossplane-contrib/provider-aws-iam:v2.6.0' },
  status: { conditions: ['Installed', 'Healthy'].map((type) => ({ type, status: 'True' })) },
};

/** In a thread of its own, because the measurement blocks the main one. */
async function serve(count: number) {
  const server = createServer(listing([PROVIDER, ...Array.from({ length: count }, (_, index) => role(index))]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  parentPort!.postMessage((server.address() as AddressInfo).port);
}

async function measure(count: number) {
  const server = new Worker(`require(${JSON.stringify(__filename)})`, { eval: true, workerData: count });
  const cwd = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));
  try {
    const [port] = await once(server, 'message');
    writeFileSync(join(cwd, 'config'), kubeconfigOf(`http://127.0.0.1:${port}`));
    const cli = resolve(__dirname, '../../lib/src/cli/main.js');
    return measureCommand([process.execPath, cli, 'status', '--kubeconfig=config'], { cwd });
  } finally {
    await server.terminate();
    rmSync(cwd, { recursive: true });
  }
}

async function main() {
  for (const count of [1, RESOURCES]) {
    const { seconds, megabytes } = await measure(count);
    const verdict = `target ${MOST_MEGABYTES} MB: ${megabytes < MOST_MEGABYTES ? 'met' : 'MISSED'}`;
    console.log(`${count} resources: ${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB (${verdict})`);
  }
}

void (isMainThread ? main() : serve(workerData));
