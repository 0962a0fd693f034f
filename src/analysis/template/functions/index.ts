import { Fault } from '../error';
import { variadic, type TemplateFunction } from '../runtime/signature';
import { BUILTINS } from './builtins';
import { CROSSPLANE } from './crossplane';
import { DEFAULTS } from './defaults';
import { DICTS } from './dicts';
import { ENCODINGS } from './encodings';
import { LETTERS } from './letters';
import { LISTS } from './lists';
import { NUMBERS } from './numbers';
import { PATHS } from './paths';
import { RANDOM } from './random';
import { REGEX } from './regex';
import { SEMVER } from './semver';
import { STRINGS } from './strings';
import { TIME } from './time';
import { WORDS } from './words';

const TABLES = [
  ...[BUILTINS, DEFAULTS, STRINGS, LETTERS, WORDS, LISTS, DICTS, NUMBERS, ENCODINGS],
  ...[REGEX, SEMVER, PATHS, RANDOM, TIME, CROSSPLANE],
];

/** A template that names one of these parses, and fails only if it reaches the call. */
const UNSUPPORTED = [
  ...['bcrypt', 'htpasswd', 'derivePassword', 'encryptAES', 'decryptAES', 'genPrivateKey', 'buildCustomCert'],
  ...['genCA', 'genSelfSignedCert', 'genSignedCert'].flatMap((name) => [name, `${name}WithKey`]),
  ...['getHostByName', 'urlParse', 'urlJoin', 'toDate', 'mustToDate'],
];

const unsupported = variadic([], 'any', () => {
  throw new Fault('function-go-templating has it, but crosswave cannot run it. Use crossplane render.', 'unsupported');
});

/** Every function that a template may name in function-go-templating v0.12.2. */
export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map([
  ...TABLES.flatMap((table) => Object.entries(table)),
  ...UNSUPPORTED.map((name) => [name, unsupported] as const),
]);
