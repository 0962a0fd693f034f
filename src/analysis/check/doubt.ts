import { isDeepStrictEqual } from 'node:util';
import { familyOf, type PackageReference, providerOfGroup } from '../../base/crossplane/packages';
import { releaseOf } from '../../base/crossplane/releases';
import { groupKindOf, groupOf, type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { append } from '../gitops/collections';
import { kindsDefinedBy } from '../schema/definition';
import { SchemaRegistry } from '../schema/registry';
import { validateObject } from '../schema/validate';
import type { Verdict } from './apply-rules';
import { isMadeUp } from './resources';
import { isComposed } from './rule';
import { FUNCTION, packageOf, PROVIDER } from './rules/package/references';
import type { ClusterView } from './view';

// A rule judges the object that it is shown. These are the cases where the cluster will be shown another.

/** Returns the verdict as it is, as a warning, or not at all. */
type Doubt = (verdict: Verdict, object: Manifest, value: unknown) => Verdict | undefined;

function softened(verdict: Verdict, note: string): Verdict {
  if ((verdict.severity ?? verdict.rule.severity) === 'warning') return verdict;
  return { ...verdict, severity: 'warning', message: `${verdict.message} ${note}` };
}

function hasWord(text: string, word: string): boolean {
  const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return word !== '' && new RegExp(`(?:(?<![\\w.-])|(?<=\\\\n))${escaped}(?![\\w-])`).test(text);
}

const WHATEVER_THE_VALUE =
  /^(?:schema\/(?:unknown-field|type)|legacy\/.*|lifecycle\/(?:data-deletable|no-deletion-policy))$/;

/** Of what a made-up claim composes, only what the Composition itself spells out is sure to be in a real one's. */
const madeUpValue: Doubt = (verdict, object, value) => {
  if (!isMadeUp(object) || !isComposed(object)) return verdict;
  const text = JSON.stringify(object.composedBy.composition.object.spec);
  const maybe = 'That depends on what the claim sets.';
  if (value === '<no value>') return softened(verdict, maybe);
  if (WHATEVER_THE_VALUE.test(verdict.rule.id)) return verdict;
  if (typeof value === 'string' || typeof value === 'number') return hasWord(text, String(value)) ? verdict : undefined;
  const key = String(verdict.field?.at(-1));
  const maySetIt = value == null && (text.includes(`.${key}`) || hasWord(text, key));
  return maySetIt ? softened(verdict, maybe) : verdict;
};

const ABOUT_THE_VALUE = /^(?:schema\/(?!unknown-field)|package\/|identity\/)/;
const VARIABLE = /\$\{[^}]+\}|\$\(?[A-Z][A-Z\d_]+|^<[\w -]+>$|<[A-Z][A-Z\d_-]+>|\{\{.*\}\}/;

/** envsubst, Flux and Terraform's templatefile fill these in. Argo CD applies a plain folder as it is. */
const unfilledVariable: Doubt = (verdict, object, value) => {
  const isRaw =
    verdict.cluster.deployment.placementOf(object)?.unit ?? (isComposed(object) && verdict.cluster.complete);
  if (isRaw || typeof value !== 'string' || !VARIABLE.test(value) || !ABOUT_THE_VALUE.test(verdict.rule.id))
    return verdict;
  return softened(verdict, 'It looks like a variable, so this may not hold once that is filled in.');
};

const minorOf = (version = ''): string | undefined => /^v?(\d+\.\d+)\./.exec(version)?.[1];

/** The tag of a package, if it is another minor release than the one whose schemas we hold. */
function unpinnedTag({ name, tag }: PackageReference): string | undefined {
  const [installed, pinned] = [minorOf(tag), minorOf(releaseOf(familyOf(name) ?? name)?.version)];
  return installed && pinned && installed !== pinned ? tag : undefined;
}

function providersByName(cluster: ClusterView): Map<string, PackageReference> {
  const references = cluster.all(PROVIDER).flatMap(({ object }) => packageOf(object) ?? []);
  return new Map(references.map((reference) => [reference.name, reference]));
}

function packageBehind({ rule, field = [], cluster }: Verdict, object: KubeObject): PackageReference | undefined {
  if (rule.id !== 'schema/function-input') {
    const isPinnedSchema = cluster.schemas.summary(object) === SchemaRegistry.standard().summary(object);
    return isPinnedSchema ? cluster.memo(providersByName).get(providerOfGroup(groupOf(object)) ?? '') : undefined;
  }
  const step = field.slice(0, field.indexOf('input'));
  const installed = cluster.find(FUNCTION, stringAt(object, ...step, 'functionRef', 'name') ?? '');
  return installed && packageOf(installed.object);
}

const CHANGED_BY_RELEASES = /^schema\/(?:unknown-field|unknown-kind|version-not-served|enum|function-input)$/;

/** Another release may have the field. A near miss of one that we know is still taken for a typo. */
const otherRelease: Doubt = (verdict, { object }) => {
  if (!CHANGED_BY_RELEASES.test(verdict.rule.id) || verdict.fix?.startsWith('Did you mean')) return verdict;
  const reference = packageBehind(verdict, object);
  const tag = reference && unpinnedTag(reference);
  if (!tag) return verdict;
  return softened(verdict, `${reference.name} is at ${tag}, whose schema may differ: pass its CRDs with --with.`);
};

/** The distinct CRDs and XRDs of each kind. */
function definersIn(view: ClusterView): Map<string, KubeObject[]> {
  const definers = new Map<string, KubeObject[]>();
  for (const object of new Set(view.manifests.map((manifest) => manifest.object))) {
    for (const { kind, group } of kindsDefinedBy(object)) append(definers, `${kind}.${group}`, object);
  }
  return definers;
}

const JUDGED_BY_DEFINITION = /^schema\/(?!duplicate-object|function-input|reused-name)/;

/** A folder may define one kind in several ways. What one of those accepts is no mistake. */
const rivalDefinition: Doubt = (verdict, { object }) => {
  const { cluster, rule, field } = verdict;
  if (cluster.complete || !JUDGED_BY_DEFINITION.test(rule.id)) return verdict;
  const kind = groupKindOf(object);
  const rivals = cluster.memo(definersIn).get(kind) ?? cluster.outside?.memo(definersIn).get(kind) ?? [];
  const accepts = (rival: KubeObject): boolean => {
    const definition = SchemaRegistry.kubernetes().with([rival]).find(object);
    return !!definition && !validateObject(object, definition).some(({ path }) => isDeepStrictEqual(path, field));
  };
  return rivals.length > 1 && rivals.some(accepts) ? undefined : verdict;
};

const KUTTL_EXPECTATION = /(?:^|\/)\d+-(?:assert|errors)[^/]*$/;

/** Of an XR, `crossplane render` prints only what the reconcile wrote. */
function isRenderedXr(object: KubeObject): boolean {
  const isWritten = Object.keys(recordAt(object, 'spec')).every(
    (key) => key === 'crossplane' || key === 'resourceRefs',
  );
  return isWritten && listAt(object, 'status', 'conditions').length > 0;
}

/** What a test expects to see is compared with a cluster, and never applied to one. It leaves fields out on purpose. */
const testExpectation: Doubt = (verdict, manifest, value) => {
  const isPartial = KUTTL_EXPECTATION.test(manifest.file ?? '') || isRenderedXr(manifest.object);
  const isAboutAbsence = value === undefined || /^schema\/(?:rule|structure|combination)$/.test(verdict.rule.id);
  return isPartial && isAboutAbsence && !verdict.cluster.deployment.placementOf(manifest)?.unit ? undefined : verdict;
};

const DOUBTS = [testExpectation, madeUpValue, unfilledVariable, otherRelease, rivalDefinition];
/** The other rules weigh their own evidence. */
const DOUBTED = /^(?:schema|lifecycle|package|legacy)\/|^identity\/(?:cloud-name|config-)/;

/** Lowers or drops a verdict that may not hold in the cluster. */
export function withDoubts(verdict: Verdict): Verdict | undefined {
  const { object, field = [], rule } = verdict;
  if (!object || !DOUBTED.test(rule.id)) return verdict;
  const value = valueAt(object.object, ...field);
  return DOUBTS.reduce<Verdict | undefined>((left, doubt) => left && doubt(left, object, value), verdict);
}
