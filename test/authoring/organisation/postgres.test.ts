import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { render } from 'crosswave';
import { synthExample } from '../../support/examples';
import { readHcl } from '../clouds/fixtures';
import { isAllowed } from '../clouds/simulate';
import { policyIn } from './support';

const EXTERNAL_NAME = 'crossplane.io/external-name';

test('the example’s database and password outlive the claim, and a claim that is made again finds both', async () => {
  const { objects, result } = await synthExample('postgres.ts');
  const claim = objects.find(({ kind }) => kind === 'PostgresDatabase')!;
  const made = (metadata = {}, options: object = { settle: true }): any =>
    render({ xr: { ...claim, metadata: { ...claim.metadata, ...metadata } }, from: objects, ...options }).resources;
  const { database, subnets, ...others } = made({ uid: 'first' });
  const { identifier, passwordSecretRef, autoGeneratePassword } = database.spec.forProvider;

  expect(others).toEqual({});
  for (const { spec } of [database, subnets])
    expect(spec.managementPolicies).toEqual(['Observe', 'Create', 'Update', 'LateInitialize']);
  expect(subnets.spec.forProvider.subnetIds).toEqual(['subnet-0a1b2c3d4e5f60001', 'subnet-0a1b2c3d4e5f60002']);
  expect(identifier).toMatch(/^(?=.{1,63}$)[a-z][a-z0-9]*(-[a-z0-9]+)*$/);

  // The provider fills a Secret that is there, and would own one that it had to create.
  expect([autoGeneratePassword, passwordSecretRef.key]).toEqual([true, 'orders']);
  expect(objects.filter(({ kind }) => kind === 'Secret')).toEqual([
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: {
        name: passwordSecretRef.name,
        namespace: 'orders',
        annotations: { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' },
      },
    },
  ]);

  expect(made({ uid: 'second' }).database.metadata.annotations[EXTERNAL_NAME]).toBe(identifier);
  expect(made({ name: 'other' }).database.spec.forProvider.identifier).not.toBe(identifier);
  const found = structuredClone(database);
  found.metadata.annotations[EXTERNAL_NAME] = 'db-ABCDEF';
  expect(made({}, { observed: [found] }).database.metadata.annotations[EXTERNAL_NAME]).toBe('db-ABCDEF');

  const policy = policyIn(readHcl(readFileSync(join(result.outdir, 'prod-eks/terraform/main.tf'), 'utf8')));
  const arn = 'arn:aws:rds:eu-central-1:111122223333:db:';
  expect(await isAllowed(policy, 'rds:ModifyDBInstance', arn + identifier)).toBe(true);
  expect(await isAllowed(policy, 'rds:ModifyDBInstance', `${arn}billing`)).toBe(false);
  expect(await isAllowed(policy, 'rds:DeleteDBInstance', arn + identifier)).toBe(false);
});
