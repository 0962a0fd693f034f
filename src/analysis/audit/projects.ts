import { type KubeObject, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { IN_CLUSTER_SERVER } from '../gitops/argocd/application';
import { listThatForbids, permitsDestination } from '../gitops/argocd/project';
import { SchemaRegistry } from '../schema/registry';
import { type Inventory, nameOf, type ProjectUse, RBAC, textsAt } from './inventory';
import { describe, type Grant, placeOf, type Rbac } from './rbac';
import { merge, type Rights } from './rights';
import { type Rule, rule, type Scope } from './rules';
import type { Target } from './targets';
import type { AuditStep, AuditSubject } from './types';

type Kind = Pick<Target, 'group' | 'kind' | 'plural' | 'namespaced'>;

const LOCAL: KubeObject = { apiVersion: '', kind: '', spec: { destination: { server: IN_CLUSTER_SERVER } } };

/** The groups whose kinds lead to further rights. */
const STEPPING_STONES = ['', 'apps', 'batch', RBAC, 'argoproj.io'];

/** Argo CD's controller holds every right, so the API server lets it hand out any. */
const OF_CONTROLLER = rule(RBAC, 'roles clusterroles', 'bind escalate');

function isHere(destination: unknown, application: KubeObject): boolean {
  const destinations = [{ ...recordAt(destination), namespace: '*' }];
  return permitsDestination({ ...LOCAL, spec: { destinations } }, application, 'default');
}

function scopesOf(destinations: readonly unknown[]): Scope[] {
  const patterns = destinations.map((destination) => stringAt(destination, 'namespace') ?? '').filter(Boolean);
  const except = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const allowed = new Set(patterns.map((pattern) => (pattern.startsWith('!') ? '*' : pattern)));
  const exceptNamespaces = except.length > 0 ? except : undefined;
  return (allowed.has('*') ? ['*'] : [...allowed]).map((namespace) => ({ namespace, exceptNamespaces }));
}

/** The kinds of one scope that a project lets through. A cluster-scoped one may be limited to some names. */
function permitted<K extends Kind>(project: KubeObject, kinds: readonly K[], namespaced: boolean): [K, string[]][] {
  const listed = listAt(project, 'spec', 'clusterResourceWhitelist').flatMap((entry) => stringAt(entry, 'name') ?? []);
  return kinds.flatMap((one): [K, string[]][] => {
    if (one.namespaced === !namespaced) return [];
    const permits = (name?: string): boolean => !listThatForbids(project, { ...one, name, namespaced });
    const names = namespaced ? [] : listed.filter(permits);
    return permits() ? [[one, []]] : names.length > 0 ? [[one, names]] : [];
  });
}

function grantsOf(use: ProjectUse, subject: AuditSubject, destinations: readonly unknown[], rights: Rights): Grant[] {
  const project = use.project.object;
  const stones = STEPPING_STONES.flatMap((group) => SchemaRegistry.standard().kinds(group));
  const kinds = [...stones.map((kind) => ({ ...kind, namespaced: kind.scope === 'Namespaced' })), ...rights.targets];
  const via: AuditStep[] = [{ how: 'project', object: subject, ...placeOf(use.project) }];
  // An entry between slashes is a regular expression, and is taken to match.
  const sources = textsAt(project, 'spec', 'sourceNamespaces').map((one) => ({
    namespace: one.startsWith('/') ? '*' : one,
  }));
  const lettingThrough = (namespaced: boolean): Omit<Grant, 'scope'> => {
    const rules = permitted(project, kinds, namespaced)
      .filter(([{ plural }]) => plural !== '*')
      .map(([{ group, plural }, resourceNames]): Rule => ({ ...rule(group, plural, 'create patch'), resourceNames }));
    const each = permitted(project, rights.targets, namespaced).map(([target, names]) => ({
      mask: rights.maskOf([target]),
      names: names.length > 0 ? names : undefined,
    }));
    return {
      via,
      rules: [...rules, OF_CONTROLLER],
      sync: { rights: merge(each), namespace: subject.namespace ?? '', sources },
    };
  };
  const inNamespace = lettingThrough(true);
  return [
    { scope: {}, ...lettingThrough(false) },
    ...scopesOf(destinations).map((scope) => ({ scope, ...inNamespace })),
  ];
}

/** Adds each AppProject as a subject, which holds what it lets Argo CD write to this cluster. */
export function addProjects(inventory: Inventory, rights: Rights, rbac: Rbac): void {
  const local = inventory.manifests('AppProject.argoproj.io').map((project): ProjectUse => ({ project }));
  for (const use of [...local, ...(inventory.parts.remoteProjects ?? [])]) {
    const project = use.project.object;
    const namespace = stringAt(project, 'metadata', 'namespace') ?? 'argocd';
    const subject: AuditSubject = { kind: 'AppProject', namespace, name: nameOf(project) };
    const all = listAt(project, 'spec', 'destinations');
    const here = all.filter((destination) => isHere(destination, use.application ?? LOCAL));
    if (!use.application && here.length < all.length) {
      inventory.unknown.add(`${describe(subject)} also has destinations that are taken to be other clusters.`);
    }
    if (here.length === 0 || textsAt(project, 'spec', 'sourceRepos').length === 0) continue;
    inventory.unknown.add("Who can push to an AppProject's repositories, or use it through Argo CD's own RBAC.");
    if (listAt(project, 'spec', 'destinationServiceAccounts').length > 0) {
      inventory.unknown.add(`${describe(subject)} can do less than is listed if Argo CD syncs with impersonation.`);
    }
    rbac.add(subject, grantsOf(use, subject, here, rights));
  }
  const names = new Set(local.map(({ project }) => nameOf(project.object)));
  const used = inventory.objects('Application.argoproj.io').flatMap((one) => stringAt(one, 'spec', 'project') ?? []);
  for (const name of used.length > 0 ? ['default', ...used] : []) {
    const note = name === 'default' ? ' Argo CD creates it with no limits.' : '';
    if (!names.has(name)) inventory.unknown.add(`AppProject ${name} is not in the input.${note}`);
  }
}
