import type * as Diff from 'diff';
import { type FieldPath, formatFieldPath, isRecord, type KubeObject, recordAt } from '../../base/manifest/object';
import { stringAt, valueAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import type { Mask } from '../render/mask';
import { isSecret, secretData } from '../render/secrets';
import type { FieldChange } from './types';

export interface Difference {
  readonly path: FieldPath;
  readonly before?: unknown;
  readonly after?: unknown;
  readonly isSecret?: boolean;
}

/** Equal for two values that differ only in the order of their keys. */
export function canonical(value: unknown): string {
  const sorted = (_: string, each: unknown): unknown =>
    isRecord(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => compareText(a, b))) : each;
  return JSON.stringify(value ?? null, sorted);
}

/** The object or list that a string holds as JSON, if it does. */
export function embeddedJson(value: unknown): object | undefined {
  if (typeof value !== 'string' || !/^\s*[{[]/.test(value)) return undefined;
  try {
    return JSON.parse(value) as object;
  } catch {
    return undefined;
  }
}

const HIDDEN = '(hidden)';
const SENSITIVE = /(?:passw(?:or)?d|passphrase|secret|token|(?:private|secret|access|api)[-_]?key|secret[-_]?string)$/i;
/** Lists whose order means nothing. */
const SETS = /^(?:managementPolicies|activate|finalizers|syncOptions|required|verbs|subjects|managedPolicyArns)$/;
const POLICY_SETS = /^(?:Statement|(?:Not)?Action|(?:Not)?Resource|AWS|Service|Federated)$/;

/** A Secret's values, a field named like a password, and an environment variable named like one. */
function holdsSecret(holder: unknown, key: string): boolean {
  if (isSecret(holder)) return key === 'data' || key === 'stringData';
  const name = key === 'value' ? (stringAt(holder, 'name') ?? '') : key;
  return SENSITIVE.test(name) && typeof valueAt(holder, key) === 'string';
}

/** The values of fields named like a password, so that a mask can hide their copies too. */
export function sensitiveValues(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) =>
    typeof member === 'string' && holdsSecret(value, key) ? [member] : sensitiveValues(member),
  );
}

function* listDifferences(before: unknown[], after: unknown[], path: FieldPath): Iterable<Difference> {
  const name = String(path.at(-1));
  const [a = [], b = []] = [before, after].map((list) => list.map(canonical));
  const isSet = SETS.test(name) || POLICY_SETS.test(name);
  if (String(isSet ? a.toSorted() : a) === String(isSet ? b.toSorted() : b)) return;
  if ([...before, ...after].every((item) => typeof item !== 'object')) {
    yield { path, ...(before.length > 0 && { before }), ...(after.length > 0 && { after }) };
    return;
  }
  // Items that only moved along are left out, unless moving is all that happened.
  const only = (own: string[], other: Set<string>): number[] => [...own.keys()].filter((i) => !other.has(own[i] ?? ''));
  let [removed, added] = [only(a, new Set(b)), only(b, new Set(a))];
  if (removed.length + added.length === 0) [removed, added] = [[...a.keys()], [...b.keys()]];
  for (let pair = 0; pair < Math.max(removed.length, added.length); pair++) {
    const [from = -1, to = -1] = [removed[pair], added[pair]];
    yield* differences(before[from], after[to], [...path, to < 0 ? from : to]);
  }
}

const DEEPEST = 200;

function* differences(given: unknown, wanted: unknown, path: FieldPath): Iterable<Difference> {
  if ((given ?? undefined) === (wanted ?? undefined)) return;
  const [before, after] = [given, wanted].map((side) => embeddedJson(side) ?? side ?? undefined);
  const sides = path.length < DEEPEST ? [before, after].filter((side) => side !== undefined) : [0];
  const hasMembers = sides.length === 2 || Object.keys(sides[0] ?? {}).length > 0;
  if (hasMembers && sides.every(Array.isArray)) {
    yield* listDifferences((before ?? []) as unknown[], (after ?? []) as unknown[], path);
  } else if (hasMembers && sides.every(isRecord)) {
    for (const key of new Set(sides.flatMap((side) => Object.keys(side)))) {
      const isHidden = sides.some((side) => holdsSecret(side, key));
      for (const each of differences(valueAt(before, key), valueAt(after, key), [...path, key])) {
        yield isHidden ? { ...each, isSecret: true } : each;
      }
    }
  } else yield { path, before, after };
}

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** What an author can set. The name is left out, since it tells objects apart. */
export function essenceOf(object: KubeObject): unknown {
  const annotations = { ...recordAt(object, 'metadata', 'annotations'), [LAST_APPLIED]: undefined };
  const { labels, finalizers } = recordAt(object, 'metadata');
  const data = isSecret(object) && { data: secretData(object), stringData: undefined };
  return { ...object, ...data, status: undefined, metadata: { labels: labels ?? {}, annotations, finalizers } };
}

/** With no `before`, every field that is set. */
export function differencesOf(before: KubeObject | undefined, after: KubeObject): Difference[] {
  if (before === after) return [];
  const { apiVersion, kind } = after;
  return [...differences(essenceOf(before ?? { apiVersion, kind }), essenceOf(after), [])];
}

/** Past this many changed lines, a text is shown as replaced whole. */
const MOST_EDITS = 500;

/** Each stretch of lines that differ. */
function hunksOf(before: string, after: string): [string, string][] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- every synth loads this module, and none needs it
  const { diffArrays } = require('diff') as typeof Diff;
  const parts = diffArrays(before.split('\n'), after.split('\n'), { maxEditLength: MOST_EDITS });
  if (!parts) return [[before, after]];
  return parts.flatMap(({ added, removed, value }, index): [string, string][] => {
    const next = parts[index + 1];
    if (removed) return [[value.join('\n'), next?.added ? next.value.join('\n') : '']];
    return added && !parts[index - 1]?.removed ? [['', value.join('\n')]] : [];
  });
}

/** In a template, a configuration file or a URL. A value that a template computes is no secret. */
const SECRET_IN_TEXT =
  /((?:passw(?:or)?d|passphrase|secret|token|(?:private|secret|access|api)[-_]?key)["']?(?:[ \t]*=|:[ \t])[ \t]*(?![ \t]|["']?\{\{))[^\n]+|(:\/\/[^\s:@/]+:)[^\s@/]+(?=@)/gi;

function printed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(printed);
  return typeof value === 'string' ? value.replace(SECRET_IN_TEXT, `$1$2${HIDDEN}`) : value;
}

/** A difference as it may be printed. A text gives one for each stretch of lines that differ. */
export function fieldChanges(difference: Difference, mask: Mask): FieldChange[] {
  const masked = (value: unknown): unknown => (difference.isSecret && value !== undefined ? HIDDEN : mask.value(value));
  const [from, to] = [masked(difference.before), masked(difference.after)];
  const path = mask.text(formatFieldPath(difference.path));
  const isText = typeof from === 'string' && typeof to === 'string';
  const pairs = !isText ? [[from, to]] : from === to ? [[HIDDEN, HIDDEN]] : hunksOf(from, to);
  return pairs.map(([before, after]) => ({
    path,
    ...(before !== undefined && { before: printed(before) }),
    ...(after !== undefined && { after: printed(after) }),
  }));
}
