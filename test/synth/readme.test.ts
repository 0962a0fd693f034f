import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalCluster, plan, Platform, Tenant } from 'crosswave';
import { expect, test } from 'vitest';
import { readFiles, ROOT, tempFolder } from '../support/files';
import { aks, eks, newPlatform, offerApi } from '../support/platform';

function readmeOf(cluster) {
  const outdir = tempFolder();
  Platform.of(cluster).synth({ outdir });
  return readFileSync(join(outdir, cluster.name, 'README.md'), 'utf8');
}

test("has the steps in order, then the cluster's picture", () => {
  expect(readFileSync(join(ROOT, 'dist/pilot-gke/README.md'), 'utf8')).toMatch(
    /`terraform\/`[^]*gcp-deny-exception[^]*patch configmap[^]*kubectl apply[^]*wait application\/acme\.pilot-gke [^]*```mermaid[^]*tenant\.canary[^]*once healthy/,
  );
});

test("has the cluster's own names, and no step that it does not need", () => {
  const readme = readmeOf(new LocalCluster(newPlatform(), 'kind', { environment: 'dev', argocdNamespace: 'gitops' }));
  expect(readme).toContain('kubectl -n gitops wait application/acme.kind ');
  expect(readme).not.toMatch(/terraform|-n argocd/i);
});

test('stops at the client id, for a cluster that has no manifests yet', () => {
  const readme = readmeOf(aks({ clientId: 'pending' }));
  expect(readme).toMatch(/1\. .*`terraform\/`[^]*2\. .*`clientId`/);
  expect(readme).not.toMatch(/kubectl|mermaid/);
});

test('does not change with a claim', () => {
  const [without, withClaim] = [false, true].map((claims) => {
    const cluster = eks();
    const [api, tenant] = [offerApi(cluster), new Tenant(cluster, 'shop')];
    if (claims) api.claim(tenant, 'one', {});
    return readmeOf(cluster);
  });
  expect(withClaim).toBe(without);
});

test('is nothing to a plan', () => {
  const files = readFiles(join(ROOT, 'dist'));
  const base = tempFolder({ ...files, 'pilot-eks/README.md': '# Older' });
  expect(plan({ base, head: tempFolder(files) })).toMatchObject({ changes: [], steps: [] });
});
