import { type DefinedKind, isCrd, isXrd, kindsDefinedBy } from '../../analysis/schema/definition';
import { DNS_1035_LABEL, DNS_SUBDOMAIN, follows, type NameRule } from '../../analysis/schema/names';
import {
  type FieldPath,
  formatFieldPath,
  groupKindOf,
  type KubeObject,
  listAt,
  stringAt,
  valueAt,
  versionOf,
} from '../../base/manifest/object';
import type { FoundKind } from './reconcile';
import { firstFlaw } from './schema-flaws';

/** A definition from which no class can be made. */
export class UnusableDefinition extends Error {
  constructor(
    message: string,
    public readonly field: FieldPath,
    public readonly fix = 'Mend the definition, or leave it out with --group or --kind.',
  ) {
    super(message);
  }
}

function isMrd(object: KubeObject): boolean {
  return groupKindOf(object) === 'ManagedResourceDefinition.apiextensions.crossplane.io';
}

export function isDefinition(object: KubeObject): boolean {
  return isCrd(object) || isXrd(object) || isMrd(object);
}

/** What a definition calls its kinds. It answers for an unusable one too, which a filter may then leave out. */
export function namesIn(definition: KubeObject): Pick<FoundKind, 'group' | 'kind'>[] {
  const group = stringAt(definition, 'spec', 'group') ?? '';
  const [kind = '', claim] = ['names', 'claimNames'].map((names) => stringAt(definition, 'spec', names, 'kind'));
  return (claim ? [kind, claim] : [kind]).map((name) => ({ group, kind: name }));
}

/** Names become files and identifiers, so only those that the API server accepts will do. */
function requireName(definition: KubeObject, field: FieldPath, rule: NameRule): void {
  const name = stringAt(definition, ...field) ?? '';
  if (follows(rule, field.at(-1) === 'kind' ? name.toLowerCase() : name)) return;
  const problem = name ? `is ${JSON.stringify(name)}, which Kubernetes does not accept` : 'is missing';
  throw new UnusableDefinition(`${formatFieldPath(field)} ${problem}.`, field);
}

/** An XRD may leave its scope out. */
function requireScope(definition: KubeObject): void {
  const scopes: unknown[] = ['Namespaced', 'Cluster', ...(isXrd(definition) ? ['LegacyCluster', undefined] : [])];
  if (scopes.includes(valueAt(definition, 'spec', 'scope') ?? undefined)) return;
  throw new UnusableDefinition('spec.scope is neither Namespaced nor Cluster.', ['spec', 'scope']);
}

function requireUsable(definition: KubeObject): void {
  if (isCrd(definition) && versionOf(definition) !== 'v1') {
    const fix = 'Import a release whose CRDs are apiextensions.k8s.io/v1.';
    throw new UnusableDefinition(`no current Kubernetes serves ${definition.apiVersion}.`, ['apiVersion'], fix);
  }
  requireName(definition, ['spec', 'group'], DNS_SUBDOMAIN);
  requireScope(definition);
  for (const names of valueAt(definition, 'spec', 'claimNames') ? ['names', 'claimNames'] : ['names']) {
    requireName(definition, ['spec', names, 'kind'], DNS_1035_LABEL);
    requireName(definition, ['spec', names, 'plural'], DNS_1035_LABEL);
  }
  const served = [...listAt(definition, 'spec', 'versions').entries()].filter(([, v]) => valueAt(v, 'served') === true);
  if (served.length === 0) throw new UnusableDefinition('it has no served version.', ['spec', 'versions']);
  for (const [index, version] of served) {
    requireName(definition, ['spec', 'versions', index, 'name'], DNS_1035_LABEL);
    const flaw = firstFlaw(valueAt(version, 'schema', 'openAPIV3Schema') ?? {});
    if (!flaw) continue;
    const field = ['spec', 'versions', index, 'schema', 'openAPIV3Schema', ...flaw.path];
    throw new UnusableDefinition(`${formatFieldPath(field)} ${flaw.problem}.`, field);
  }
}

function deprecations(definition: KubeObject): Record<string, string> {
  const versions = listAt(definition, 'spec', 'versions').filter((version) => valueAt(version, 'deprecated') === true);
  return Object.fromEntries(
    versions.map((version) => [stringAt(version, 'name') ?? '', stringAt(version, 'deprecationWarning') ?? '']),
  );
}

function foundKind(defined: DefinedKind, definition: KubeObject): FoundKind {
  const { group, kind, plural, scope, versions, schemas } = defined;
  const composite = isXrd(definition) || undefined;
  const hasForProvider = Object.values(schemas).some((schema) => schema.properties?.spec?.properties?.forProvider);
  const managed = !composite && (defined.managed || hasForProvider);
  return { group, kind, plural, scope, managed, versions, schemas, composite, deprecated: deprecations(definition) };
}

/** The kinds of a CRD, an XRD or a ManagedResourceDefinition. Throws {@link UnusableDefinition}. */
export function kindsIn(definition: KubeObject): FoundKind[] {
  requireUsable(definition);
  // A ManagedResourceDefinition's spec is a CRD's, with a few fields more.
  const crd = { ...definition, apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
  return kindsDefinedBy(isMrd(definition) ? crd : definition).map((defined) => foundKind(defined, definition));
}
