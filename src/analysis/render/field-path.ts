import { type FieldPath, formatFieldPath, isRecord, type JsonRecord, valueAt } from '../../base/manifest/object';
import { FatalResult } from './function';

const FIELD = String.raw`[^.[\]]+`;
const BRACKETS = String.raw`\[[^[\]]+\]`;
const STEP = new RegExp(`(${FIELD})|${BRACKETS}`, 'g');
const MISPLACED_DOT = /^\.|\.$|\.[.[]/;
/** crossplane-runtime will not grow a list past this index. */
const LARGEST_INDEX = 1024;

/** Reads Crossplane's field path syntax: `spec.rules[0].host`, `metadata.labels[a.b/c]`. */
export function parseFieldPath(text: string): FieldPath {
  const outline = text.replace(STEP, (_, field?: string) => (field === undefined ? '[' : 'f'));
  if (MISPLACED_DOT.test(outline) || /[[\]]/.test(text.replace(STEP, ''))) {
    throw new FatalResult(`"${text}" is not a field path`);
  }
  return Array.from(text.matchAll(STEP), ([step, field]) => {
    const name = field ?? step.slice(1, -1);
    const isIndex = field === undefined && /^\d+$/.test(name) && Number(name) < 2 ** 32;
    return isIndex ? Number(name) : name.replace(/^['"]+|['"]+$/g, '');
  });
}

function wrongType(path: FieldPath, depth: number): FatalResult {
  const expected = typeof path[depth] === 'number' ? 'an array' : 'an object';
  return new FatalResult(`${formatFieldPath(path.slice(0, depth))} is not ${expected}`);
}

/** The value, or undefined where it is missing. To step into a value of the wrong type is fatal. */
export function readField(root: unknown, path: FieldPath): unknown {
  let value = root;
  for (const [depth, step] of path.entries()) {
    if (value === undefined || (value === null && typeof step === 'string')) return undefined;
    if (!(typeof step === 'number' ? Array.isArray(value) : isRecord(value))) throw wrongType(path, depth);
    value = valueAt(value, step);
  }
  return value;
}

/** A copy of `root` with the value in place, and any parent that was missing. */
export function withField(root: JsonRecord, path: FieldPath, value: unknown): JsonRecord {
  const place = (parent: unknown, depth: number): unknown => {
    const step = path[depth];
    if (step === undefined) return value;
    if (typeof step === 'string') {
      if (parent !== undefined && !isRecord(parent)) throw wrongType(path, depth);
      return { ...parent, [step]: place(valueAt(parent, step), depth + 1) };
    }
    if (parent !== undefined && !Array.isArray(parent)) throw wrongType(path, depth);
    if (step > LARGEST_INDEX) throw new FatalResult(`index ${step} is past the limit of ${LARGEST_INDEX}`);
    const list: unknown[] = [...((parent as unknown[] | undefined) ?? [])];
    while (list.length <= step) list.push(null);
    return list.with(step, place(list[step] ?? undefined, depth + 1));
  };
  return path.length === 0 ? root : (place(root, 0) as JsonRecord);
}

/** The paths that exist and that `path` matches, where `*` stands for any key or index. Undefined if one is over null. */
export function expandWildcards(root: unknown, path: FieldPath): FieldPath[] | undefined {
  const star = path.indexOf('*');
  const parent = readField(root, star < 0 ? path : path.slice(0, star));
  if (parent === undefined) return [];
  if (star < 0) return [path];
  if (parent === null) return undefined;
  if (typeof parent !== 'object') throw wrongType(path, star);
  const steps = Array.isArray(parent) ? [...parent.keys()] : Object.keys(parent);
  // A key that is itself a star stands for nothing else.
  const expanded = steps.map((step) => (step === '*' ? [] : expandWildcards(root, path.with(star, step))));
  return expanded.every((paths) => paths !== undefined) ? expanded.flat() : undefined;
}
