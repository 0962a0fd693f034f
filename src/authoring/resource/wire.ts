import { type ApiObject, type App, ResolutionContext } from 'cdk8s';
import { formatFieldPath, type JsonRecord, setKey } from '../../base/manifest/object';
import { tokenOf } from './ref';

/** cdk8s appends these to the app's own resolvers. They act only on instances of classes. */
const BUILT_IN_RESOLVERS = 3;

export function isPlainObject(value: object): value is JsonRecord {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * Plain JSON from props. cdk8s's own conversion drops nulls and throws on a key named `constructor`, and a CRD may
 * have both. `Lazy` values and the app's resolvers work as they do in cdk8s.
 */
export function toWire(root: unknown, owner: ApiObject): unknown {
  const { resolvers = [] } = owner.node.root as Partial<App>;
  const ownResolvers = resolvers.slice(0, -BUILT_IN_RESOLVERS);
  const path: string[] = [];

  const member = (key: string, value: unknown): unknown => {
    path.push(key);
    const converted = convert(value);
    path.pop();
    return converted;
  };

  const convert = (value: unknown): unknown => {
    if (value === null || value === undefined) return value;
    const token = tokenOf(value);
    if (token !== undefined) return token;

    const isData = typeof value !== 'object' || Array.isArray(value) || isPlainObject(value);
    for (const resolver of isData ? ownResolvers : resolvers) {
      const context = new ResolutionContext(owner, [...path], value);
      resolver.resolve(context);
      if (context.replaced) return convert(context.replacedValue);
    }
    if (!isData) throw new TypeError(`${formatFieldPath(path)} is a ${value.constructor.name}, not plain data.`);
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map((item, index) => member(String(index), item));

    const result: JsonRecord = {};
    for (const [key, item] of Object.entries(value)) {
      const converted = member(key, item);
      if (converted !== undefined) setKey(result, key, converted);
    }
    return result;
  };

  return convert(root);
}
