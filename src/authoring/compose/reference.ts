import type { Schema } from '../../base/manifest/kind-schema';
import { TOKEN, TOKEN_TRACE } from '../../synth/token-format';
import { isRef, type Ref, registerRef } from '../resource/ref';
import { isPlainObject } from '../resource/wire';
import { call, type Expression, isObserved, literal, read, schemaOf, STRING } from './expression';
import { ComposeError, Recording, type Use } from './recording';
import { callerOf } from './truth-test';

const uses = new WeakMap<object, { readonly use: Use; readonly recording: Recording }>();

const LOOP = 'Use `scope.forEach(list, (item) => …)` for resources, or `mapList(list, (item) => …)` for values.';
export const CONDITION_FORMS =
  'Use `scope.when(condition, () => …)`, `choose(condition, a, b)` or `orElse(value, fallback)`.';

/** The form to use for what people try first. */
const FORMS: readonly (readonly [RegExp, string])[] = [
  [/^(map|forEach|filter|flatMap|reduce|length|join|find|some|every|\d+)$/, LOOP],
  [/^includes$/, 'Use `includes(list, item)`.'],
  [/^to(Locale)?LowerCase$/, 'Use `lowerCase(value)`.'],
  [/^to(Locale)?UpperCase$/, 'Use `upperCase(value)`.'],
  [/^(slice|substring|substr)$/, 'Use `truncate(value, length)`.'],
  [/^replace(All)?$/, 'Use `replaceAll(value, old, replacement)`.'],
  [/^(toString|valueOf|concat)$/, 'Use text`…${value}…`.'],
  [/^toJSON$/, 'Use `json({ … })` in place of JSON.stringify.'],
];

function refuse(label: string, attempt: string, fix: string): never {
  throw new ComposeError({
    rule: 'compose/not-a-value',
    message: `${label} has no value until Crossplane runs the composition, so JavaScript cannot ${attempt}.`,
    fix,
  });
}

function fieldOf({ expression, label }: Use, name: string): Expression {
  const schema = schemaOf(expression);
  const fields = schema.properties ?? {};
  const isUntyped = schema.type === undefined || (schema['x-kubernetes-preserve-unknown-fields'] ?? false);
  const known: Schema | undefined = Object.hasOwn(fields, name) ? fields[name] : undefined;
  const form = FORMS.find(([pattern]) => pattern.test(name))?.[1];

  if (expression.op === 'read' && (known || (isUntyped && !form))) {
    const isPresent = isObserved(expression) || schema.required?.includes(name) || known?.default !== undefined;
    return read(expression.root, [...expression.path, name], known ?? {}, expression.optional || !isPresent);
  }
  if (form) refuse(label, `use .${name} on it`, form);
  throw new ComposeError({
    rule: 'compose/unknown-field',
    message: `${label} has no field "${name}".`,
    fix:
      expression.op === 'read' && schema.properties
        ? `Use one of: ${Object.keys(fields).join(', ')}.`
        : 'Read fields of objects only. For a key of a map, use `lookup(map, key, fallback)`.',
  });
}

function trapsFor(use: Use): ProxyHandler<object> {
  const { label } = use;
  const traps = {
    get(_target: object, key: string | symbol): unknown {
      if (key === Symbol.toPrimitive) {
        const fix = `Use text\`…\${${label}}…\` for text and \`equals\`, \`greaterThan\` or \`lessThan\` to compare. There is no arithmetic.`;
        refuse(label, 'turn it into text or a number', fix);
      }
      if (key === Symbol.iterator) refuse(label, 'loop over it', LOOP);
      if (typeof key === 'symbol') return undefined;
      use.used = true;
      const field = refTo(fieldOf(use, key), `${label}.${key}`);
      // eslint-disable-next-line @typescript-eslint/unbound-method -- it only marks a frame
      useOf(field).reader = callerOf(traps.get);
      return field;
    },
    has: () => refuse(label, 'ask which keys it has', 'Use `isSet(value)`.'),
    ownKeys: () =>
      refuse(
        label,
        'list or spread its keys',
        `Name each key or, except as labels or annotations, pass it whole. ${LOOP}`,
      ),
    set: () => refuse(label, 'change it', 'Build a new value from it.'),
  };
  return traps;
}

/** A symbolic value. Unless it is `optionalToUse`, never using it is a mistake: that is how `if (value)` shows. */
export function refTo<T>(expression: Expression, label: string, optionalToUse = false): Ref<T> {
  const recording = Recording.current();
  const use = recording.track(expression, label, optionalToUse);
  const handle = new Proxy({}, trapsFor(use));
  uses.set(handle, { use, recording });
  registerRef(handle, () => recording.stringToken(useOf(handle)));
  return handle as Ref<T>;
}

function useOf(handle: object): Use {
  const entry = uses.get(handle);
  if (entry?.recording === Recording.current()) return entry.use;
  throw new ComposeError({
    rule: 'compose/escaped',
    message: `${entry?.use.label} belongs to another composition.`,
    fix: 'Use the `xr` and the resources of this one.',
  });
}

export function labelOf(value: unknown): string {
  return isRef(value) ? useOf(value).label : 'The value';
}

/** The document in a text that is JSON with a string in it. */
export function jsonIn(text: string): unknown {
  if (!/^\s*[[{][^]*"/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function textExpression(value: string): Expression {
  // JSON.stringify escaped the tokens, not their values, in which a quote could then add a member.
  const document = value.search(TOKEN) < 0 ? undefined : jsonIn(value);
  if (document !== undefined) return call('toJson', STRING, toExpression(document));

  const parts: Expression[] = [];
  const addLiteral = (piece: string): void => {
    if (TOKEN_TRACE.test(piece) || (Recording.isActive() && Recording.current().holdsComputedToken(piece))) {
      throw new ComposeError({
        rule: 'compose/token-altered',
        message: 'A token from `asString` or `asNumber` was altered, so what it stood for is lost.',
        fix: 'Work on the reference first, as in `asString(lowerCase(value))`, and pass the token on unchanged.',
      });
    }
    if (piece) parts.push(literal(piece));
  };
  let end = 0;
  for (const { 0: token, 1: stringId, index } of value.matchAll(TOKEN)) {
    const expression = Recording.current().redeem(token);
    if (token === value && stringId !== undefined) return expression;
    addLiteral(value.slice(end, index));
    parts.push(expression);
    end = index + token.length;
  }
  addLiteral(value.slice(end));
  return end === 0 ? literal(value) : { op: 'text', parts };
}

/** What a value stands for: plain data, a reference, a token, or any mix of them. */
export function toExpression(value: unknown): Expression {
  if (isRef(value)) {
    const use = useOf(value);
    use.used = true;
    return use.expression;
  }
  if (typeof value === 'string') return textExpression(value);
  if (typeof value === 'number' && Number.isFinite(value)) {
    const spelled = textExpression(String(value));
    return spelled.op === 'text' && spelled.parts[0] ? spelled.parts[0] : literal(value);
  }
  if (typeof value === 'boolean' || value === null) return literal(value);
  if (Array.isArray(value)) return { op: 'list', items: value.filter((item) => item !== undefined).map(toExpression) };
  if (typeof value === 'object' && isPlainObject(value)) {
    const entries = Object.entries(value).filter(([, member]) => member !== undefined);
    return { op: 'dict', entries: entries.map(([key, member]) => [textExpression(key), toExpression(member)]) };
  }
  throw new ComposeError({
    rule: 'construct/not-data',
    message: `${typeof value === 'number' || value === undefined ? value : `A ${typeof value}`} is not data that a composition can hold.`,
    fix: 'Use only references, strings, finite numbers, booleans, lists and maps. Arithmetic on a reference gives NaN.',
  });
}
