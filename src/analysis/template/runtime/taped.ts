import { derive, holdsBlank, isBlank, refuseBlanks } from '../tape';
import { resetSteps } from './limits';
import type { Value } from './values';

/** A call's arguments as a function's body takes them: the fixed ones, then an array of the rest. */
type Arguments = readonly unknown[];

const hasPlainKeys = ([pairs]: Arguments): boolean =>
  (pairs as Value[]).every((key, index) => index % 2 === 1 || !holdsBlank(key));

/** Whether a call only moves values about, and so can take blanks as they are. */
const MOVES_ONLY = new Map<string, (args: Arguments) => boolean>([
  ['list', () => true],
  ['dict', hasPlainKeys],
  ['append', ([list]) => Array.isArray(list)],
  ['set', ([, key]) => !holdsBlank(key)],
  ['index', ([target, keys]) => typeof target !== 'string' && (keys as Value[]).length === 1 && !holdsBlank(keys)],
]);

/** Calls a function while a tape runs. */
export function callTaped(name: string, body: (...values: unknown[]) => Value, values: readonly unknown[]): Value {
  const args = values.slice(0, -1);
  if (MOVES_ONLY.get(name)?.(args) || !holdsBlank(args)) return body(...values);
  // A method's result depends on its receiver too.
  if (/^[A-Z]/.test(name)) refuseBlanks(args);
  const [quoted, ...others] = name === 'quote' ? (args[0] as Value[]) : [];
  if (isBlank(quoted) && others.length === 0) return `"${quoted}"`;
  // Without the run, a function that is not pure fails.
  const repeat = (filled: Arguments): Value => {
    resetSteps();
    return body(...filled);
  };
  return derive(`function ${name}`, args, repeat, name === 'dict' ? 'opaque' : 'call');
}

/** What YAML makes of a blank's text can be told only if `quote` wrote it. */
export function refuseUnquotedBlanks(printed: string): void {
  if (!(printed.startsWith('"') && printed.endsWith('"') && isBlank(printed.slice(1, -1)))) refuseBlanks(printed);
}
