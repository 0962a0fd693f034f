import type { AdmissionUser } from '../admission/types';
import { serviceAccountUser } from '../admission/user';
import { append } from '../gitops/collections';
import { type Disguise, disguisesOf, fits } from './disguises';
import { isClusterAdmin, permits, withEscalations } from './escalation';
import type { Guardrails, Verdicts } from './guardrails';
import type { Grant, Rbac } from './rbac';
import type { Right, Rights } from './rights';
import { covers, EVERYTHING, isOneNamespace, overlap, type Scope, WRITE } from './rules';
import { accountNamespaceOf, keyOf, userOf } from './subjects';
import type { AuditStep, AuditSubject } from './types';

/** A right as one actor holds it, with what admission says to that actor. */
export interface Holding extends Right {
  readonly scope: Scope;
  readonly via: readonly AuditStep[];
  readonly verdicts: Verdicts;
}

export interface World {
  readonly rbac: Rbac;
  readonly rights: Rights;
  readonly guardrails: Guardrails;
  /** Crossplane's own ServiceAccount. */
  readonly core: AuditSubject;
  /** Where Argo CD takes AppProjects from. */
  readonly argoCdNamespaces: readonly string[];
}

/** Whoever writes both AppProjects and Applications has lifted all of Argo CD's limits. */
function throughOwnProject(grants: readonly Grant[], namespaces: readonly string[]): Grant[] {
  const find = (resources: string, namespace: string): Grant | undefined =>
    permits(grants, 'argoproj.io', resources, WRITE).find(({ grant }) => covers(grant.scope, { namespace }))?.grant;
  return namespaces.flatMap((namespace) => {
    const projects = find('appprojects', namespace);
    const applications = projects?.sync ? projects : find('applications applicationsets', namespace);
    if (!projects || !applications) return [];
    const step: AuditStep = { how: 'escalate', object: { kind: 'AppProject', namespace, name: '*' } };
    return { scope: {}, rules: EVERYTHING, via: [...new Set([...projects.via, ...applications.via]), step] };
  });
}

/** What one subject can do under its own name. */
export class Actor {
  public readonly grants: readonly Grant[];
  public readonly isAdmin: boolean;
  private readonly bound: readonly Grant[];
  private known: { holdings?: readonly Holding[]; disguises?: readonly Disguise[] } = {};

  constructor(
    public readonly subject: AuditSubject,
    private readonly world: World,
  ) {
    this.bound = world.rbac.grantsOf(subject);
    const grants = withEscalations(this.bound, world.rbac);
    this.grants = grants.some(isClusterAdmin)
      ? grants
      : [...grants, ...throughOwnProject(grants, world.argoCdNamespaces)];
    this.isAdmin = this.grants.some(isClusterAdmin);
  }

  public get disguises(): readonly Disguise[] {
    return (this.known.disguises ??= disguisesOf(this.grants, this.world.core));
  }

  public get holdings(): readonly Holding[] {
    return (this.known.holdings ??= this.findHoldings());
  }

  public isOpenTo(disguise: Disguise): boolean {
    const sources = this.bound[0]?.sync?.sources ?? [];
    return fits(disguise, this.subject) || sources.some((source) => overlap(disguise.scope, source));
  }

  private findHoldings(): Holding[] {
    const { rights, guardrails } = this.world;
    const [asBound, asEscalated] = [this.userWith(this.bound), this.userWith(this.grants)];
    return this.grants.flatMap((grant, index) => {
      const { scope, sync } = grant;
      const controller = sync && {
        ...serviceAccountUser(sync.namespace, 'argocd-application-controller'),
        rules: EVERYTHING,
      };
      const user = controller ?? (index < this.bound.length ? asBound : asEscalated);
      return (sync?.rights ?? rights.of(grant.rules)).flatMap(({ names, mask: all }) => {
        const mask = scope.namespace === undefined ? all : all & rights.inNamespace;
        if (mask === 0n) return [];
        return { scope, names, mask, via: grant.via, verdicts: guardrails.judge(user, scope, mask, names?.[0]) };
      });
    });
  }

  /** With the rights that a policy may ask the authorizer about. */
  private userWith(grants: readonly Grant[]): AdmissionUser {
    const wide = grants.filter(({ scope, sync }) => scope.namespace === undefined && !sync);
    const rules = wide.flatMap((grant) => grant.rules).filter(({ resourceNames }) => resourceNames.length === 0);
    return { ...userOf(this.subject), rules: wide.some(({ isUnknown }) => isUnknown) ? undefined : rules };
  }
}

/** Every subject of a cluster, indexed by the disguises that may fit it. */
export class Actors {
  /** Administrators first, since a search ends at one. */
  public readonly all: readonly Actor[];
  private readonly byPlace = new Map<string, Actor[]>();

  constructor(world: World) {
    const actors = Array.from(world.rbac.subjects.values(), (subject) => new Actor(subject, world));
    const rank = ({ isAdmin, subject }: Actor): number => (subject.name === 'system:masters' ? 2 : Number(isAdmin));
    this.all = actors.sort((a, b) => rank(b) - rank(a) || (keyOf(a.subject) < keyOf(b.subject) ? -1 : 1));
    for (const actor of this.all) {
      const { kind } = actor.subject;
      const namespace = accountNamespaceOf(actor.subject);
      const places = namespace === undefined ? [] : ['ServiceAccount', `ServiceAccount/${namespace}`];
      for (const place of new Set([kind, ...places])) append(this.byPlace, place, actor);
    }
  }

  public *fitting(disguise: Disguise): Generator<Actor> {
    const { kind, scope } = disguise;
    const isLocal = kind === 'ServiceAccount' && isOneNamespace(scope);
    for (const place of isLocal ? [`${kind}/${scope.namespace}`, `${kind}/*`] : [kind]) {
      for (const actor of this.byPlace.get(place) ?? []) if (actor.isOpenTo(disguise)) yield actor;
    }
  }
}
