import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Rule } from '../../../analysis/check';
import { InputError, messageOf } from '../../../base/errors';

/** The list that a module exports as `rules`, or by default. The check itself judges what is in it. */
export function loadRules(file: string): Rule[] {
  if (!existsSync(file)) throw new InputError(`Cannot read the rules in ${file}: there is no such file.`);
  require('tsx/cjs');
  let exported: { readonly rules?: unknown; readonly default?: unknown } | undefined;
  try {
    exported = require(resolve(file)) as typeof exported;
  } catch (error) {
    throw new InputError(`Cannot load the rules in ${file}: ${messageOf(error)}`, { cause: error });
  }
  const rules = [exported?.rules, exported?.default, exported].find(Array.isArray);
  if (!rules) throw new InputError(`${file} exports no list of rules. Add "export const rules = [...]".`);
  return rules as Rule[];
}
