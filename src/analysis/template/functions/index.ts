import type { TemplateFunction } from '../runtime/signature';
import { BUILTINS } from './builtins';
import { DEFAULTS } from './defaults';
import { DICTS } from './dicts';
import { ENCODINGS } from './encodings';
import { LETTERS } from './letters';
import { LISTS } from './lists';
import { NUMBERS } from './numbers';
import { STRINGS } from './strings';

/** Every function that a template may name in function-go-templating v0.12.2. */
export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  [BUILTINS, STRINGS, LETTERS, LISTS, DICTS, NUMBERS, DEFAULTS, ENCODINGS].flatMap((table) => Object.entries(table)),
);
