import type { IConstruct } from 'constructs';
import type { Finding, Severity } from '../base/manifest/finding';
import { captureSite, locate, type SourceSite } from './source-site';

/** A finding whose place follows from the construct that it is added to. */
export type Mistake = Omit<Finding, 'severity'> & { readonly severity?: Severity };

const findings = new WeakMap<IConstruct, Finding[]>();
const sites = new WeakMap<IConstruct, SourceSite>();
const origins = new WeakMap<IConstruct, IConstruct>();
const skipped = new WeakSet<IConstruct>();
let isDeriving = false;

/** Notes the line that is making a construct, for findings that come later. Its constructor must be running. */
export function rememberSite(construct: IConstruct): void {
  if (!isDeriving && !isSkipped(construct.node.scope)) sites.set(construct, captureSite(construct));
}

/** For a scope whose findings nobody will see. Taking stacks is most of what it costs to state a cluster. */
export function skipSitesIn(scope: IConstruct): void {
  skipped.add(scope);
}

function isSkipped(scope: IConstruct | undefined): boolean {
  return scope !== undefined && (skipped.has(scope) || isSkipped(scope.node.scope));
}

/** Has findings on a derived construct point at the one that the user wrote. */
export function inheritPlace(derived: IConstruct, origin: IConstruct): void {
  origins.set(derived, origin);
}

/** What `work` makes has no line of its own in the user's program. */
export function withoutSites<T>(work: () => T): T {
  const outer = isDeriving;
  isDeriving = true;
  try {
    return work();
  } finally {
    isDeriving = outer;
  }
}

/** The construct's path, and the line that made it or its nearest known ancestor. */
export function placeOf(construct: IConstruct): Pick<Finding, 'path' | 'file' | 'line'> {
  const origin = origins.get(construct);
  if (origin) return placeOf(origin);
  const known = construct.node.scopes.findLast((scope) => sites.has(scope));
  return { path: construct.node.path || undefined, ...locate(known && sites.get(known)) };
}

/** Records a mistake and lets the program go on, so that one run reports them all. */
export function addFinding(construct: IConstruct, mistake: Mistake, site?: SourceSite): void {
  const finding: Finding = { severity: 'error', ...placeOf(construct), ...locate(site), ...mistake };
  findings.set(construct, [...(findings.get(construct) ?? []), finding]);
}

/** What was recorded on one construct, and what its `addValidation` hooks say. */
export function findingsOf(construct: IConstruct): Finding[] {
  const failed = construct.node.validate().map((message): Finding => ({
    rule: 'construct/invalid',
    severity: 'error',
    ...placeOf(construct),
    message,
    fix: 'Correct the props of this construct.',
  }));
  return [...(findings.get(construct) ?? []), ...failed];
}

/** `id`, or a variant of it where constructs would throw at once and hide the other mistakes. */
export function freeId(scope: IConstruct, id: string): string {
  let candidate = typeof id === 'string' && id ? id : '~';
  for (let attempt = 2; scope.node.tryFindChild(candidate); attempt++) candidate = `${id}~${attempt}`;
  return candidate;
}

/** The id that was asked for, before `freeId`. */
export function givenId(construct: IConstruct): string {
  return construct.node.id.replace(/~\d*$/, '');
}
