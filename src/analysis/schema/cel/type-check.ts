import { unescapeProperty } from '../../../base/manifest/cel-names';
import { SchemaNode } from '../node';
import { compileRe2 } from '../regex';
import { closest } from '../suggest';
import { withRegex } from './core-library';
import { accepts } from './overloads';
import { type Ast, callOf, describeCall, type Loop, loopOf, parseCel, presenceTestOf, TYPE_NAMES } from './syntax';
import { CelUnsupported, fail, FORMAT_TYPES, typeOf } from './values';

// What the API server finds wrong with a rule before it runs it. Where a type is not known here it is `dyn`, which
// fits anything, so this finds less than the server and never more.

export interface CelType {
  readonly name: string;
  /** The items of a list, the values of a map, or the content of an optional. */
  readonly of?: CelType;
  /** An object's fields. */
  readonly fields?: () => ReadonlyMap<string, CelType>;
}

type Scope = ReadonlyMap<string, CelType>;

const DYN: CelType = { name: 'dyn' };
const BOOL: CelType = { name: 'bool' };
const STRING: CelType = { name: 'string' };
const SCALARS: Readonly<Record<string, string>> = { boolean: 'bool', integer: 'int', number: 'double' };

/** Of an object's header, rules see only these. */
const HEADER = SchemaNode.of({
  properties: {
    apiVersion: { type: 'string' },
    kind: { type: 'string' },
    metadata: { type: 'object', properties: { name: { type: 'string' }, generateName: { type: 'string' } } },
  },
});

function fieldsOf(node: SchemaNode): [string, CelType][] {
  return node.propertyNames.map((name) => [name, typeOfNode(node.property(name))]);
}

export function typeOfNode(node: SchemaNode | undefined, isResource = node?.embedded): CelType {
  if (node?.type === 'string') return { name: FORMAT_TYPES.get(node.schema.format) ?? 'string' };
  if (node?.type === 'array') return { name: 'list', of: typeOfNode(node.items) };
  if (node?.type !== 'object') return { name: SCALARS[node?.type ?? ''] ?? 'dyn' };
  if (node.values) return { name: 'map', of: typeOfNode(node.values) };
  return { name: 'object', fields: () => new Map([...fieldsOf(node), ...(isResource ? fieldsOf(HEADER) : [])]) };
}

function differ(a: CelType, b: CelType): boolean {
  if ([a.name, b.name].includes('dyn')) return false;
  if (a.name === 'null_type' || b.name === 'null_type') {
    return [a.name, b.name].some((name) => ['bool', 'int', 'double', 'string', 'bytes', 'list', 'map'].includes(name));
  }
  return a.name !== b.name || differ(a.of ?? DYN, b.of ?? DYN);
}

function common(types: readonly CelType[], what: string): CelType {
  const [first = DYN] = types;
  const other = types.find((type) => differ(first, type));
  if (other) fail(`${what} have the types ${first.name} and ${other.name}`);
  return types.every(({ name }) => name === first.name) ? first : DYN;
}

function fieldType(parent: CelType, field: string): CelType {
  if (parent.name === 'optional') return { name: 'optional', of: fieldType(parent.of ?? DYN, field) };
  if (parent.name === 'dyn' || parent.name === 'map') return parent.of ?? DYN;
  const fields = parent.fields?.() ?? fail(`it reads the field "${field}" of a ${parent.name}`);
  const type = fields.get(field) ?? fields.get(unescapeProperty(field));
  if (type) return type;
  const meant = closest(field, fields.keys());
  return fail(`it reads the field "${field}", which the schema lacks${meant ? ` (did you mean "${meant}"?)` : ''}`);
}

function elementType(parent: CelType): CelType {
  if (parent.name === 'optional') return { name: 'optional', of: elementType(parent.of ?? DYN) };
  return ['dyn', 'list', 'map'].includes(parent.name) ? (parent.of ?? DYN) : fail(`it indexes a ${parent.name}`);
}

function maybe(type: CelType, mayBeAbsent: boolean): CelType {
  return mayBeAbsent && type.name !== 'optional' ? { name: 'optional', of: type } : type;
}

function condition(node: Ast, scope: Scope): CelType {
  const type = infer(node, scope);
  return differ(type, BOOL) ? fail(`it uses a ${type.name} as a condition`) : BOOL;
}

function inferLoop({ name, variables, filter, body, ...loop }: Loop, outer: Scope): CelType {
  const range = infer(loop.range, outer);
  const isOverOptional = name.startsWith('opt');
  if (!(isOverOptional ? ['dyn', 'optional'] : ['dyn', 'list', 'map']).includes(range.name)) {
    fail(`it calls ${name} on a ${range.name}`);
  }
  const [key, value] = [range.name === 'list' ? { name: 'int' } : DYN, range.of ?? DYN];
  const bound = variables.length === 2 ? [key, value] : [range.name === 'map' ? key : value];
  const scope = new Map([...outer, ...variables.map((variable, at) => [variable, bound[at] ?? DYN] as const)]);
  if (filter) condition(filter, scope);
  if (name === 'all' || name.startsWith('exists')) return condition(body, scope);
  const result = name === 'filter' ? condition(body, scope) : infer(body, scope);
  if (isOverOptional) return maybe(result, true);
  if (name.startsWith('transformMap')) return { name: 'map' };
  return { name: 'list', of: name === 'filter' || name === 'sortBy' ? bound[0] : result };
}

function inferCall(node: Ast, scope: Scope): CelType {
  const [loop, test] = [loopOf(node), presenceTestOf(node)];
  if (loop) return inferLoop(loop, scope);
  if (test) return fieldType(infer(test[0], scope), test[1]) && BOOL;
  const call = callOf(node);
  // The arguments of format are the one list that may mix types.
  const types = call.args.map((arg) =>
    call.name === '.format' && arg.op === 'list'
      ? (arg.args.forEach((item) => infer(item, scope)), DYN)
      : infer(arg, scope),
  );
  const [first = DYN, second = DYN] = types;
  const names = types.map(({ name }) => name);
  const fitting = call.overloads.filter((overload) => accepts(overload, names));
  if (fitting.length === 0) fail(`there is no function or operator ${describeCall(call, names)}`);
  if (call.name === '==' || call.name === '!=') common(types, `the two sides of ${call.name}`);
  if (call.name === 'in' && second.name === 'list') common([first, second.of ?? DYN], 'the value and the list of "in"');
  const pattern = /^\.?(?:matches|find|findAll)$/.test(call.name) ? call.args[1] : undefined;
  if (pattern?.op === 'value') withRegex(() => compileRe2(pattern.args as string));
  if (call.name === '.value' || call.name === '.orValue') return first.of ?? DYN;
  const [result = 'dyn', ...others] = new Set(fitting.map((overload) => overload.result));
  return others.length > 0 ? DYN : result === 'same' ? first : { name: result };
}

function infer(node: Ast, scope: Scope): CelType {
  switch (node.op) {
    case 'value': {
      const isUint = typeof node.args === 'object' && node.args !== null && !(node.args instanceof Uint8Array);
      return isUint ? DYN : { name: typeOf(node.args) };
    }
    case 'id':
      if (node.args === 'google' || node.args === 'net')
        throw new CelUnsupported('the names of types are not supported');
      return (
        scope.get(node.args) ?? (TYPE_NAMES.has(node.args) ? { name: 'type' } : fail(`"${node.args}" is not declared`))
      );
    case '.':
    case '.?':
      return maybe(fieldType(infer(node.args[0], scope), node.args[1]), node.op === '.?');
    case '[]':
    case '[?]':
      infer(node.args[1], scope);
      return maybe(elementType(infer(node.args[0], scope)), node.op === '[?]');
    case 'list':
      return {
        name: 'list',
        of: common(
          node.args.map((item) => infer(item, scope)),
          'the items of a list',
        ),
      };
    case 'map':
      common(
        node.args.map(([key]) => infer(key, scope)),
        'the keys of a map',
      );
      return {
        name: 'map',
        of: common(
          node.args.map(([, value]) => infer(value, scope)),
          'the values of a map',
        ),
      };
    case '?:':
      condition(node.args[0], scope);
      return common([infer(node.args[1], scope), infer(node.args[2], scope)], 'the two results of "?:"');
    case '||':
    case '&&':
      return condition(node.args[0], scope) && condition(node.args[1], scope);
    default:
      return inferCall(node, scope);
  }
}

/** Throws `CelError` unless the expression parses, and gives a `bool` or a `string` as asked. */
export function typeCheck(
  source: string,
  variables: Readonly<Record<string, CelType>>,
  result: 'bool' | 'string',
): void {
  const type = infer(parseCel(source), new Map(Object.entries(variables)));
  if (differ(type, result === 'bool' ? BOOL : STRING)) fail(`it gives a ${type.name}, not a ${result}`);
}
