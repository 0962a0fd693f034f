import { type FieldPath, listAt, stringAt } from '../../base/manifest/object';
import { parseTemplate, TemplateError } from '../template';
import { withoutClusterFacts } from './cluster-facts';
import { templateFlow } from './template-flow';
import { type Flow, NO_FLOW, type Place } from './types';

const SEPARATOR = '\n---\n';
const UNKNOWN: Flow = { ...NO_FLOW, isWhole: false, looksUp: true };
/** A fleet has a few templates on many clusters. The limit keeps a long-lived process from hoarding them. */
const MOST_KEPT = 500;
const kept = new Map<string, Flow>();

interface Part {
  readonly text: string;
  readonly field: FieldPath;
}

function partsOf(input: unknown, base: FieldPath): Part[] {
  const text = stringAt(input, 'inline', 'template');
  if (text) return [{ text: withoutClusterFacts(text), field: [...base, 'inline', 'template'] }];
  return listAt(input, 'inline', 'templates').map((each, index) => ({
    text: String(each),
    field: [...base, 'inline', 'templates', index],
  }));
}

/** The function joins a list of templates into one. This finds a line of that in its part. */
function locator(parts: readonly Part[]): (line: number) => Place {
  let next = 1;
  const starts = parts.map(({ text, field }) => {
    const start = next;
    next += (text + SEPARATOR).split('\n').length - 1;
    return { start, field };
  });
  return (line) => {
    const part = starts.findLast(({ start }) => start <= line);
    return { field: part?.field ?? [], line: line - (part?.start ?? 1) + 1 };
  };
}

function analyse(parts: readonly Part[], left: string | undefined, right: string | undefined): Flow {
  const placeOf = locator(parts);
  const delims = left !== undefined && right !== undefined ? { left, right } : undefined;
  try {
    return templateFlow(parseTemplate(parts.map(({ text }) => text).join(SEPARATOR), { delims }).tree, placeOf);
  } catch (error) {
    if (error instanceof TemplateError && error.kind === 'syntax') {
      return { ...UNKNOWN, syntaxErrors: [{ place: placeOf(error.line), reason: error.reason }] };
    }
    if (error instanceof RangeError || error instanceof TemplateError) return { ...UNKNOWN, abandoned: [placeOf(1)] };
    throw error;
  }
}

/** Of a go-templating input, which is at `base`. */
export function templateStepFlow(input: unknown, base: FieldPath): Flow {
  const parts = partsOf(input, base);
  if (parts.length === 0 || (stringAt(input, 'source') ?? 'Inline') !== 'Inline') return UNKNOWN;
  const [left, right] = ['left', 'right'].map((side) => stringAt(input, 'delims', side));
  const key = [left, right, ...parts.flatMap(({ field, text }) => [field, text])].join('\0');
  let flow = kept.get(key);
  if (!flow) {
    if (kept.size >= MOST_KEPT) kept.clear();
    kept.set(key, (flow = analyse(parts, left, right)));
  }
  return flow;
}
