import type { JsonRecord } from '../../base/manifest/object';
import { resolvePlainScalar } from '../../base/manifest/yaml-scalars';

/** Indent, dash, key, and a word or a quoted string of printable ASCII. Each may be absent. */
const LINE = /( *)(- )?(?:([a-zA-Z][\w./-]*):(?: |(?=\n)))?(\w[\w./-]*|"(?:[ !#-[\]-~]|\\["\\])*")?\n/y;
const DEEPEST = 50;
/** The regular expression needs stack for each character of a string. */
const LONGEST = 100_000;

interface Block {
  readonly indent: number;
  readonly members: JsonRecord | unknown[];
}

function scalarOf(text: string): unknown {
  if (!text.startsWith('"')) return resolvePlainScalar(text);
  return text.includes('\\') ? JSON.parse(text) : text.slice(1, -1);
}

/**
 * A quick reader for what most templates write: a map of indented blocks, with one simple scalar a line. It gives
 * undefined for any other text, valid or not, which is then for the whole parser.
 */
export function readBlockYaml(text: string): JsonRecord | undefined {
  if (text.length > LONGEST) return undefined;
  const root: JsonRecord = {};
  const parents: Block[] = [];
  let block: Block = { indent: 0, members: root };
  /** The key on the line before, if its value is yet to come. */
  let awaiting: string | undefined;
  const enter = (indent: number, members: Block['members']): Block['members'] => {
    parents.push(block);
    block = { indent, members };
    return members;
  };

  for (LINE.lastIndex = 0; LINE.lastIndex < text.length;) {
    const line = LINE.exec(text);
    if (!line || parents.length > DEEPEST) return undefined;
    const { 1: spaces = '', 2: dash, 3: key, 4: scalar } = line;
    if (!dash && !key && !scalar) continue;
    if (key ? resolvePlainScalar(key) !== key : !dash || !scalar) return undefined;

    const indent = spaces.length;
    if (awaiting && indent > block.indent) {
      const parent = block.members as JsonRecord;
      parent[awaiting] = enter(indent, dash ? [] : {});
    }
    while (indent < block.indent) block = parents.pop() as Block;
    const { members } = block;
    if (indent !== block.indent || Array.isArray(members) !== !!dash) return undefined;

    const value = scalar ? scalarOf(scalar) : null;
    if (Array.isArray(members)) members.push(key ? enter(indent + 2, {}) : value);
    if (key) (block.members as JsonRecord)[key] = value;
    awaiting = scalar ? undefined : key;
  }
  return Object.keys(root).length > 0 ? root : undefined;
}
