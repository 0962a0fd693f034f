import * as yaml from 'yaml';
import { type FieldPath, isRecord, type JsonRecord } from '../../../base/manifest/object';
import { parseYamlDocuments, YamlError } from '../../../base/manifest/parse-yaml';
import { toYaml, yamlString } from '../../../base/manifest/write-yaml';
import { resolvePlainScalar } from '../../../base/manifest/yaml-scalars';
import { canonical } from '../../plan/fields';

/** Where a map or list of the new value stood in the old document. */
export type Origin = (value: unknown) => FieldPath | undefined;

/** The comments and the `---` above a document's content. */
const HEADER = /^\ufeff?(?:(?:---(?=\s)|%.*)?[ \t]*(?:#.*)?\n)*/;

export const headerOf = (text: string): string => HEADER.exec(text)?.[0] ?? '';

const isPlain = (node: yaml.Scalar): boolean => node.type === 'PLAIN' && !node.tag;
const isMerge = ({ key }: yaml.Pair): boolean => yaml.isScalar(key) && isPlain(key) && key.value === '<<';

function valueOf(node: yaml.Scalar): unknown {
  const text = String((node.value as string | null) ?? '');
  return isPlain(node) || /:(?:int|float|bool|null)$/.test(node.tag ?? '') ? resolvePlainScalar(text) : text;
}

const keyOf = ({ key }: yaml.Pair): string => (yaml.isScalar(key) ? String(valueOf(key)) : '');

function newScalar(value: unknown): yaml.Scalar {
  const isText = typeof value === 'string';
  const type =
    isText && value.includes('\n') ? 'BLOCK_LITERAL' : isText && yamlString(value) !== value && 'QUOTE_DOUBLE';
  return Object.assign(new yaml.Scalar(isText ? value : toYaml(value).trim()), { type: type || 'PLAIN' });
}

function withComments<Node extends yaml.Node>(node: Node, from: unknown): Node {
  if (!yaml.isNode(from)) return node;
  return Object.assign(node, {
    comment: from.comment,
    commentBefore: from.commentBefore,
    spaceBefore: from.spaceBefore,
  });
}

function commentsIn(document: yaml.Document): string[] {
  const comments: (string | null | undefined)[] = [document.commentBefore, document.comment];
  yaml.visit(document, { Node: (_, node) => void comments.push(node.commentBefore, node.comment) });
  return comments.flatMap((comment) => comment?.split('\n') ?? []).filter((line) => line.trim());
}

/** Builds the nodes of a new value from those of the old document, wherever they still fit. */
class Builder {
  private readonly targets = new Map<yaml.Alias, yaml.Node | undefined>();
  private readonly pairs = new Map<yaml.YAMLMap, Map<string, yaml.Pair>>();
  /** What each anchor stands for in the text so far. */
  private readonly anchored = new Map<string, unknown>();

  constructor(
    private readonly document: yaml.Document,
    private readonly origin: Origin,
    private readonly keepsAliases: boolean,
  ) {
    const latest = new Map<string, yaml.Node>();
    yaml.visit(document, {
      Node: (_, node) => {
        if (yaml.isAlias(node)) this.targets.set(node, latest.get(node.source));
        else if (node.anchor) latest.set(node.anchor, node);
      },
    });
  }

  /** `there` is the node that stood in this place. */
  public build(value: unknown, there?: unknown, isCopy = false): yaml.Node {
    const path = this.origin(value);
    const old = path ? this.nodeAt(path) : there;
    if (yaml.isAlias(old)) {
      if (this.standsFor(old, value)) return old;
      return withComments(this.rebuild(value, this.resolve(old), true), old);
    }
    const node = this.rebuild(value, old, isCopy);
    if (yaml.isNode(old) && old.anchor && this.keepsAliases && !isCopy) {
      node.anchor = old.anchor;
      this.anchored.set(old.anchor, value);
    }
    return node;
  }

  private rebuild(value: unknown, old: unknown, isCopy: boolean): yaml.Scalar | yaml.YAMLMap | yaml.YAMLSeq {
    if (typeof value !== 'object' || value === null) {
      if (!yaml.isScalar(old)) return newScalar(value);
      if (valueOf(old) === value) return Object.assign(old.clone() as yaml.Scalar, { anchor: undefined });
      const node = withComments(newScalar(value), old);
      if (typeof value === 'string' && old.type === 'QUOTE_DOUBLE') node.type = old.type;
      return node;
    }
    const node = isRecord(value) ? new yaml.YAMLMap() : new yaml.YAMLSeq();
    if (yaml.isMap(node)) node.items = this.pairsFor(value as JsonRecord, old, isCopy);
    else {
      const items = yaml.isSeq(old) ? old.items : [];
      const scalarAt = (item: unknown, index: number): unknown =>
        typeof item === 'object' && item ? undefined : items[index];
      node.items = (value as unknown[]).map((item, index) => this.build(item, scalarAt(item, index), isCopy));
    }
    node.flow = node.items.length === 0 || (yaml.isCollection(old) && old.flow && old.items.length > 0);
    return withComments(node, old);
  }

  private pairsFor(record: JsonRecord, old: unknown, isCopy: boolean): yaml.Pair[] {
    const own = yaml.isMap(old) ? old.items : [];
    const known = yaml.isMap(old) ? this.pairsOf(old) : new Map<string, yaml.Pair>();
    const merge = own.find(isMerge);
    const shared = this.keepsAliases && yaml.isAlias(merge?.value) ? this.anchored.get(merge.value.source) : undefined;
    const merged =
      isRecord(shared) && Object.keys(shared).every((key) => Object.hasOwn(record, key)) ? shared : undefined;
    const written = new Set(own);

    // JavaScript puts keys that look like numbers first, so a map with the same keys goes by the old order.
    const keys = Object.keys(record).filter((key) => record[key] !== undefined);
    const isReordered =
      keys.some((key) => /^\d+$/.test(key)) && keys.length === known.size && keys.every((key) => known.has(key));
    const pairs = (isReordered ? [...known.keys()] : keys).flatMap((key) => {
      const value = record[key];
      const pair = known.get(key) ?? this.movedPair(key, value);
      const isOwn = !!pair && written.has(pair);
      if (merged && !isOwn && Object.hasOwn(merged, key) && canonical(merged[key]) === canonical(value)) return [];
      const name = yaml.isScalar(pair?.key) ? pair.key : newScalar(key);
      return new yaml.Pair(name, this.build(value, pair?.value, isCopy || (known.has(key) && !isOwn)));
    });
    return merged && merge ? [merge, ...pairs] : pairs;
  }

  private movedPair(key: string, value: unknown): yaml.Pair | undefined {
    const path = this.origin(value);
    if (path?.at(-1) !== key) return undefined;
    const parent = this.resolve(this.nodeAt(path.slice(0, -1)));
    return yaml.isMap(parent) ? this.pairsOf(parent).get(key) : undefined;
  }

  private standsFor({ source }: yaml.Alias, value: unknown): boolean {
    return this.anchored.has(source) && canonical(this.anchored.get(source)) === canonical(value);
  }

  private resolve(node: unknown): unknown {
    return yaml.isAlias(node) ? this.targets.get(node) : node;
  }

  /** With those that `<<` brings. */
  private pairsOf(map: yaml.YAMLMap): Map<string, yaml.Pair> {
    let pairs = this.pairs.get(map);
    if (pairs) return pairs;
    this.pairs.set(map, (pairs = new Map<string, yaml.Pair>()));
    for (const pair of map.items) {
      const merged = isMerge(pair) ? this.resolve(pair.value) : undefined;
      if (!merged) pairs.set(keyOf(pair), pair);
      const sources = yaml.isSeq(merged) ? merged.items.map((item) => this.resolve(item)).reverse() : [merged];
      for (const source of sources.filter(yaml.isMap)) for (const entry of this.pairsOf(source)) pairs.set(...entry);
    }
    return pairs;
  }

  private nodeAt(path: FieldPath): unknown {
    return path.reduce<unknown>((node, step) => {
      const parent = this.resolve(node);
      if (yaml.isMap(parent)) return this.pairsOf(parent).get(String(step))?.value;
      return yaml.isSeq(parent) ? parent.items[Number(step)] : undefined;
    }, this.document.contents);
  }
}

function styleOf(text: string): yaml.ToStringOptions {
  const [, outer = '', inner = '  '] = /^( *)[\w"'].*:[ \t]*\n( *)- /m.exec(text) ?? [];
  return {
    lineWidth: 0,
    indent: /^\w.*:[ \t]*\n( {2,8})\w/m.exec(text)?.[1]?.length ?? 2,
    indentSeq: inner.length > outer.length,
    flowCollectionPadding: /[:-] +\{ \w/.test(text),
    doubleQuotedMinMultiLineLength: Infinity,
  };
}

function readsAs(text: string, value: unknown): boolean {
  try {
    return canonical(parseYamlDocuments(text)) === canonical([value]);
  } catch (error) {
    if (error instanceof YamlError) return false;
    throw error;
  }
}

/**
 * Writes `value` in the manner of the YAML document `text`: with its comments, order, quotes and anchors. The result is
 * read back as Kubernetes would read it. A comment whose field is gone ends up at the bottom.
 */
export function reprint(text: string, value: unknown, origin: Origin): string {
  const header = headerOf(text);
  const body = text.slice(header.length);
  const document = yaml.parseDocument(body, { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
  const comments = commentsIn(document);
  const withAll = (printed: string, kept: readonly string[]): string => {
    const present = new Set(kept);
    return header + printed + comments.flatMap((line) => (present.has(line) ? [] : `#${line}\n`)).join('');
  };
  for (const keepsAliases of document.errors.length > 0 ? [] : [true, false]) {
    const next = new yaml.Document(undefined, { schema: 'failsafe' });
    Object.assign(next, { comment: document.comment, commentBefore: document.commentBefore });
    next.contents = new Builder(document, origin, keepsAliases).build(value);
    const start = body.startsWith('---') ? '---\n' : '';
    const printed = withAll(start + next.toString(styleOf(body)), commentsIn(next));
    if (readsAs(printed, value)) return printed;
  }
  return withAll((body.startsWith('---') ? '---\n' : '') + toYaml(value), []);
}
