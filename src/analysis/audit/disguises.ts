import { isClusterWide, type Permit, permits, together, viaBoth } from './escalation';
import type { Grant } from './rbac';
import { covers, type Scope, WRITE } from './rules';
import { accountNamespaceOf } from './subjects';
import type { AuditStep, AuditSubject } from './types';

/** A way to act as other subjects. */
export interface Disguise {
  readonly how: AuditStep['how'];
  readonly kind: AuditSubject['kind'];
  readonly scope: Scope;
  /** Empty for any subject of the kind in the scope. */
  readonly names: readonly string[];
  readonly via: readonly AuditStep[];
  /** Whether it gets a token that a cloud accepts, and not only the API server. */
  readonly reachesCloud: boolean;
}

const WORKLOADS: readonly [string, string][] = [
  ['', 'pods pods/ephemeralcontainers replicationcontrollers'],
  ['apps', 'daemonsets deployments replicasets statefulsets'],
  ['batch', 'cronjobs jobs'],
];

const PACKAGES =
  'providers providerrevisions functions functionrevisions configurations configurationrevisions ' +
  'deploymentruntimeconfigs imageconfigs';

function disguise(how: Disguise['how'], { grant, names }: Permit, changes: Partial<Disguise> = {}): Disguise {
  return { how, kind: 'ServiceAccount', scope: grant.scope, names, via: grant.via, reachesCloud: false, ...changes };
}

/** A workload chooses its ServiceAccount, so a limit to some workloads' names limits nothing. */
const ANY_ACCOUNT = { names: [], reachesCloud: true };

function byImpersonating(grants: readonly Grant[]): Disguise[] {
  const find = (resource: string): Permit[] => permits(grants, '', resource, ['impersonate']);
  const [accounts, users] = [find('serviceaccounts'), find('users').filter(isClusterWide)];
  // A group can be impersonated only together with a user or a ServiceAccount.
  const groups = users.length + accounts.length > 0 ? find('groups').filter(isClusterWide) : [];
  return [
    ...groups.map((permit) => disguise('impersonate', permit, { kind: 'Group' })),
    ...users.map((permit) => disguise('impersonate', permit, { kind: 'User' })),
    ...accounts.map((permit) => disguise('impersonate', permit)),
  ];
}

function byRunning(grants: readonly Grant[]): Disguise[] {
  const workloads = WORKLOADS.flatMap(([group, resources]) => permits(grants, group, resources, WRITE));
  // A WebSocket exec starts as a GET.
  const shells = permits(grants, '', 'pods/exec pods/attach', ['create', 'get']);
  const tokens = permits(grants, '', 'serviceaccounts/token', ['create']);
  // Kubernetes fills a Secret of the right type with a token, whose audience is the API server alone.
  const secrets = together(
    permits(grants, '', 'secrets', ['create']),
    permits(grants, '', 'secrets', ['get', 'list', 'watch']),
  );
  return [
    ...workloads.map((permit) => disguise('pod', permit, ANY_ACCOUNT)),
    ...shells.map((permit) => disguise('exec', permit, ANY_ACCOUNT)),
    ...tokens.map((permit) => disguise('token', permit, { reachesCloud: true })),
    ...Array.from(secrets, ([write, read, scope]) =>
      disguise('token', write, { scope, names: [], via: viaBoth(write, read) }),
    ),
  ];
}

function throughControllers(grants: readonly Grant[], core: AuditSubject): Disguise[] {
  const write = (group: string, resources: string): Permit[] => permits(grants, group, resources, WRITE);
  const scope = { namespace: core.namespace };
  const pipelines = [
    ...write('apiextensions.crossplane.io', 'compositions compositionrevisions'),
    ...write('ops.crossplane.io', 'operations cronoperations watchoperations'),
  ];
  return [
    ...write('pkg.crossplane.io', PACKAGES)
      .filter(isClusterWide)
      .map((permit) => disguise('package', permit, { ...ANY_ACCOUNT, scope })),
    ...pipelines.filter(isClusterWide).map((permit) => disguise('composition', permit, { scope, names: [core.name] })),
    ...write('argoproj.io', 'applications applicationsets').map((permit) =>
      disguise('application', permit, { kind: 'AppProject', names: [] }),
    ),
  ];
}

export function disguisesOf(grants: readonly Grant[], core: AuditSubject): Disguise[] {
  return [...byRunning(grants), ...byImpersonating(grants), ...throughControllers(grants, core)];
}

/** Any ServiceAccount of a namespace brings its groups along, even if no binding names it. */
export function fits({ kind, scope, names }: Disguise, subject: AuditSubject): boolean {
  if (kind === 'ServiceAccount' && subject.kind === 'Group') {
    const namespace = accountNamespaceOf(subject);
    return namespace === '*' || (namespace !== undefined && covers(scope, { namespace }));
  }
  if (kind !== subject.kind || !covers(scope, { namespace: subject.namespace })) return false;
  const revisionsOf = subject.kind === 'ServiceAccount' && subject.name.endsWith('-*') && subject.name.slice(0, -1);
  return (
    names.length === 0 || names.some((name) => (revisionsOf ? name.startsWith(revisionsOf) : name === subject.name))
  );
}
