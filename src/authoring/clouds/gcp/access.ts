import {
  actionsFor,
  controlledByClaims,
  type Demand,
  externalNameOf,
  isExactName,
  isExisting,
  settingOf,
  type Use,
  warnUnlessDeclared,
  warnUnlessGrants,
} from '../demand';
import type { GcpGrant } from '../permissions';
import { hasFields, isAbsentOr, isText, type NeedsShape } from '../read-needs';

export const PROJECT_ID = /^[a-z][-a-z0-9]{4,28}[a-z0-9]$/;
const ACCOUNT_ID = PROJECT_ID;
// These go into CEL, and can hold no quote.
const ROLE = /^(?:(?:projects|organizations)\/[\w-]+\/)?roles\/[\w.]+$/;
const BUCKET = /^[a-z0-9][a-z0-9._-]*$/;
const BUCKETS = /^[a-z0-9][a-z0-9._-]*\*?$/;

/** What a grant is made on, as its permissions start. */
const TARGETS = {
  project: 'resourcemanager.projects',
  buckets: 'storage.buckets',
  accounts: 'iam.serviceAccounts',
};

const isPermission = isText(/^[a-z][\w./-]*\.\w+\.\w+$/);
const hasGrantFields = hasFields({
  role: isText(ROLE),
  bucket: isAbsentOr(isText(BUCKETS)),
  onServiceAccounts: isAbsentOr((value) => typeof value === 'boolean'),
  project: isAbsentOr(isText(PROJECT_ID)),
});

export const GCP_NEEDS: NeedsShape<string, GcpGrant> = {
  controller: {
    accepts: (value) => isPermission(value) && !Object.values(TARGETS).some((on) => value === `${on}.setIamPolicy`),
    description:
      'one permission, and not the setIamPolicy of projects, buckets or service accounts (list those roles in `grants`)',
    example: 'pubsub.topics.create',
  },
  grants: {
    accepts: (value) => hasGrantFields(value) && !((value as GcpGrant).bucket && (value as GcpGrant).onServiceAccounts),
    description: 'a `role`, with at most one of `bucket` and `onServiceAccounts`, and an optional `project`',
    example: { role: 'roles/storage.objectViewer', bucket: 'acme-artifacts' },
  },
};

/** Some permissions, and the limits within which the controller has them. */
export interface Access {
  /** Names the custom role that holds the permissions. */
  readonly purpose: string;
  readonly project: string;
  readonly permissions: readonly string[];
  /** Only this bucket or, with a `*`, these. */
  readonly bucket?: string;
  /** Only this service account, by its id. */
  readonly account?: string;
  /** Only to grant or revoke this role. */
  readonly grants?: string;
}

export interface Home {
  readonly project: string;
  /** The buckets that the platform names. */
  readonly mintedBuckets: string;
}

function granting({ role, bucket, onServiceAccounts, project }: GcpGrant, home: Home): Access {
  const target = bucket ? 'buckets' : onServiceAccounts ? 'accounts' : 'project';
  const verbs = ['getIamPolicy', 'setIamPolicy', ...(target === 'project' ? ['get'] : [])];
  return {
    purpose: `grant_on_${target}`,
    project: project ?? home.project,
    permissions: verbs.map((verb) => `${TARGETS[target]}.${verb}`),
    bucket,
    grants: role,
  };
}

function wholeProject(project: string, target: keyof typeof TARGETS, verbs: readonly string[]): Access {
  return { purpose: 'controller', project, permissions: verbs.map((verb) => `${TARGETS[target]}.${verb}`) };
}

/** A condition cannot name a service account, so only one that exists can be singled out. */
function serviceAccount(use: Use, project: string): Access[] {
  const account = externalNameOf(use);
  if (!isExisting(use) || account === undefined) {
    return [
      wholeProject(project, 'accounts', actionsFor(use, { read: 'get', write: 'create update', delete: 'delete' })),
    ];
  }
  if (!isExactName(use, account, ACCOUNT_ID)) return [];
  const bound = actionsFor(use, { read: 'get', write: 'update', delete: 'delete' }).map((verb) => ({
    purpose: `${verb === 'get' ? 'read' : verb}_account`,
    project,
    permissions: [`iam.serviceAccounts.${verb}`],
    account,
  }));
  // Its bindings go with it, and the provider must still see that it is gone.
  return use.verbs.includes('delete') ? [...bound, wholeProject(project, 'accounts', ['get'])] : bound;
}

function bucket(use: Use, project: string, { mintedBuckets }: Home): Access[] {
  const given = externalNameOf(use) ?? use.object?.metadata?.name;
  if (given !== undefined && !isExactName(use, given, BUCKET)) return [];
  const isNew = use.source.adopts === undefined;
  const name = given === undefined || (isNew && given.startsWith(mintedBuckets.slice(0, -1))) ? mintedBuckets : given;
  const limited = actionsFor(use, { read: 'get', write: 'update', delete: 'delete' }).map((verb) => ({
    purpose: `${verb}_buckets`,
    project,
    permissions: [`storage.buckets.${verb}`],
    bucket: name,
  }));
  // Creation is checked against the project.
  return isNew && use.verbs.includes('write') ? [...limited, wholeProject(project, 'buckets', ['create'])] : limited;
}

/** A chart's own member says what it grants. For a composed one, its API must. */
function member(target: keyof typeof TARGETS) {
  return (use: Use, project: string, home: Home): Access[] => {
    if (use.verbs.length === 1) return [wholeProject(project, target, ['getIamPolicy'])];
    const onServiceAccounts = target === 'accounts';
    const role = settingOf(use, 'role') ?? (onServiceAccounts ? 'roles/iam.workloadIdentityUser' : undefined);
    const name = target === 'buckets' ? settingOf(use, 'bucket')?.replace(/^b\//, '') : undefined;
    if (role === undefined || (target === 'buckets' && name === undefined)) {
      warnUnlessGrants(use);
      return [];
    }
    const isSound = isExactName(use, role, ROLE) && (name === undefined || isExactName(use, name, BUCKET));
    return isSound ? [granting({ role, bucket: name, onServiceAccounts, project }, home)] : [];
  };
}

const KINDS: Readonly<Record<string, (use: Use, project: string, home: Home) => Access[]>> = {
  'ServiceAccount.cloudplatform': serviceAccount,
  'ServiceAccountIAMMember.cloudplatform': member('accounts'),
  'ProjectIAMMember.cloudplatform': member('project'),
  'Bucket.storage': bucket,
  'BucketIAMMember.storage': member('buckets'),
};

function accessFor(use: Use, home: Home): Access[] {
  const known = KINDS[use.kind];
  if (!known) warnUnlessDeclared(use);
  const project = settingOf(use, 'project') ?? home.project;
  return known && isExactName(use, project, PROJECT_ID) ? known(use, project, home) : [];
}

export function gcpAccess({ uses, controller, grants }: Demand<string, GcpGrant>, home: Home): Access[] {
  const adopted = controlledByClaims(uses, 'Bucket.storage').filter((name) => BUCKET.test(name));
  // What may be granted on the buckets that the cluster mints may be granted on one that took the place of such.
  const onAdopted = grants
    .filter((grant) => grant.bucket === home.mintedBuckets)
    .flatMap((grant) => adopted.map((name) => ({ ...grant, bucket: name })));
  return [
    ...uses.flatMap((use) => accessFor(use, home)),
    ...controller.map((permission) => ({ purpose: 'controller', project: home.project, permissions: [permission] })),
    ...[...grants, ...onAdopted].map((grant) => granting(grant, home)),
  ];
}
