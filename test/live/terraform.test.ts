import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { block, toHcl } from '../../src/authoring/terraform/hcl';
import { aks, CLIENT_ID, eks, gke, newPlatform, SUBSCRIPTION } from '../authoring/clouds/fixtures';
import { busyAks, busyEks, busyGke } from '../authoring/clouds/samples';
import { GKE_ISSUER, onAws, onAzure, onGcp, rolesApi } from '../authoring/organisation/support';
import { AWKWARD_STRINGS } from '../support/awkward';
import { ACCESS } from '../support/catalog';
import { ROOT, tempFolder, writeFiles } from '../support/files';
import { moduleCalls, openTofu } from './support/terraform';

const LONG = `a-long-name-${'x'.repeat(50)}`;

test("every cloud's module is formatted, and valid for the real providers", async () => {
  const platform = newPlatform();
  const clusters = [
    busyEks(platform, `${LONG}a`),
    eks(platform, 'pods', { credentials: 'PodIdentity', eksName: 'Pods_1' }),
    busyGke(platform, `${LONG}g`),
    gke(platform, 'g'),
    busyAks(platform, `${LONG}z`),
    aks(platform, 'new', { clientId: 'pending' }),
  ].map(({ name }) => name);
  const root = tempFolder({ 'main.tf': moduleCalls('dist', clusters) });
  platform.synth({ outdir: join(root, 'dist') });
  const { tofu } = await openTofu(root);

  await tofu('fmt', '-check', '-recursive', 'dist', join(ROOT, 'dist'));
  await tofu('init');
  expect(JSON.parse(await tofu('validate', '-json'))).toMatchObject({ valid: true, diagnostics: [] });
});

test('so is the module of a further account in each cloud, from a cluster in each', async () => {
  const platform = newPlatform();
  const clusters = [
    busyEks(platform, 'east', { credentials: 'PodIdentity', eksName: 'east' }),
    gke(platform, 'west', { oidcIssuer: GKE_ISSUER }),
    busyAks(platform, 'north'),
  ];
  const roles = rolesApi(platform, ACCESS);
  const modules = clusters.flatMap((cluster, index) => {
    const clientId = `${index}${CLIENT_ID.slice(1)}`;
    const accounts = [onAws(cluster, {}, 'aws'), onGcp(cluster, {}, 'gcp'), onAzure(cluster, { clientId }, 'azure')];
    cluster.offer(roles);
    new Tenant(cluster, 'team-a', { account: accounts });
    new Bucket(accounts[0]!.resources, 'old', { adopt: `old-${cluster.name}`, forProvider: { region: 'eu-west-1' } });
    return ['', ...accounts.map(({ name }) => `/accounts/${name}`)].map(
      (below) => `./dist/${cluster.name}/terraform${below}`,
    );
  });
  const root = tempFolder({
    'main.tf': toHcl(modules.map((source, index) => block(['module', `m${index}`], { source }))),
  });
  platform.synth({ outdir: join(root, 'dist') });
  const { tofu } = await openTofu(root);

  await tofu('fmt', '-check', '-recursive', 'dist');
  await tofu('init');
  expect(JSON.parse(await tofu('validate', '-json'))).toMatchObject({ valid: true, diagnostics: [] });
});

// Neither cloud has an emulator, so OpenTofu's mock providers answer. They check the expressions, not the cloud's consent.
test("the GKE and AKS modules apply on mock providers, and give the fleet's exceptions and the client id", async () => {
  const platform = newPlatform();
  busyGke(platform, 'one');
  gke(platform, 'two', { existingIdentity: { email: 'controller@acme-ops.iam.gserviceaccount.com' } });
  busyAks(platform, 'three');
  const email = 'crossplane-one@acme-dev.iam.gserviceaccount.com';
  const role = `/subscriptions/${SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions`;
  const guid = '2a2b9908-6ea1-4ae2-8e65-a410df84e7d1';
  const identity = `/subscriptions/${SUBSCRIPTION}/resourceGroups/g/providers/Microsoft.ManagedIdentity/userAssignedIdentities/i`;
  const mock = (kind: string, type: string, defaults: Record<string, string>) =>
    block([`mock_${kind}`, type], { defaults });
  const mocks = toHcl([
    block(
      ['mock_provider', 'google'],
      {},
      mock('resource', 'google_service_account', {
        email,
        name: `projects/acme-dev/serviceAccounts/${email}`,
        member: `serviceAccount:${email}`,
      }),
    ),
    block(
      ['mock_provider', 'azurerm'],
      {},
      mock('data', 'azurerm_client_config', { subscription_id: SUBSCRIPTION }),
      mock('data', 'azurerm_role_definition', { id: `${role}/${guid}` }),
      mock('resource', 'azurerm_role_definition', { role_definition_resource_id: `${role}/${CLIENT_ID}` }),
      mock('resource', 'azurerm_user_assigned_identity', { id: identity, client_id: CLIENT_ID, principal_id: guid }),
    ),
    block(['run', 'apply']),
  ]);
  const root = tempFolder({
    'main.tf': `${moduleCalls('dist', ['one', 'three'])}output "all" {\n  value = merge(module.one, module.three)\n}\n`,
    'main.tftest.hcl': mocks,
  });
  platform.synth({ outdir: join(root, 'dist') });
  const { tofu, gate } = await openTofu(root);
  await tofu('init');

  const state = await tofu('test', '-verbose');
  const principal = '"principal://iam.googleapis.com/projects/-/serviceAccounts';
  expect(state.replace(/\s+/g, ' ')).toContain(
    `deny_exception_principal = ${principal}/${email}" fleet_deny_exception_principals = ` +
      `[ ${principal}/${email}", ${principal}/controller@acme-ops.iam.gserviceaccount.com", ]`,
  );
  expect(state.split(`GuidEquals {${guid}, ${guid}}`)).toHaveLength(3);

  writeFiles(root, { 'main.tftest.hcl': mocks.replace(/(client_id += ")a/, '$1f') });
  await expect(tofu('test')).rejects.toThrow(/Set the clientId of the cluster three to\s+'f/);
  expect(gate.calls).toEqual([]);
});

test('any text comes back from OpenTofu as it went in', async () => {
  const pieces = fc.constantFrom('$', '%', '{', '}', '~', '\\', '"', 'u0024', '\n', 'a', '\u00e9', '\u{1f600}');
  const random = fc.sample(fc.string({ unit: pieces, maxLength: 8 }), { seed: 5, numRuns: 2000 });
  // Terraform holds every string in Unicode's composed form.
  const texts = [...new Set([...AWKWARD_STRINGS, 'for', '${file("x")}', ...random].map((text) => text.normalize()))];
  const value = { list: texts, map: Object.fromEntries(texts.map((text) => [text, text])) };
  const { tofu } = await openTofu(tempFolder({ 'main.tf': toHcl([block(['output', 'texts'], { value })]) }));

  await tofu('fmt', '-check');
  await tofu('apply', '-auto-approve');
  expect(JSON.parse(await tofu('output', '-json', 'texts'))).toEqual(value);
});
