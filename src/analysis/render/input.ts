import { type FieldPath, formatFieldPath, isRecord, type JsonRecord, setKey } from '../../base/manifest/object';
import { FatalResult } from './function';

/** The Go struct that a function decodes its input into. `map` holds any JSON, and so does `any`, null included. */
export type Shape = 'string' | 'integer' | 'map' | 'any' | readonly [Shape] | Struct;

export interface Struct {
  readonly [field: string]: Shape;
}

function decode(value: unknown, shape: Shape, path: FieldPath): unknown {
  const expect = (holds: boolean, what: string): unknown => {
    if (!holds) throw new FatalResult(`input: ${formatFieldPath(path)} must be ${what}`);
    return value;
  };
  if (shape === 'any') return value;
  if (shape === 'string') return expect(typeof value === 'string', 'a string');
  if (shape === 'integer') return expect(Number.isInteger(value), 'a whole number');
  if (Array.isArray(shape)) {
    const items = expect(Array.isArray(value), 'a list') as unknown[];
    return items.map((item, index) => decode(item, shape[0] as Shape, [...path, index]));
  }
  const record = expect(isRecord(value), 'a map') as JsonRecord;
  if (shape === 'map') return record;
  const decoded: JsonRecord = {};
  for (const [field, member] of Object.entries(record)) {
    const inner = Object.hasOwn(shape, field) ? (shape as Struct)[field] : undefined;
    if (inner === undefined) {
      const known = Object.keys(shape).join(', ');
      throw new FatalResult(`input: ${formatFieldPath([...path, field])} is not one of the fields ${known}`);
    }
    if (member != null || inner === 'any') setKey(decoded, field, decode(member, inner, [...path, field]));
  }
  return decoded;
}

/** The input without its nulls. The functions' SDK decodes strictly, so an unknown field or a wrong type is fatal. */
export function decodeInput(input: JsonRecord, fields: Struct): unknown {
  return decode(input, { apiVersion: 'string', kind: 'string', metadata: 'map', ...fields }, []);
}

/** The value of a field that the function insists on. */
export function required<T>(value: T | undefined, field: string): T {
  if (value === undefined) throw new FatalResult(`${field} is required`);
  return value;
}

/** The entry of `table` that a field such as `type` names. */
export function oneOf<T>(table: Readonly<Record<string, T>>, name: string | undefined, field: string): T {
  if (name !== undefined && Object.hasOwn(table, name)) return table[name] as T;
  const problem = name ? `is "${name}", and must be` : 'is required, as';
  throw new FatalResult(`${field} ${problem} one of ${Object.keys(table).join(', ')}`);
}
