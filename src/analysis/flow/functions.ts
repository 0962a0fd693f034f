import type { FieldPath } from '../../base/manifest/object';
import { ANY, limit, XR } from './types';
import { computed, constant, constantOf, deciding, either, type Guard, member, memberAt, NOTHING } from './values';
import { escaped, only, optional, type Piece, union, type Value } from './values';

/** What a function may ask of the walk through a template. */
export interface Call {
  readonly line: number;
  readonly guards: readonly Guard[];
  /** Notes that these were read, and returns the value. */
  read(value: Value): Value;
  /** Notes that the template goes wrong without these. */
  need(value: Value): void;
  /** Notes that a value is changed in place, at `key`. */
  change(value: Value, key?: string): void;
  include(name: Value, data: Value): Value;
}

type Abstract = (args: readonly Value[], call: Call) => Value;

const CONTEXT_RESOURCES = ['context', 'apiextensions.crossplane.io/extra-resources'];
const RANDOM = /^(?:rand[A-Z]|randomChoice|uuidv4|shuffle|now$|ago$|bcrypt|htpasswd|encryptAES|gen(?:PrivateKey|CA|S))/;
const MOST_INDENT = 400;
const LONGEST_TEXT = 2 ** 21;

function collection(entries: Iterable<readonly [string, Value]>, { guards }: Call): Value {
  return only({ kind: 'collection', entries: new Map(entries), guards });
}

function lookUp(value: Value, keys: readonly Value[], call: Call): Value {
  const step = (parent: Value, key: Value): Value => {
    const text = constantOf(key);
    if (text !== undefined) return member(parent, /^(?:0|[1-9]\d{0,5})$/.test(text) ? Number(text) : text, call.line);
    // A key that is not known may differ from that of each entry.
    return union([member(parent, ANY, call.line)], deciding(key));
  };
  return call.read(keys.reduce(step, value));
}

function assign(target: Value, key: Value, value: Value, call: Call): Value {
  const name = constantOf(key) ?? ANY;
  call.change(target, name);
  for (const option of target.options) {
    if (option.kind !== 'collection') continue;
    const since = call.guards.filter((guard) => !option.guards.includes(guard));
    const deciders = [...since.flatMap(({ control }) => control.origins), ...deciding(key)];
    const replaces = since.length === 0 && name !== ANY && target.options.length === 1;
    option.entries.set(name, replaces ? value : either([option.entries.get(name) ?? NOTHING, value], deciders));
  }
  return target.options.every(({ kind }) => kind === 'collection')
    ? target
    : union([target, collection([[name, value]], call)]);
}

function dict(args: readonly Value[], call: Call): Value {
  const made = collection([], call);
  for (let index = 0; index < args.length; index += 2)
    assign(made, args[index] ?? NOTHING, args[index + 1] ?? NOTHING, call);
  return made;
}

function omit([source = NOTHING, ...keys]: readonly Value[], call: Call): Value {
  const names = keys.map(constantOf).filter((name) => name !== undefined);
  const remains = source.options.map((option) => {
    if (option.kind === 'collection')
      return collection(
        [...option.entries].filter(([key]) => !names.includes(key)),
        call,
      );
    if (option.kind !== 'request') return only(option);
    return only({ ...option, id: [option.id, ...names].join('-'), without: [...(option.without ?? []), ...names] });
  });
  return union(remains, source.origins);
}

/** `strongestFirst` lists the maps so that an entry of one hides that of the next. */
function merge(strongestFirst: readonly Value[], target: Value, call: Call): Value {
  call.change(target);
  const hidden: Value[] = [];
  const visible = strongestFirst.map((source) => {
    const shown = omit([source, ...hidden], call);
    const [option] = source.options;
    if (option?.kind !== 'collection' || source.options.length > 1) return shown;
    for (const [key, entry] of option.entries) if (constantOf(entry)) hidden.push(constant(key));
    return shown;
  });
  const merged = optional(union(visible));
  // Sprig merges into its first argument.
  for (const option of target.options) {
    if (option.kind !== 'collection') continue;
    const keys = merged.options.flatMap((each) => (each.kind === 'collection' ? [...each.entries.keys()] : []));
    for (const key of keys) option.entries.set(key, member(merged, key, call.line));
  }
  return merged;
}

function indented(prefix: string): Abstract {
  return ([width = NOTHING, value = NOTHING], { line }) => {
    const spaces = ' '.repeat(Math.min(Math.max(Number(constantOf(width)) || 0, 0), MOST_INDENT));
    const [option] = value.options;
    const isOutput = option?.kind === 'output' && value.options.length === 1 && value.origins.length === 0;
    const pieces: readonly Piece[] = isOutput
      ? option.pieces
      : [{ content: constantOf(value) ?? escaped(value), line, guards: [] }];
    for (const { content } of pieces) if (typeof content === 'string') limit(content.length, LONGEST_TEXT);
    const shifted = pieces.map((piece) =>
      typeof piece.content === 'string' ? { ...piece, content: piece.content.replaceAll('\n', `\n${spaces}`) } : piece,
    );
    return only({ kind: 'output', pieces: [{ content: prefix + spaces, line, guards: [] }, ...shifted] });
  };
}

const same: Abstract = (args) => args.at(-1) ?? NOTHING;
/** Text that the template encoded itself gives back its value. Other text may hold anything. */
const parsed: Abstract = ([text = NOTHING]) =>
  text.options.every((option) => option.kind === 'collection' || (option.kind === 'request' && option.escaped))
    ? text
    : computed(text);
const firstPresent: Abstract = (args) => either(args);
const test: Abstract = (args) => ({ ...computed(), origins: deciding(union(args)) });
const element: Abstract = ([list = NOTHING], { line }) => member(list, ANY, line);
const list: Abstract = (args, call) => collection([[ANY, union(args)]], call);
const longer: Abstract = ([items = NOTHING, item = NOTHING], call) => list([element([items], call), item], call);

function ofRequest(before: FieldPath, after: FieldPath): Abstract {
  return ([request = NOTHING, ...name], call) =>
    memberAt(lookUp(memberAt(request, before, call.line), name, call), after, call.line);
}

function each(names: string, abstract: Abstract): [string, Abstract][] {
  return names.split(' ').map((name) => [name, abstract]);
}

const FUNCTIONS = new Map<string, Abstract>([
  ...each('deepCopy toString trim', same),
  ...each('toYaml toJson toPrettyJson toRawJson', (args, call) => escaped(same(args, call))),
  ...each('fromYaml fromJson', parsed),
  ...each('uniq compact sortAlpha reverse rest initial', (args, call) => optional(same(args, call))),
  ...each('default or coalesce', firstPresent),
  ...each('not empty eq ne kindIs kindOf typeIs typeOf typeIsLike deepEqual all any has', test),
  ...each('first last', element),
  ...each('list tuple', list),
  ...each('append push prepend', longer),
  ...each('index get', ([value = NOTHING, ...keys], call) => lookUp(value, keys, call)),
  ...Object.entries<Abstract>({
    and: (args, call) => either([same(args, call), computed()], deciding(union(args.slice(0, -1)))),
    ternary: ([yes = NOTHING, no = NOTHING, condition = NOTHING]) => either([yes, no], deciding(condition)),
    concat: (args, call) =>
      list(
        args.map((items) => element([items], call)),
        call,
      ),
    dig: (args, call) => either([lookUp(same(args, call), args.slice(0, -2), call), args.at(-2) ?? NOTHING]),
    hasKey: ([value = NOTHING, ...key], call) => test([lookUp(value, key, call)], call),
    pluck: ([key = NOTHING, ...maps], call) => list([optional(lookUp(union(maps), [key], call))], call),
    pick: ([value = NOTHING, ...keys], call) =>
      dict(
        keys.flatMap((key) => [key, optional(lookUp(value, [key], call))]),
        call,
      ),
    dict,
    omit,
    set: ([target = NOTHING, key = NOTHING, value = NOTHING], call) => assign(target, key, value, call),
    unset: ([target = NOTHING, key = NOTHING], call) => assign(target, key, NOTHING, call),
    merge: (args, call) => merge(args, args[0] ?? NOTHING, call),
    mergeOverwrite: (args, call) => merge(args.toReversed(), args[0] ?? NOTHING, call),
    fail: () => constant(''),
    indent: indented(''),
    nindent: indented('\n'),
    include: ([name = NOTHING, data = NOTHING], call) => call.include(name, data),
    quote: (args, call) => {
      const text = args.length === 1 ? constantOf(same(args, call)) : undefined;
      return text === undefined ? applyOther('quote', args, call) : constant(JSON.stringify(text));
    },
    setResourceNameAnnotation: ([name = NOTHING], { line }) => {
      const parts = ['gotemplating.fn.crossplane.io/composition-resource-name: ', constantOf(name) ?? name];
      return only({ kind: 'output', pieces: parts.map((content) => ({ content, line, guards: [] })) });
    },
    getCompositeResource: ofRequest(XR, []),
    getComposedResource: ofRequest(['observed', 'resources'], ['resource']),
    getExtraResources: ofRequest(['requiredResources'], ['items']),
    getExtraResourcesFromContext: ofRequest(CONTEXT_RESOURCES, ['items']),
    getCredentialData: ofRequest(['credentials'], []),
  }),
]);

function applyOther(name: string, args: readonly Value[], call: Call): Value {
  for (const argument of args) call.need(argument);
  const value = computed(...args);
  if (!RANDOM.test(name)) return value;
  return { ...value, origins: [...value.origins, { id: `${name}@${call.line}`, random: name, line: call.line }] };
}

/** What a call may give. A function that is not listed computes something from all its arguments. */
export function applyFunction(name: string, args: readonly Value[], call: Call): Value {
  const plainName = name.replace(/^must(.)/, (_, first: string) => first.toLowerCase());
  return FUNCTIONS.get(plainName)?.(args, call) ?? applyOther(name, args, call);
}
