import { join } from 'node:path';
import { check, graph, plan } from 'crosswave';
import { expect, test } from 'vitest';
import { readManifestsOrThrow } from '../../../src/base/manifest/read';
import { delivered } from '../../support/deliveries';
import { readFiles } from '../../support/files';
import { eks, newPlatform } from '../../support/platform';
import { findingsOf, issuerOf, synth } from '../clouds/fixtures';

const hub = (changes?: Parameters<typeof delivered>[1]) => delivered('argocd-hub', changes).platform;
const objectsIn = (folder: string): any[] => readManifestsOrThrow([folder]).map(({ object }) => object);
const applicationsIn = (folder: string) => objectsIn(folder).filter(({ kind }) => kind === 'Application');

test('a root stands over each environment, over each cluster, over its charts, and check finds nothing', () => {
  const { outdir, findings } = synth(hub());
  const wayDown = ({ name, children }: any): string[] => [name, ...(children[0] ? wayDown(children[0]) : [])];
  const ways = graph([outdir]).clusters.map(({ name, applications }) => [name, wayDown(applications[0]).join(' > ')]);

  expect(Object.fromEntries(ways)).toMatchObject({
    east: 'acme.hub--root > acme.env--dev > acme.east > acme.east.core',
    west: 'acme.hub--root > acme.env--prod > acme.west > acme.west.core',
  });
  expect(findings).toEqual([]);
  for (const folder of ['.', 'east', '_hub']) expect(check([join(outdir, folder)]).findings).toEqual([]);
});

test('charts go to their cluster by its name, and their projects allow no other', () => {
  const objects = objectsIn(join(synth(hub()).outdir, 'east/apps'));
  const destinations = objects.flatMap(({ spec }) => spec.destinations ?? spec.destination);

  expect(new Set(destinations.map(({ name, server }) => name ?? server))).toEqual(new Set(['east']));
});

test('no name collides, whatever the clusters and environments are called', () => {
  const platform = newPlatform({ delivery: 'argocd-hub' });
  const long = 'a'.repeat(60);
  for (const [name, environment] of [
    ['dev', 'dev'],
    ['env', 'core'],
    ['hub', 'root'],
    [`${long}-1`, `${long}-1`],
    [`${long}-2`, `${long}-2`],
  ]) {
    eks({ environment, oidcIssuer: issuerOf(name.replaceAll('-', '')) }, platform, name);
  }
  const names = applicationsIn(synth(platform).outdir).map(({ metadata }) => metadata.name);

  expect(names).toHaveLength(1 + 5 + 5 * 6);
  expect(new Set(names).size).toBe(names.length);
  expect(names.filter((name) => name.length > 63)).toEqual([]);
});

test('the hub has the health checks of all its clusters, and of no other', () => {
  const patch = (platform) => synth(platform).files['_hub/bootstrap/argocd-cm.patch.yaml'];

  expect(patch(hub())).toContain('iam.aws.m.upbound.io_Role:');
  expect(patch(hub())).toContain('cloudplatform.gcp.m.upbound.io_ServiceAccount:');
  expect(patch(hub({ east: { delivery: 'argocd' } }))).not.toContain('iam.aws');
});

test('a new claim, or a synth of one cluster, touches only that cluster’s folder', () => {
  const { outdir } = synth(hub());
  const changed = ({ changes }) => changes.map(({ file }) => file.slice(outdir.length + 1).split('/')[0]);

  expect(changed(hub({ claims: ['app', 'two'] }).synth({ outdir }))).toEqual(['east']);
  expect(changed(hub().synth({ outdir, clusters: ['east'] }))).toEqual(['east']);
  expect(hub().synth({ outdir })).toMatchObject({ clusters: ['east', 'west'], changes: [] });

  delivered('argocd').platform.synth({ outdir });
  expect(Object.keys(readFiles(outdir)).filter((file) => file.includes('hub/'))).toEqual([]);
});

test('the plan follows a change down to the cluster', () => {
  const base = synth(hub({ tenant: { prune: true } })).outdir;
  const head = synth(hub({ tenant: { prune: true }, claims: [] })).outdir;

  expect(plan({ base, head }).changes).toContainEqual(
    expect.objectContaining({ action: 'destroy', cluster: 'east', object: expect.objectContaining({ kind: 'Role' }) }),
  );
});

test.each([
  ['argocd', 'argocd-hub'],
  ['argocd-hub', 'argocd'],
  ['argocd-hub', 'component-operator'],
  ['component-operator', 'argocd-hub'],
] as const)('going from %s to %s leaves the old delivery behind, and nothing else', (...deliveries) => {
  const [base, head] = deliveries.map((each) => synth(delivered(each, { tenant: { prune: true } }).platform).outdir);
  const { changes, flags, blocked } = plan({ base, head });
  const isDelivery = ({ object }) => /argoproj|cs\.sap|fluxcd/.test(object.apiVersion);

  expect(changes.filter((change) => change.action !== 'update' && !isDelivery(change))).toEqual([]);
  expect(changes).toContainEqual(expect.objectContaining({ action: 'leftover' }));
  expect({ flags, blocked }).toEqual({ flags: [], blocked: false });
});

test.each(['argocdNamespace', 'repoPath'])('a cluster of a hub cannot have a %s of its own', (field) => {
  expect(findingsOf(hub({ east: { [field]: 'other' } }))).toContainEqual(
    expect.objectContaining({ rule: 'hub/setting-differs', path: 'east', field }),
  );
});
