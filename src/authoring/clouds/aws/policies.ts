import { isRecord, stringAt, valueAt } from '../../../base/manifest/object';
import type { Attributes } from '../../terraform/hcl';
import {
  actionsFor,
  controlledByClaims,
  type Demand,
  externalNameOf,
  isExactName,
  settingOf,
  type Use,
  warn,
  warnUnlessDeclared,
  warnUnlessGrants,
} from '../demand';
import { sortedGroups, sortedSet } from '../lists';
import type { AwsStatement } from '../permissions';
import { hasFields, isAbsentOr, isSome, isText, type NeedsShape } from '../read-needs';
import { AWS_KINDS, type AwsKind, BOUNDED_ACTIONS, type ResourceType } from './actions';
import type { AwsFacts } from './cloud';

type AwsDemand = Demand<AwsStatement, AwsStatement>;

const isString = (value: unknown): boolean => typeof value === 'string';
const isMapOf = (test: (value: unknown) => boolean) => (value: unknown) =>
  isRecord(value) && Object.values(value).every(test);

const STATEMENT = {
  accepts: hasFields({
    actions: isSome(isText(/^(?:\*|[\w-]+:[\w*?]+)$/)),
    resources: isSome(isText(/^(?:\*$|arn:(?:[^:]*:){4}.)/)),
    conditions: isAbsentOr(isMapOf(isMapOf((value) => isString(value) || isSome(isString)(value)))),
  }),
  description: 'a statement with `actions`, ARNs in `resources`, and optional `conditions` whose values are strings',
  example: { actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] },
};
export const AWS_NEEDS: NeedsShape<AwsStatement, AwsStatement> = { controller: STATEMENT, grants: STATEMENT };

/** With no `*`, `?` or `${`. A slash is part of an IAM path. */
const EXACT_NAME = /^[\w+=,.@/-]+$/;

function arnOf({ partition, account }: AwsFacts, type: ResourceType, name: string): string {
  return type === 'bucket' ? `arn:${partition}:s3:::${name}` : `arn:${partition}:iam::${account}:${type}/${name}`;
}

/** IAM looks up what is missing by its name alone, and what exists by its path and name. */
function ownNames(use: Use): string[] {
  const name = externalNameOf(use) ?? stringAt(use.object, 'metadata', 'name') ?? '';
  return sortedSet([name, `${settingOf(use, 'path')?.slice(1) ?? ''}${name}`]);
}

/** The names of the chart's own resources, by type and then by `=<cloud name>` or `@<object name>`. */
function nameIndex(uses: readonly Use[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  const add = (key: string, names: string[]): void => void index.set(key, [...(index.get(key) ?? []), ...names]);
  for (const use of uses) {
    const known = AWS_KINDS[use.kind];
    if (!use.object || !known || known.parent) continue;
    add(`${known.on}=${externalNameOf(use)}`, ownNames(use));
    add(`${known.on}@${use.object.metadata?.name}`, ownNames(use));
  }
  return index;
}

/** The names that a chart's own resource acts on, where the code tells them. */
function namesOf(use: Use, { on, parent }: AwsKind, index: ReadonlyMap<string, string[]>): string[] | undefined {
  if (!use.object) return use.adopted && (parent && AWS_KINDS[use.adopted.kind]?.on === on ? [use.adopted.name] : []);
  if (!parent) return ownNames(use);
  const name = settingOf(use, parent);
  if (name !== undefined) return index.get(`${on}=${name}`) ?? [name];
  return index.get(`${on}@${settingOf(use, `${parent}Ref`, 'name')}`);
}

function warnIfUnbounded(use: Use, { permissionsBoundary }: AwsFacts): void {
  const isPrincipal = use.kind === 'Role.iam' || use.kind === 'User.iam';
  if (!isPrincipal || !use.object || use.adopted || !use.verbs.includes('write')) return;
  if (settingOf(use, 'permissionsBoundary') === permissionsBoundary) return;
  warn(
    use,
    'identity/no-boundary',
    `This ${use.source.kind} lacks the cluster's permissions boundary, so the controller may not create it or change its access.`,
    `Set forProvider.permissionsBoundary to "${permissionsBoundary}", or use \`lifecycle: 'observe'\`.`,
  );
}

/**
 * A bucket's ARN names no account, and Crossplane adopts whatever has the name. Without this, a stranger who made the
 * bucket first would get a tenant's data. A bucket that does not exist yet has no owner to compare.
 */
function inOwnAccount({ account }: AwsFacts): AwsStatement['conditions'] {
  return { StringEqualsIfExists: { 'aws:ResourceAccount': account } };
}

function statementsFor(
  use: Use,
  facts: AwsFacts,
  index: ReadonlyMap<string, string[]>,
  adopted: ReadonlySet<string>,
): AwsStatement[] {
  const known = AWS_KINDS[use.kind];
  if (!known) {
    warnUnlessDeclared(use);
    return [];
  }
  if (known.gives) warnUnlessGrants(use);
  warnIfUnbounded(use, facts);

  const minted = `${facts.namePrefix}*`;
  const names = namesOf(use, known, index)?.filter((name) => isExactName(use, name, EXACT_NAME));
  const arns = (list: readonly string[]): string[] => list.map((name) => arnOf(facts, known.on, name));
  const service = known.on === 'bucket' ? 's3' : 'iam';
  // The prefix, so that the policy does not grow with each resource that we name.
  const isMinted = (name: string): boolean => name.startsWith(facts.namePrefix);
  const targets = names?.map((name) => (isMinted(name) && !adopted.has(name) ? minted : name)) ?? [minted];
  const statements = targets.map((name) => ({
    actions: actionsFor(use, known).map((action) => `${service}:${action}`),
    resources: arns([name]),
    conditions: known.on === 'bucket' && isMinted(name) ? inOwnAccount(facts) : undefined,
  }));
  const wipes = valueAt(use.object, 'spec', 'forProvider', 'forceDestroy') === true && use.verbs.includes('delete');
  if (!wipes || use.kind !== 'Bucket.s3' || !names) return statements;
  const actions = ['s3:DeleteObject', 's3:DeleteObjectVersion', 's3:ListBucketVersions'];
  return [...statements, { actions, resources: arns(names.flatMap((name) => [name, `${name}/*`])) }];
}

/** The same access in few statements, since IAM limits a policy's size. */
function allowing(statements: readonly AwsStatement[]): Attributes[] {
  const conditionsOf = ({ conditions }: Partial<AwsStatement>): string => JSON.stringify(conditions ?? {});
  const single = statements.flatMap(({ resources, ...rest }) => resources.map((resource) => ({ ...rest, resource })));
  const byResource = sortedGroups(single, (one) => conditionsOf(one) + one.resource).map((group) => ({
    ...group[0],
    actions: sortedSet(group.flatMap(({ actions }) => actions)),
  }));
  return sortedGroups(byResource, (one) => conditionsOf(one) + one.actions.join()).map((group) => ({
    Effect: 'Allow',
    Action: group[0].actions,
    Resource: group.map(({ resource }) => resource),
    Condition: conditionsOf(group[0]) === '{}' ? undefined : group[0].conditions,
  }));
}

/** Denials, so that no declaration, however wide, can lift them. */
function guards({ permissionsBoundary }: AwsFacts, roleArn: string): Attributes[] {
  return [
    {
      Sid: 'OnlyWithinTheBoundary',
      Effect: 'Deny',
      Action: BOUNDED_ACTIONS,
      Resource: '*',
      Condition: { StringNotEquals: { 'iam:PermissionsBoundary': permissionsBoundary } },
    },
    {
      Sid: 'NeverLiftABoundary',
      Effect: 'Deny',
      Action: ['iam:DeleteRolePermissionsBoundary', 'iam:DeleteUserPermissionsBoundary'],
      Resource: '*',
    },
    {
      Sid: 'OnlyReadTheControllerAndTheBoundary',
      Effect: 'Deny',
      NotAction: ['iam:Get*', 'iam:List*'],
      Resource: [roleArn, permissionsBoundary],
    },
  ];
}

export const policyOf = (statements: readonly Attributes[]): Attributes => ({
  Version: '2012-10-17',
  Statement: statements,
});

export function controllerPolicy({ uses, controller }: AwsDemand, facts: AwsFacts, roleArn: string): Attributes {
  const index = nameIndex(uses);
  const adopted = new Set(uses.flatMap(({ source }) => source.adopts ?? []));
  const derived = uses.flatMap((use) => statementsFor(use, facts, index, adopted));
  return policyOf([...allowing([...derived, ...controller]), ...guards(facts, roleArn)]);
}

/** What may be granted on the buckets that the cluster mints may be granted on one that took the place of such. */
function onAdopted(grant: AwsStatement, buckets: readonly string[], facts: AwsFacts): AwsStatement {
  const minted = arnOf(facts, 'bucket', `${facts.namePrefix}*`);
  const suffixes = [
    ...(grant.resources.includes(minted) ? ['', '/*'] : []),
    ...(grant.resources.includes(`${minted}/*`) ? ['/*'] : []),
  ];
  const more = buckets.flatMap((name) => suffixes.map((suffix) => arnOf(facts, 'bucket', name + suffix)));
  return { ...grant, resources: [...grant.resources, ...more] };
}

/** With nothing to grant it holds only denials, and so allows nothing. */
export function boundaryPolicy({ grants, uses }: AwsDemand, facts: AwsFacts, roleArn: string): Attributes {
  const adopted = controlledByClaims(uses, 'Bucket.s3').filter((name) => EXACT_NAME.test(name));
  return policyOf([...allowing(grants.map((grant) => onAdopted(grant, adopted, facts))), ...guards(facts, roleArn)]);
}
