import { type Cluster, IamRoleApi } from 'crosswave';
import { RoleAssignment } from 'crosswave/azure/authorization';
import { expect, test } from 'vitest';
import { aks, blocksOf, GROUP, mainOf, newPlatform, rulesOf } from './fixtures';

const IDENTITIES = 'Microsoft.ManagedIdentity/userAssignedIdentities';
const STORAGE = `${GROUP}-data/providers/Microsoft.Storage/storageAccounts/artifacts`;
const PROBE = { scope: `${GROUP}/providers/${IDENTITIES}/crossplane-dev`, actions: [`${IDENTITIES}/read`] };

/** Each assignment's scope, with its actions or the roles to which its condition limits it. */
function accessOf(cluster: Cluster) {
  const main = mainOf(cluster);
  return blocksOf(main, 'azurerm_role_assignment').map(({ scope, role_definition_id: role, condition }) => {
    if (role) return { scope, actions: main[role.replace(/\.\w+$/, '')].permissions.actions };
    const lookups = JSON.stringify(condition).match(/data\.azurerm_role_definition\.\w+/g)!;
    return { scope, grants: lookups.map((address) => main[address].name) };
  });
}

test('a cluster that offers nothing can only read its own identity', () => {
  expect(accessOf(aks(newPlatform(), 'dev'))).toEqual([PROBE]);
});

test("an IamRoleApi manages identities in the cluster's group, and assigns only its table's roles", () => {
  const cluster = aks(newPlatform(), 'dev');
  const access = { read: { azure: [{ role: 'Storage Blob Data Reader', scope: STORAGE }] } };
  cluster.offer(new IamRoleApi(cluster.platform, 'roles', { group: 'acme.io', access }));
  const managing = (type: string) => ['delete', 'read', 'write'].map((verb) => `${type}/${verb}`);

  expect(rulesOf(cluster.platform)).toEqual([]);
  expect(accessOf(cluster)).toEqual([
    {
      scope: GROUP,
      actions: [...managing(IDENTITIES), ...managing(`${IDENTITIES}/federatedIdentityCredentials`)].sort(),
    },
    { scope: STORAGE, grants: ['Storage Blob Data Reader'] },
    PROBE,
  ]);
});

test("a chart's own assignment, and declared actions, get their own scope", () => {
  const cluster = aks(newPlatform(), 'dev');
  const actions = ['Microsoft.Storage/storageAccounts/read'];
  const forProvider = { principalId: 'someone', roleDefinitionName: 'Reader', scope: STORAGE };
  new RoleAssignment(cluster.resources, 'reader', { forProvider });
  cluster.needs({ azure: { controller: [{ actions, scope: STORAGE }] } });

  expect(accessOf(cluster)).toEqual([{ scope: STORAGE, actions }, { scope: STORAGE, grants: ['Reader'] }, PROBE]);
  expect(blocksOf(mainOf(cluster), 'azurerm_role_definition').map(({ scope }) => scope)).toEqual([
    `${GROUP}-data`,
    GROUP,
  ]);
});
