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

/** Without the lines that both texts start and end with. */
function changedLines(before: string, after: string): [string, string] {
  const [a, b] = [before.split('\n'), after.split('\n')];
  const shortest = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shortest && a[start] === b[start]) start++;
  while (start + end < shortest && a.at(-1 - end) === b.at(-1 - end)) end++;
  return [a.slice(start, a.length - end).join('\n'), b.slice(start, b.length - end).join('\n')];
}

/** In a template, a configuration file or a URL. A value that a template computes is no secret. */
const SECRET_IN_TEXT =
  /((?:passw(?:or)?d|passphrase|secret|token|(?:private|secret|access|api)[-_]?key)["']?(?:[ \t]*=|:[ \t])[ \t]*(?![ \t]|["']?\{\{))[^\n]+|(:\/\/[^\s:@/]+:)[^\s@/]+(?=@)/gi;

/** A difference as it may be printed. */
export function fieldChange(difference: Difference, mask: Mask): FieldChange {
  const masked = (value: unknown): unknown => (difference.isSecret && value !== undefined ? HIDDEN : mask.value(value));
  let [before, after] = [masked(difference.before), masked(difference.after)];
  if (typeof before === 'string' && typeof after === 'string') {
    [before, after] = before === after ? [HIDDEN, HIDDEN] : changedLines(before, after);
  }
  const shown = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map(shown)
      : typeof value === 'string'
        ? value.replace(SECRET_IN_TEXT, `$1$2${HIDDEN}`)
        : value;
  const path = mask.text(formatFieldPath(difference.path));
  return {
    path,
    ...(before !== undefined && { before: shown(before) }),
    ...(after !== undefined && { after: shown(after) }),
  };
}
