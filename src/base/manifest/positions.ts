import type * as Yaml from 'yaml';
import type { FieldPath } from './object';
import type { YamlChunk } from './parse-yaml';
import { resolvePlainScalar } from './yaml-scalars';

/** The line of a field or, where the field is absent, of the nearest thing that would hold it. */
export type LineOf = (field?: FieldPath) => number | undefined;

/** One step down: the node that marks the place (a key or a list item), and the node to go on from. */
interface Step {
  readonly place: Yaml.Node;
  readonly value: unknown;
}

function locator(chunk: YamlChunk): LineOf {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a run with no finding never needs it
  const yaml = require('yaml') as typeof Yaml;
  const lineCounter = new yaml.LineCounter();
  const options = { lineCounter, schema: 'failsafe', uniqueKeys: false, prettyErrors: false };
  const document = yaml.parseDocument(chunk.text, options);
  const resolve = (node: unknown): unknown => (yaml.isAlias(node) ? node.resolve(document) : node);

  const keyIndexes = new Map<Yaml.YAMLMap, Map<string, Step>>();
  const keysOf = (map: Yaml.YAMLMap): Map<string, Step> => {
    let keys = keyIndexes.get(map);
    if (keys) return keys;
    keyIndexes.set(map, (keys = new Map<string, Step>()));
    for (const { key, value } of map.items) {
      if (!yaml.isScalar(key)) continue;
      const plain = key.type === 'PLAIN' && !key.tag;
      const name = String(plain ? resolvePlainScalar(String(key.value)) : key.value);
      if (!plain || name !== '<<') keys.set(name, { place: key, value });
      else {
        const merged = resolve(value);
        const sources = yaml.isSeq(merged) ? merged.items.map(resolve).reverse() : [merged];
        for (const source of sources.filter(yaml.isMap)) for (const entry of keysOf(source)) keys.set(...entry);
      }
    }
    return keys;
  };

  const stepInto = (node: unknown, step: string | number): Step | undefined => {
    if (yaml.isMap(node)) return keysOf(node).get(String(step));
    const item: unknown = yaml.isSeq(node) ? node.items[Number(step)] : undefined;
    return yaml.isNode(item) ? { place: item, value: item } : undefined;
  };

  return (field = []) => {
    let place: Yaml.Node | null = document.contents;
    let node: unknown = place;
    for (const step of field) {
      const next = stepInto(resolve(node), step);
      if (!next) break;
      ({ place, value: node } = next);
    }
    return chunk.line + lineCounter.linePos(place?.range?.[0] ?? 0).line - 1;
  };
}

/** Positions cost several times the parse itself, so a document is parsed for them only when one is asked for. */
export function lazyLineOf(chunk: YamlChunk): LineOf {
  let lineOf: LineOf | undefined;
  return (field) => (lineOf ??= locator(chunk))(field);
}
