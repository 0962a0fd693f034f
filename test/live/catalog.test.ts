import { afterAll, beforeAll, expect, test } from 'vitest';
import { render, schema as s } from 'crosswave';
import { objectsOf } from 'crosswave/testing';
import { crdsOfXrd } from '../../src/analysis/schema/definition';
import { iamRole, staticSite, withCatalog } from '../support/catalog';
import { synthExample } from '../support/examples';
import { aks, all, eks, gke, offerApi } from '../support/platform';
import { isTrue, type Rig, startRig, waitFor } from './support/rig';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ crds: ['crossplane', '*.m.upbound.io'] });
  await rig.api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team-a' } });
});
afterAll(() => rig?.stop());

/** The API server takes the claim, what it composes, and the status that it is given. */
async function expectAccepted(xr, from: any[]) {
  const xrd = from.find(({ spec }) => spec?.names?.kind === xr.kind);
  await rig.api.apply(xrd, { dryRun: true });
  const crd = await rig.api.apply(crdsOfXrd(xrd)[0]);
  await waitFor(`${xr.kind} to be served`, async () => isTrue(await rig.api.get(crd), 'Established'));
  const claim = await rig.api.apply(xr);

  const result: any = render({ xr: claim, from, settle: true });
  const resources = Object.values<any>(result.resources);
  expect(resources.length).toBeGreaterThan(1);
  for (const resource of resources) await rig.api.create(resource, { dryRun: true });
  const { conditions, ...status } = result.xr.status;
  expect(conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
  expect((await rig.api.patch(claim, { status }, { subresource: 'status' })).status).toMatchObject(status);
}

const LONGEST = `9.${'n'.repeat(61)}`;

test.each([
  { given: 'IamRole on AWS', make: eks, xr: iamRole({}, LONGEST) },
  { given: 'IamRole on GCP', make: gke, xr: iamRole({ access: ['read', 'report'] }, LONGEST) },
  { given: 'IamRole on Azure', make: aks, xr: iamRole({}, LONGEST) },
  { given: 'StaticSite', make: eks, xr: staticSite({}, LONGEST) },
])('the API server accepts all that $given renders', ({ make, xr }) =>
  expectAccepted(xr, objectsOf(withCatalog(make()))),
);

test.each([
  { file: 'web-app.ts', kind: 'WebApp' },
  { file: 'report-store.ts', kind: 'ReportStore' },
])('the API server accepts all that $file renders', async ({ file, kind }) => {
  const { objects } = await synthExample(file);
  await expectAccepted(
    { ...objects.find((object) => object.kind === kind), metadata: { name: LONGEST, namespace: 'team-a' } },
    objects,
  );
});

test('the API server holds a claim to the rules of its schema', async () => {
  await expectAccepted(iamRole({}, 'fixed'), objectsOf(withCatalog(eks())));
  await expect(rig.api.apply(iamRole({ serviceAccountName: 'other' }, 'fixed'))).rejects.toThrow('cannot change');
  await expect(rig.api.apply(iamRole({ serviceAccountName: 'default' }, 'open'))).rejects.toThrow('every pod');
});

test('immutable strings in a list or a map need the bounds that synth asks for', async () => {
  const fixed = s.string({ immutable: true, maxLength: 253 });
  const fields = [
    s.map(fixed, { maxProperties: 100 }),
    s.array(s.object({ name: s.string(), zone: fixed }), { key: 'name', maxItems: 100 }),
  ];
  for (const field of fields) {
    const cluster = eks();
    offerApi(cluster, { spec: { field } });
    const [bounded] = crdsOfXrd(all(cluster, 'CompositeResourceDefinition')[0]);
    const unbounded = JSON.parse(JSON.stringify(bounded), (key, value) => (key.startsWith('max') ? undefined : value));
    await rig.api.apply(bounded, { dryRun: true });
    await expect(rig.api.apply(unbounded, { dryRun: true })).rejects.toThrow('exceeds budget');
  }
});
