import { sha256 } from '../../../base/text';
import { block, type Block, code, commented, type Value } from '../../terraform/hcl';
import type { TerraformModule } from '../../terraform/module';
import type { Workload } from '../controller-name';
import type { DemandReader } from '../demand';
import { inBatches, sortedGroups, sortedSet } from '../lists';
import { type Access, GCP_NEEDS, gcpAccess } from './access';
import type { GcpFacts } from './cloud';

export interface GcpController {
  readonly cluster: string;
  readonly facts: GcpFacts;
  readonly workload: Workload;
  readonly accountId: string;
}

/** In each GKE cluster's folder. A list in one file would tie every cluster's change to the others'. */
export const DENY_EXCEPTION_FILE = 'bootstrap/gcp-deny-exception.txt';

/** A deny policy does not take the `serviceAccount:` form. */
export function denyException(email: string): string {
  return `principal://iam.googleapis.com/projects/-/serviceAccounts/${email}`;
}

// IAM's limits: the values of `hasOnly`, the operators of a condition, and one member's bindings to one role.
const ROLES_PER_CONDITION = 10;
const BUCKETS_PER_CONDITION = 10;
const BINDINGS_PER_ROLE = 20;

const CONTROLLER = 'google_service_account.controller';
const digest = (text: string): string => sha256(text).slice(0, 8);

function isBucket(name: string): string {
  const path = `projects/_/buckets/${name}`;
  return name.endsWith('*') ? `resource.name.startsWith('${path.slice(0, -1)}')` : `resource.name == '${path}'`;
}

function grantsOnly(roles: readonly string[]): string {
  const list = roles.map((role) => `'${role}'`).join(', ');
  return `api.getAttribute('iam.googleapis.com/modifiedGrantsByRole', []).hasOnly([${list}])`;
}

/** One condition for each binding. An empty one sets no limit. */
function conditionsOf(accesses: readonly Access[]): string[] {
  const targets = sortedGroups(accesses, ({ bucket }) => bucket ?? '').map((group) => ({
    bucket: group[0].bucket,
    roles: sortedSet(group.flatMap(({ grants }) => grants ?? [])),
  }));
  return sortedGroups(targets, ({ roles }) => roles.join()).flatMap((group) => {
    const buckets = group.flatMap(({ bucket }) => (bucket === undefined ? [] : isBucket(bucket)));
    const where = inBatches(buckets, BUCKETS_PER_CONDITION).map((batch) => `(${batch.join(' || ')})`);
    const what = inBatches(group[0].roles, ROLES_PER_CONDITION).map(grantsOnly);
    if (where.length === 0) return what.length > 0 ? what : [''];
    return what.length === 0 ? where : where.flatMap((place) => what.map((roles) => `${place} && ${roles}`));
  });
}

function customRole({ cluster, accountId }: GcpController, id: string, accesses: [Access, ...Access[]]): Block {
  const { purpose, project } = accesses[0];
  return block(['resource', 'google_project_iam_custom_role', id], {
    project,
    // At most 64 characters, and no dash.
    role_id: `${accountId.replaceAll('-', '_')}.${id}`,
    title: `${accountId}: ${purpose.replaceAll('_', ' ')}`,
    description: `For the Crossplane providers of the cluster ${cluster}`,
    permissions: sortedSet(accesses.flatMap(({ permissions }) => permissions)),
  });
}

const holder = (role: string): Block['attributes'] => ({
  role: code(`google_project_iam_custom_role.${role}.name`),
  member: code(`${CONTROLLER}.member`),
});

function projectBinding(role: string, project: string, expression: string): Block {
  const id = expression ? `${role}_${digest(expression)}` : role;
  const condition = expression ? [block(['condition'], { title: id, expression })] : [];
  return block(['resource', 'google_project_iam_member', id], { project, ...holder(role) }, ...condition);
}

function accountBinding({ facts, accountId }: GcpController, role: string, project: string, account: string): Block {
  const isItself = project === facts.account && account === accountId;
  return block(
    [
      'resource',
      'google_service_account_iam_member',
      isItself && role === 'read_account' ? 'probe' : `${role}_${account}`,
    ],
    {
      service_account_id: isItself
        ? code(`${CONTROLLER}.name`)
        : `projects/${project}/serviceAccounts/${account}@${project}.iam.gserviceaccount.com`,
      ...holder(role),
    },
  );
}

/** The custom role for one purpose in one project, and its bindings. */
function blocksFor(controller: GcpController, accesses: [Access, ...Access[]]): Block[] {
  const { purpose, project } = accesses[0];
  const id = project === controller.facts.account ? purpose : `${purpose}_${digest(project)}`;
  const accounts = sortedSet(accesses.flatMap(({ account }) => account ?? []));
  if (accounts.length > 0) {
    const bindings = accounts.map((account) => accountBinding(controller, id, project, account));
    return [customRole(controller, id, accesses), ...bindings];
  }
  return inBatches(conditionsOf(accesses), BINDINGS_PER_ROLE).flatMap((conditions, index) => {
    const role = index === 0 ? id : `${id}_${index + 1}`;
    return [customRole(controller, role, accesses), ...conditions.map((one) => projectBinding(role, project, one))];
  });
}

export function mayActAsController(id: string, role: string, member: Value): Block {
  const binding = { service_account_id: code(`${CONTROLLER}.name`), role, member };
  return block(['resource', 'google_service_account_iam_member', id], binding);
}

/** `trust` says who may act as the controller's service account. */
export function gcpModule(
  controller: GcpController,
  trust: readonly Block[],
  readDemand: DemandReader,
): TerraformModule {
  const { cluster, facts, accountId } = controller;
  const home = { project: facts.account, mintedBuckets: `${facts.namePrefix}*` };
  const accesses = gcpAccess(readDemand(GCP_NEEDS), home);
  return {
    provider: { name: 'google', version: '~> 7.33' },
    variables: {},
    blocks: [
      block(['resource', 'google_service_account', 'controller'], {
        project: facts.account,
        account_id: accountId,
        display_name: `Crossplane on ${cluster}`,
      }),
      ...trust,
      ...sortedGroups(accesses, ({ purpose, project }) => `${purpose} ${project}`).flatMap((group) =>
        blocksFor(controller, group),
      ),
    ],
    outputs: {
      service_account_email: { description: "The controller's service account.", value: code(`${CONTROLLER}.email`) },
      deny_exception_principal: {
        description: "The controller, as a deny rule's exception_principals takes it.",
        value: code(`"${denyException(`\${${CONTROLLER}.email}`)}"`),
      },
    },
  };
}

/** For the project that a GKE cluster is in. */
export function gkeModule(controller: GcpController, readDemand: DemandReader): TerraformModule {
  const { facts, workload } = controller;
  const member = `serviceAccount:${facts.workloadPool}[${workload.namespace}/${workload.name}]`;
  const trust = commented(
    "Every cluster of the project matches this member, so the ServiceAccount's name holds the cluster's.",
    mayActAsController('workload_identity', 'roles/iam.workloadIdentityUser', member),
  );
  const module = gcpModule(controller, [trust], readDemand);
  const dist = '${path.module}/../..';
  const fleet = {
    description: 'The same for every GKE cluster whose folder is beside that of this one.',
    value: code(`[for name in fileset("${dist}", "*/${DENY_EXCEPTION_FILE}") : trimspace(file("${dist}/\${name}"))]`),
  };
  return { ...module, outputs: { ...module.outputs, fleet_deny_exception_principals: fleet } };
}
