import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { synthExample } from '../support/examples';
import { prepareInstall } from './support/install';
import { isTrue } from './support/rig';

const scratch = mkdtempSync(join(tmpdir(), 'crosswave-'));
afterAll(() => rmSync(scratch, { recursive: true }));
beforeAll(async () => {
  for (const file of ['postgres.ts', 'many-accounts.ts']) await synthExample(file, join(scratch, file));
});

async function installed(file: string, cluster: string, onFinished: (stop: () => Promise<void>) => void) {
  const install = await prepareInstall(cluster, { dist: join(scratch, file) });
  onFinished(() => install.stop());
  await install.bootstrap();
  await install.settled();
  return install;
}

test.concurrent('GKE provisions into another project, and into AWS', async ({ expect, onTestFinished }) => {
  const { standIn } = await installed('many-accounts.ts', 'prod-gke', onTestFinished);
  const places = standIn.cloud.writes.map(({ type, account }) => `${type.split('.').at(-1)} ${account}`);
  expect(new Set(places)).toEqual(new Set(['gcp acme-marketing', 'aws 777788889999']));
});

test.concurrent(
  'a database and its password outlive the claim, and the next one finds both',
  async ({ expect, onTestFinished }) => {
    const install = await installed('postgres.ts', 'prod-eks', onTestFinished);
    const { api } = install.rig;
    const claim = {
      apiVersion: 'platform.acme.io/v1alpha1',
      kind: 'PostgresDatabase',
      namespace: 'orders',
      name: 'orders',
    };
    const instances = () => api.list({ apiVersion: 'rds.aws.m.upbound.io/v1beta1', kind: 'Instance' });
    const [first] = await instances();
    const { name, key } = first!.spec.forProvider.passwordSecretRef;
    const secret = { apiVersion: 'v1', kind: 'Secret', namespace: 'orders', name };
    // The stand-in generates no password, so the test does as the provider would.
    const { data } = await api.patch(secret, { stringData: { [key]: 'generated' } }, { fieldManager: 'provider' });

    await api.delete(claim, { propagationPolicy: 'Foreground' });
    const second = await install.waitFor('Argo CD to make the claim again', async () =>
      (await instances()).find((one) => one.metadata.uid !== first!.metadata.uid && isTrue(one, 'Ready')),
    );
    await install.settled();

    expect(second.spec.forProvider).toEqual(first!.spec.forProvider);
    expect((await api.get(secret)).data).toEqual(data);
    expect((await api.get(claim)).status.password).toEqual({ secretName: name, key });
    const writes = install.standIn.cloud.writes.filter(({ verb }) => verb !== 'update');
    expect(writes.map(({ verb, type }) => `${verb} ${type}`)).toEqual([
      'create SubnetGroup.rds.aws',
      'create Instance.rds.aws',
    ]);
  },
);
