import { RoleAssignment } from 'crosswave/azure/authorization';
import { FederatedIdentityCredential, UserAssignedIdentity } from 'crosswave/azure/managedidentity';
import { type ComposeScope, type Ref, text } from '../..';
import { type AccessTable, grantId, type IamRoleClaim, wantedGrants } from './access';
import { addServiceAccount } from './service-account';

/** A managed identity that the ServiceAccount uses through a federated credential. Returns its client id. */
export function composeAzure(scope: ComposeScope<'azure'>, xr: IamRoleClaim, table: AccessTable): Ref<string> {
  const { cluster } = scope;
  const identity = new UserAssignedIdentity(scope, 'identity', {
    forProvider: { location: cluster.region, resourceGroupName: cluster.resourceGroup },
  });
  new FederatedIdentityCredential(scope, 'federation', {
    forProvider: {
      parentId: identity.atProvider.id,
      resourceGroupName: cluster.resourceGroup,
      issuer: cluster.issuer,
      subject: text`system:serviceaccount:${xr.namespace}:${xr.spec.serviceAccountName}`,
      audience: ['api://AzureADTokenExchange'],
    },
  });

  const grants = Object.entries(table).map(([name, { azure }]) => [name, azure] as const);
  for (const { id, grant, isWanted } of wantedGrants(xr, table, grants, (one) => grantId(one.role, one.scope))) {
    scope.when(isWanted, () => {
      new RoleAssignment(scope, id, {
        forProvider: {
          principalId: identity.atProvider.principalId,
          // Without it Azure looks the principal up, and fails until a new identity has replicated.
          principalType: 'ServicePrincipal',
          roleDefinitionName: grant.role,
          scope: grant.scope,
        },
      });
    });
  }

  addServiceAccount(scope, xr, {
    'azure.workload.identity/client-id': identity.atProvider.clientId,
    'azure.workload.identity/tenant-id': cluster.tenantId,
  });
  return identity.atProvider.clientId;
}
