import { kebabCase } from '../../../base/names';
import { sha256 } from '../../../base/text';
import { type Attributes, block, type Block, call, code, commented } from '../../terraform/hcl';
import { expecting, TAGS_VARIABLE, tagsOf, type TerraformModule } from '../../terraform/module';
import type { Workload } from '../controller-name';
import type { DemandReader } from '../demand';
import { sortedGroups, sortedSet } from '../lists';
import { type Access, AZURE_NEEDS, azureAccess, IDENTITIES } from './access';
import type { AzureFacts } from './cloud';

export interface AzureController {
  readonly cluster: string;
  readonly facts: AzureFacts;
  readonly workload: Workload;
  readonly name: string;
  /** The identity's id in Azure Resource Manager. */
  readonly id: string;
  /** Absent until the module has been applied. */
  readonly clientId?: string;
  /** The id of a further subscription. */
  readonly further?: string;
}

export const TOKEN_AUDIENCE = 'api://AzureADTokenExchange';

const CONTROLLER = 'azurerm_user_assigned_identity.controller';

const assigning = (verb: string, source: string): string =>
  `((!(ActionMatches{'Microsoft.Authorization/roleAssignments/${verb}'})) OR ` +
  `(@${source}[Microsoft.Authorization/roleAssignments:RoleDefinitionId] ForAnyOfAnyValues:GuidEquals {%[1]s}))`;
const ONLY_THESE_ROLES = `${assigning('write', 'Request')} AND ${assigning('delete', 'Resource')}`;

/** A name in Terraform, which a reader of a plan can recognise. */
function label(prefix: string, readable: string, whole: string): string {
  return [prefix, ...kebabCase(readable).split('-'), sha256(whole).slice(0, 8)].filter(Boolean).join('_');
}

function assignment(id: string, scope: string, role: Attributes): Block {
  return block(['resource', 'azurerm_role_assignment', id], {
    scope,
    principal_id: code(`${CONTROLLER}.principal_id`),
    // Without the type, Azure looks the new identity up before it has replicated.
    principal_type: 'ServicePrincipal',
    ...role,
  });
}

function acting(controller: AzureController, scope: string, actions: readonly string[]): Block[] {
  const id = label('act_on', scope.split('/').at(-1) ?? '', scope.toLowerCase());
  // A role is defined for a subscription or a resource group, and its name is unique in the whole Entra tenant.
  const home = scope.split('/').slice(0, 5).join('/');
  const definition = {
    name: `${controller.name}-${sha256(`${controller.id} ${scope}`.toLowerCase()).slice(0, 8)}`,
    description: `For the Crossplane providers of the cluster ${controller.cluster}`,
    scope: /\/resourceGroups\//i.test(home) ? home : home.split('/').slice(0, 3).join('/'),
  };
  return [
    block(['resource', 'azurerm_role_definition', id], definition, block(['permissions'], { actions })),
    assignment(id, scope, { role_definition_id: code(`azurerm_role_definition.${id}.role_definition_resource_id`) }),
  ];
}

function granting(scope: string, roles: readonly string[]): Block[] {
  const lookups = roles.map((name) => ({ name, id: label('role', name, `${scope.toLowerCase()} ${name}`) }));
  const guids = lookups.map(({ id }) => code(`basename(data.azurerm_role_definition.${id}.id)`));
  return [
    ...lookups.map(({ name, id }) => block(['data', 'azurerm_role_definition', id], { name, scope })),
    assignment(label('grant_on', scope.split('/').at(-1) ?? '', scope.toLowerCase()), scope, {
      role_definition_name: 'Role Based Access Control Administrator',
      condition_version: '2.0',
      condition: call('format', ONLY_THESE_ROLES, call('join', ', ', guids)),
    }),
  ];
}

function blocksFor(controller: AzureController, accesses: readonly [Access, ...Access[]]): Block[] {
  const { scope } = accesses[0];
  const actions = sortedSet(accesses.flatMap((access) => access.actions ?? []));
  const roles = sortedSet(accesses.flatMap(({ role }) => role ?? []));
  return [
    ...(actions.length > 0 ? acting(controller, scope, actions) : []),
    ...(roles.length > 0 ? granting(scope, roles) : []),
  ];
}

/** What has the `clientId` in the code. */
function ownerOf({ cluster, further }: AzureController): string {
  return further === undefined ? `cluster ${cluster}` : `account ${further} of the cluster ${cluster}`;
}

function clientIdCheck(controller: AzureController): Block {
  const { clientId } = controller;
  const assertion = block(['assert'], {
    condition: call('contains', clientId ? [clientId.toLowerCase()] : [], code(`${CONTROLLER}.client_id`)),
    error_message: call(
      'format',
      `Set the clientId of the ${ownerOf(controller)} to '%s', and run crosswave synth.`,
      code(`${CONTROLLER}.client_id`),
    ),
  });
  return commented(
    'Azure assigns the client id, and the manifests need it.',
    block(['check', 'client_id'], {}, assertion),
  );
}

export function azureModule(controller: AzureController, readDemand: DemandReader): TerraformModule {
  const { cluster, facts, workload, name } = controller;
  // For the probe, which a pending subscription does not have yet.
  const readsItself = { scope: controller.id, actions: [`${IDENTITIES}/read`] };
  const accesses = [...azureAccess(readDemand(AZURE_NEEDS), facts), readsItself];
  return {
    provider: { name: 'azurerm', version: '~> 4.74' },
    variables: { tags: TAGS_VARIABLE },
    blocks: [
      block(['data', 'azurerm_client_config', 'current']),
      block(
        ['resource', 'azurerm_user_assigned_identity', 'controller'],
        { name, resource_group_name: facts.resourceGroup, location: facts.region, tags: tagsOf(cluster) },
        expecting(
          'lower(data.azurerm_client_config.current.subscription_id)',
          facts.account.toLowerCase(),
          `The ${ownerOf(controller)} is in the subscription ${facts.account}. Give this module an azurerm provider for it.`,
        ),
      ),
      block(['resource', 'azurerm_federated_identity_credential', 'controller'], {
        name: workload.name,
        user_assigned_identity_id: code(`${CONTROLLER}.id`),
        issuer: facts.issuer,
        subject: workload.subject,
        audience: [TOKEN_AUDIENCE],
      }),
      ...sortedGroups(accesses, ({ scope }) => scope.toLowerCase()).flatMap((group) => blocksFor(controller, group)),
      clientIdCheck(controller),
    ],
    outputs: {
      client_id: {
        description: `The ${controller.further === undefined ? 'cluster' : 'subscription'}'s clientId.`,
        value: code(`${CONTROLLER}.client_id`),
      },
      principal_id: { description: "The controller's principal.", value: code(`${CONTROLLER}.principal_id`) },
      identity_id: { description: "The controller's managed identity.", value: code(`${CONTROLLER}.id`) },
    },
  };
}
