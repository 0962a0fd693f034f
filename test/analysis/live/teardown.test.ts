import { join } from 'node:path';
import { teardown } from 'crosswave';
import { expect, test } from 'vitest';
import { createPilot } from '../../../apps/pilot';
import { LiveCluster } from '../../../src/analysis/live/cluster';
import { remove } from '../../../src/analysis/live/teardown/acts';
import { type Handler, serve } from '../../codegen/sources/servers';
import { ROOT, tempFolder } from '../../support/files';
import { kubeconfigOf, listing } from '../../support/listing-server';

const named = (apiVersion: string, kind: string, name: string) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'team-a' },
});

/** A kubeconfig whose contexts are `spoke`, the current one, and `hub`. */
async function clusters(handlers: Record<'spoke' | 'hub', Handler>) {
  const [spoke, hub] = [await serve(handlers.spoke), await serve(handlers.hub)];
  const [config, other] = Object.entries({ spoke, hub }).map(([name, { origin }]) =>
    JSON.parse(kubeconfigOf(origin, undefined, name)),
  );
  for (const list of ['contexts', 'clusters']) config[list].push(...other[list]);
  return { spoke, hub, kubeconfig: join(tempFolder({ config: JSON.stringify(config) }), 'config') };
}

test('a root in another context does not vouch for the cluster', async () => {
  const root = named('argoproj.io/v1alpha1', 'Application', 'acme.pilot-eks');
  const { kubeconfig } = await clusters({ spoke: listing([]), hub: listing([root]) });
  const options = { kubeconfig, hubContext: 'hub', dist: join(ROOT, 'dist'), cluster: 'pilot-eks' };

  await expect(teardown(options)).rejects.toThrow('No hub holds the Applications of pilot-eks.');
});

test('a hub that does not hold the root is refused, since the real one would go on healing', async () => {
  const dist = tempFolder();
  createPilot({ delivery: 'argocd-hub' }).synth({ outdir: dist });
  const annotations = { 'argocd.argoproj.io/tracking-id': 'acme.pilot-eks.core:/Namespace:/crossplane-system' };
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'crossplane-system', annotations } };
  const spoke: Handler = (request, response) =>
    request.url!.endsWith('/crossplane-system')
      ? response.end(JSON.stringify(namespace))
      : listing([namespace])(request, response);
  const { kubeconfig } = await clusters({ spoke, hub: listing([]) });

  await expect(teardown({ kubeconfig, hubContext: 'hub', dist, cluster: 'pilot-eks' })).rejects.toThrow(
    'The hub "hub" has no Application',
  );
});

test('a Rollout is deleted on the cluster, and not its namesake on the hub', async () => {
  const rollout = named('argoproj.io/v1alpha1', 'Rollout', 'web');
  const { kubeconfig, spoke, hub } = await clusters({ spoke: listing([rollout]), hub: listing([rollout]) });
  await (await LiveCluster.connect({ kubeconfig, hubContext: 'hub' })).delete(rollout);

  expect([spoke, hub].map(({ requests }) => requests.some(({ method }) => method === 'DELETE'))).toEqual([true, false]);
});

test('an interruption spares the claims that are not deleted yet', async () => {
  const claims = Array.from({ length: 100 }, (_, index) => named('platform.acme.io/v1', 'IamRole', `app-${index}`));
  const interrupt = new AbortController();
  const handler: Handler = (request, response) => {
    if (request.method === 'DELETE') interrupt.abort();
    return listing(claims)(request, response);
  };
  const { kubeconfig, spoke } = await clusters({ spoke: handler, hub: listing([]) });
  const cluster = await LiveCluster.connect({ kubeconfig });

  await expect(remove(cluster, claims, [], { seconds: 60, signal: interrupt.signal })).rejects.toThrow('aborted');
  expect(spoke.requests.filter(({ method }) => method === 'DELETE').length).toBeLessThan(10);
});
