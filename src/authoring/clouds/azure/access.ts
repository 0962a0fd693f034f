import {
  actionsFor,
  type Demand,
  externalNameOf,
  isExactName,
  isExisting,
  settingOf,
  type Use,
  warnUnlessDeclared,
  warnUnlessGrants,
} from '../demand';
import type { AzureActions, AzureGrant } from '../permissions';
import { hasFields, isAbsentOr, isSome, isText, type NeedsShape } from '../read-needs';
import type { AzureFacts } from './cloud';

const SCOPE = /^\/subscriptions\/[0-9a-f-]{36}(?:\/[^/*\s]+)*$/i;
const IDENTITY_KIND = 'UserAssignedIdentity.managedidentity';
export const IDENTITIES = 'Microsoft.ManagedIdentity/userAssignedIdentities';

export const AZURE_NEEDS: NeedsShape<AzureActions, AzureGrant> = {
  controller: {
    accepts: hasFields({
      actions: isSome(isText(/^(?!Microsoft\.Authorization\/(?:\*|roleAssignments\/(?!read$)))\w[\w.]*\/[\w./*-]+$/i)),
      scope: isAbsentOr(isText(SCOPE)),
    }),
    description: '`actions` that assign no role (list those in `grants`), and an optional `scope`',
    example: { actions: ['Microsoft.Storage/storageAccounts/read'] },
  },
  grants: {
    accepts: hasFields({ role: isText(/\S/), scope: isText(SCOPE) }),
    description: "a `role`'s name, and a `scope` that is the id of a subscription or of something in one",
    example: { role: 'Reader', scope: '/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/acme' },
  },
};

export function groupId({ account, resourceGroup }: AzureFacts, name = resourceGroup): string {
  return `/subscriptions/${account}/resourceGroups/${name}`;
}

export function identityId(group: string, name: string): string {
  return `${group}/providers/${IDENTITIES}/${name}`;
}

/** Actions, or a role to assign, at a scope. */
export interface Access {
  readonly scope: string;
  readonly actions?: readonly string[];
  readonly role?: string;
}

function managing(use: Use, type: string, scope: string): Access {
  return {
    scope,
    actions: actionsFor(use, { read: `${type}/read`, write: `${type}/write`, delete: `${type}/delete` }),
  };
}

const groupOfId = (id = ''): string | undefined => /^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+/i.exec(id)?.[0];

/** A scope must exist, so only what is observed or adopted can be singled out from its resource group. */
function identity(use: Use, facts: AzureFacts): Access[] {
  const id = isExisting(use) ? externalNameOf(use) : undefined;
  const own = managing(use, IDENTITIES, id ?? groupId(facts, settingOf(use, 'resourceGroupName')));
  // Its role assignments go with it, and the provider must still see that it is gone.
  const group = use.verbs.includes('delete') && groupOfId(id);
  return group ? [own, { scope: group, actions: [`${IDENTITIES}/read`] }] : [own];
}

function credential(use: Use, facts: AzureFacts): Access[] {
  const parent = settingOf(use, 'parentId');
  const ofAdopted = use.adopted?.kind === IDENTITY_KIND ? use.adopted.name : use.source.adopts && parent;
  const scope = ofAdopted ?? groupOfId(parent) ?? groupId(facts, settingOf(use, 'resourceGroupName'));
  return [managing(use, `${IDENTITIES}/federatedIdentityCredentials`, scope)];
}

/** A chart's own assignment says what it grants. For a composed one, its API must. */
function assignment(use: Use, facts: AzureFacts): Access[] {
  const [role, scope] = [settingOf(use, 'roleDefinitionName'), settingOf(use, 'scope')];
  if (use.verbs.length === 1) {
    const actions = ['Microsoft.Authorization/roleAssignments/read', 'Microsoft.Authorization/roleDefinitions/read'];
    return [{ scope: scope ?? groupId(facts), actions }];
  }
  if (role !== undefined && scope !== undefined) return [{ role, scope }];
  warnUnlessGrants(use);
  return [];
}

const KINDS: Readonly<Record<string, (use: Use, facts: AzureFacts) => Access[]>> = {
  [IDENTITY_KIND]: identity,
  'FederatedIdentityCredential.managedidentity': credential,
  'RoleAssignment.authorization': assignment,
};

function accessFor(use: Use, facts: AzureFacts): Access[] {
  const known = KINDS[use.kind];
  if (!known) warnUnlessDeclared(use);
  return known?.(use, facts).filter(({ scope }) => isExactName(use, scope, SCOPE)) ?? [];
}

export function azureAccess(demand: Demand<AzureActions, AzureGrant>, facts: AzureFacts): Access[] {
  return [
    ...demand.uses.flatMap((use) => accessFor(use, facts)),
    ...demand.controller.map(({ actions, scope }) => ({ actions, scope: scope ?? groupId(facts) })),
    ...demand.grants,
  ];
}
