import { compareText } from '../../base/text';
import { locate, TemplateError } from './error';
import { FUNCTIONS } from './functions';
import { fromBytes } from './runtime/bytes';
import type { MissingKey } from './runtime/frame';
import { MAX_BYTES } from './runtime/limits';
import { compileTree } from './runtime/statements';
import { fromData } from './runtime/values';
import { parseTree } from './syntax/parse';
import type { Delims } from './syntax/tokens';
import type { TemplateTree } from './syntax/tree';

export { TemplateError, type TemplateErrorKind } from './error';
export type * from './syntax/tree';
export type { Delims, MissingKey };

export interface TemplateOptions {
  /** @default - `{{` and `}}`, each also where it is given as the empty string */
  readonly delims?: Delims;

  /**
   * Go's `missingkey` option.
   *
   * @default 'default'
   */
  readonly missingKey?: MissingKey;
}

export interface TemplateOutput {
  /** A byte that is not UTF-8, as `trunc` can leave, is a lone surrogate here. `decodeDocuments` refuses it. */
  readonly text: string;
  /** The random or time-dependent functions that ran, sorted. Their values here are made up. */
  readonly unrepeatable: readonly string[];
}

export interface Template {
  readonly tree: TemplateTree;
  /** Runs the template on JSON data, which it leaves unchanged. Throws `TemplateError`. */
  execute(data: unknown): TemplateOutput;
}

const START = { line: 1, column: 1 };

/** Parses a Go template with the functions that function-go-templating offers. Throws `TemplateError`. */
export function parseTemplate(source: string, { delims, missingKey = 'default' }: TemplateOptions = {}): Template {
  if (source.length > MAX_BYTES / 4) {
    throw new TemplateError('limit', 'the template is over 2 MiB, more than a Composition can hold.', START);
  }
  const marks = { left: delims?.left || '{{', right: delims?.right || '}}' };
  const tree = parseTree(source, marks, (name) => FUNCTIONS.has(name));
  const run = compileTree(tree, missingKey);
  return {
    tree,
    execute(data) {
      try {
        const { output, unrepeatable } = run(fromData(data) ?? undefined);
        return { text: fromBytes(output), unrepeatable: [...unrepeatable].sort(compareText) };
      } catch (error) {
        throw locate(error, START);
      }
    },
  };
}
