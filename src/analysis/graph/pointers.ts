import { EXTERNAL_NAME } from '../../base/crossplane/managed';
import {
  type FieldPath,
  formatFieldPath,
  isRecord,
  type JsonRecord,
  type KubeObject,
  recordAt,
  stringAt,
} from '../../base/manifest/object';
import type { GraphReference } from './types';

type Sibling = readonly [name: string, object: KubeObject];

/** A field that may point at another resource of the claim. */
interface Pointer {
  readonly path: FieldPath;
  readonly by: GraphReference['by'];
  /** The kind of its target, where it states one. */
  readonly kind?: string;
  /** Whether it surely points at an object, where any other text may equal a name by chance. */
  readonly isCertain: boolean;
  readonly fits: (object: KubeObject) => boolean;
}

const keyOf = (path: FieldPath): string => String(path.findLast((step) => typeof step === 'string') ?? '');

function hasName(name: string): Pointer['fits'] {
  return ({ metadata }) => metadata?.name === name || metadata?.annotations?.[EXTERNAL_NAME] === name;
}

function selects(selector: JsonRecord): Pointer['fits'] {
  const wanted = Object.entries(recordAt(selector, 'matchLabels'));
  return (object) => wanted.every(([key, value]) => stringAt(object, 'metadata', 'labels', key) === value);
}

function* pointersIn(value: unknown, path: FieldPath, parent?: unknown): Iterable<Pointer> {
  const key = keyOf(path);
  const name = stringAt(value, 'name');
  // A Usage has the kind beside its resourceRef.
  const kind = stringAt(value, 'kind') ?? (key.startsWith('resource') ? stringAt(parent, 'kind') : undefined);
  if (typeof value === 'string') yield { path, by: 'name', isCertain: false, fits: hasName(value) };
  else if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* pointersIn(item, [...path, index]);
  else if (!isRecord(value) || ['tags', 'labels', 'annotations'].includes(key)) return;
  else if (key.endsWith('Selector') && (value.matchControllerRef === true || value.matchLabels)) {
    yield { path, by: 'selector', kind, isCertain: value.matchControllerRef === true, fits: selects(value) };
  } else if (name !== undefined && (kind || /Refs?$/.test(key))) {
    const isCertain = path.includes('forProvider') && !key.endsWith('SecretRef');
    yield { path, by: 'name', kind, isCertain, fits: hasName(name) };
  } else for (const [field, member] of Object.entries(value)) yield* pointersIn(member, [...path, field], value);
}

/** Providers name such a field after its target's kind: `policyArnRef`, `dbSubnetGroupName`. The longest kind wins. */
function ofNamedKind(path: FieldPath, candidates: readonly Sibling[]): Sibling[] {
  const key = keyOf(path).toLowerCase();
  const named = candidates.filter(([, { kind }]) => key.includes(kind.toLowerCase()));
  const longest = Math.max(...named.map(([, { kind }]) => kind.length));
  return named.filter(([, { kind }]) => kind.length === longest);
}

function targetsOf({ path, by, kind, isCertain, fits }: Pointer, siblings: readonly Sibling[]): Sibling[] {
  const candidates = siblings.filter(([, object]) => fits(object));
  if (kind) return candidates.filter(([, object]) => object.kind === kind);
  const named = ofNamedKind(path, candidates);
  const isNarrowed = by === 'name' || candidates.length < siblings.length;
  return named.length === 0 && isCertain && isNarrowed ? candidates : named;
}

/** The resources that one points at by name or selector, and the fields whose target cannot be told. */
export function pointedAt(
  name: string,
  resources: Readonly<Record<string, KubeObject>>,
): { references: GraphReference[]; unclear: string[] } {
  const siblings = Object.entries(resources).filter(([other]) => other !== name);
  const fields = Object.entries(resources[name] ?? {}).filter(([key]) => !['metadata', 'status'].includes(key));
  const references: GraphReference[] = [];
  const unclear: string[] = [];
  for (const pointer of pointersIn(Object.fromEntries(fields), [])) {
    const [target, ...others] = targetsOf(pointer, siblings);
    const field = formatFieldPath(pointer.path);
    if (target && others.length === 0) references.push({ to: target[0], by: pointer.by, field });
    else if (pointer.isCertain && (target || pointer.by === 'selector')) unclear.push(field);
  }
  return { references, unclear };
}
