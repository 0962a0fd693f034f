import { familyOf, providerOfGroup } from '../../base/crossplane/packages';
import { releaseOf } from '../../base/crossplane/releases';
import { groupKindOf, groupOf, type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { groupBy } from '../gitops/collections';
import { SchemaRegistry } from '../schema/registry';
import { isRefused, validateObject } from '../schema/validate';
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

const VARIABLE = /\$\{[^}]+\}|\$\(?[A-Z][A-Z\d_]+|^<[\w -]+>$|<[A-Z][A-Z\d_-]+>|\{\{.*\}\}/;

/** envsubst, Flux and Terraform's templatefile fill these in. Argo CD applies a plain folder as it is. */
const unfilledVariable: Doubt = (verdict, object, value) => {
  const isRaw =
    verdict.cluster.deployment.placementOf(object)?.unit ?? (isComposed(object) && verdict.cluster.complete);
  if (isRaw || typeof value !== 'string' || !VARIABLE.test(value) || verdict.rule.id === 'schema/unknown-field')
    return verdict;
  return softened(verdict, 'It looks like a variable, so this may not hold once that is filled in.');
};

function isNewer(tag: string, pinned: string): boolean {
  const [a, b] = [tag, pinned].map((version) => /^v?(\d+)\.(\d+)\./.exec(version)?.slice(1).map(Number) ?? []);
  const [[major = 0, minor = 0] = [], [pinnedMajor = 0, pinnedMinor = 0] = []] = [a, b];
  return (major - pinnedMajor || minor - pinnedMinor) > 0;
}

/** By name, the installed packages that are newer than the release whose schemas we hold. */
function newerPackagesIn(cluster: ClusterView): Map<string, string> {
  const references = [PROVIDER, FUNCTION]
    .flatMap((kind) => cluster.all(kind))
    .flatMap(({ object }) => packageOf(object) ?? []);
  return new Map(
    references.flatMap(({ name, tag = '' }) => {
      const pinned = releaseOf(familyOf(name) ?? name)?.version;
      return pinned && isNewer(tag, pinned) ? [[name, tag] as const] : [];
    }),
  );
}

const ADDED_BY_RELEASES = /^schema\/(?:unknown-field|unknown-kind|version-not-served|enum|function-input)$/;

function packageBehind({ rule, field = [], cluster }: Verdict, object: KubeObject): string | undefined {
  if (rule.id !== 'schema/function-input') {
    const isPinnedSchema = cluster.schemas.summary(object) === SchemaRegistry.standard().summary(object);
    return isPinnedSchema ? providerOfGroup(groupOf(object)) : undefined;
  }
  const step = field.slice(0, field.indexOf('input'));
  const installed = cluster.get(FUNCTION, stringAt(object, ...step, 'functionRef', 'name') ?? '');
  return installed && packageOf(installed.object)?.name;
}

const newerRelease: Doubt = (verdict, { object }) => {
  const name = ADDED_BY_RELEASES.test(verdict.rule.id) && packageBehind(verdict, object);
  const tag = name && verdict.cluster.memo(newerPackagesIn).get(name);
  return tag
    ? softened(verdict, `${name} is at ${tag}, newer than these schemas: pass its CRDs with --with.`)
    : verdict;
};

function definitionsByName(view: ClusterView): Map<unknown, KubeObject[]> {
  const objects = new Set(view.manifests.map(({ object }) => object).filter(({ kind }) => kind.endsWith('Definition')));
  return groupBy(objects, (object) => object.metadata?.name);
}

/** A folder may hold several versions of one XRD. An object that stands apart from them all need fit only one. */
const rivalDefinition: Doubt = (verdict, manifest) => {
  const { cluster, rule } = verdict;
  const { object } = manifest;
  const summary = rule.id.startsWith('schema/') && !cluster.complete && cluster.schemas.summary(object);
  const name = summary ? `${summary.plural}.${summary.group}` : '';
  const rivals = cluster.outside?.memo(definitionsByName).get(name) ?? [];
  if (rivals.length < 2 || rivals.some((rival) => cluster.get(groupKindOf(rival), name))) return verdict;
  const fits = rivals.some((rival) => {
    const definition = cluster.schemas.with([rival]).find(object);
    return (
      definition && !isRefused(validateObject(object, definition, undefined, { nameOptional: isComposed(manifest) }))
    );
  });
  return fits ? undefined : verdict;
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

const DOUBTS = [testExpectation, madeUpValue, unfilledVariable, newerRelease, rivalDefinition];
/** The other rules weigh their own evidence. */
const DOUBTED = /^(?:schema|lifecycle|package|legacy)\/|^identity\/(?:cloud-name|config-)/;

/** Lowers or drops a verdict that may not hold in the cluster. */
export function withDoubts(verdict: Verdict): Verdict | undefined {
  const { object, field = [], rule } = verdict;
  if (!object || !DOUBTED.test(rule.id)) return verdict;
  const value = valueAt(object.object, ...field);
  return DOUBTS.reduce<Verdict | undefined>((left, doubt) => left && doubt(left, object, value), verdict);
}
