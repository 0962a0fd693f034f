import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { InputError } from '../../../base/errors';
import { locate } from '../../../synth/source-site';

interface Mistake {
  readonly file?: string;
  readonly line?: number;
  readonly message: string;
}

/** An error in the user's program. `file` lets `--watch` follow a module that never loaded. */
export class AppError extends InputError {
  constructor(
    message: string,
    public readonly file: string | undefined,
    cause: unknown,
  ) {
    super(message, { cause });
  }
}

const toPath = (place: string): string => (place.startsWith('file:') ? fileURLToPath(place) : place);

export const isInstalled = (file: string): boolean => /[\\/]node_modules[\\/]/.test(file);

/** A file in the project is named from its root, as findings name it. */
function shown(file: string): string {
  const nearby = relative(process.cwd(), file);
  return nearby.startsWith('..') ? file : nearby;
}

/** tsx passes on only the text of esbuild's errors. */
function syntaxErrors({ message }: Error): Mistake[] {
  return [...message.matchAll(/^(.+?):(\d+):\d+: ERROR: (.*)$/gm)].map(([, file, line, text = '']) => ({
    file,
    line: Number(line),
    message: text.startsWith('Top-level await')
      ? 'Top-level await needs an ES module. Name the file .mts, or move the code into an async function.'
      : `Syntax error: ${text}`,
  }));
}

/** The first line that quotes a module's name. Imports are resolved before any line runs, so no stack has it. */
function importOf(file: string, isWanted: (specifier: string) => boolean): { line?: number; specifier?: string } {
  for (const [index, text] of readFileSync(file, 'utf8').split('\n').entries()) {
    const specifier = /\b(?:from|import|require)\s*\(?\s*(['"])(.+?)\1/.exec(text)?.[2];
    if (specifier && !/^\s*(?:\/\/|\/?\*)/.test(text) && isWanted(specifier)) return { line: index + 1, specifier };
  }
  return {};
}

function missingModule(error: Error & { code?: string; requireStack?: string[] }): Mistake[] {
  const wanted = /^Cannot find (?:module|package) '(.+)'/.exec(error.message)?.[1];
  const importer = error.requireStack?.[0] ?? /imported from (.+)/.exec(error.message)?.[1];
  if (!error.code?.endsWith('MODULE_NOT_FOUND') || !wanted || !importer || isInstalled(importer)) return [];
  const file = toPath(importer);
  const { line, specifier = wanted } = importOf(
    file,
    (name) => name === wanted || name.startsWith(`${wanted}/`) || resolve(dirname(file), name) === wanted,
  );
  const fix =
    specifier.startsWith('.') || isAbsolute(specifier)
      ? 'Correct the path.'
      : 'Correct the name, or add the package to the project and install it.';
  return [{ file, line, message: `Cannot find the module "${specifier}". ${fix}` }];
}

/** Node puts the place of a bad import or of a JavaScript syntax error before the stack, and not in it. */
function placedByNode({ name, message, stack = '' }: Error): Mistake[] {
  const [, place, line] = /^((?:file:|\/|\w:\\).*):(\d+)\n/.exec(stack) ?? [];
  if (name !== 'SyntaxError' || !place || isInstalled(place)) return [];
  return [{ file: toPath(place), line: Number(line), message }];
}

/** An entry point that a package does not export. Only for an ES module does Node name the importer. */
function missingExport(error: Error): Mistake[] {
  const [statement = '', importer] = error.message.split(' imported from ');
  const subpath = /^Package subpath '\.(.+?)' /.exec(statement)?.[1];
  if (!subpath) return [];
  const file = importer && toPath(importer);
  const place = file ? { file, line: importOf(file, (name) => name.endsWith(subpath)).line } : locate(error);
  const message = /[\\/]crosswave[\\/]package\.json$/.test(statement)
    ? `There is no module "crosswave${subpath}". Correct the name or, for a kind that is not built in, ` +
      'generate its class with `crosswave import`.'
    : statement;
  return [{ ...place, message }];
}

function mistakesIn(error: unknown, app: string): Mistake[] {
  if (!(error instanceof Error)) return [{ file: app, message: `The program threw ${inspect(error)}.` }];
  for (const read of [syntaxErrors, missingModule, missingExport, placedByNode]) {
    const mistakes = read(error);
    if (mistakes.length > 0) return mistakes;
  }
  return [{ file: app, ...locate(error), message: error.message }];
}

/** Errors of crosswave's own already say where they are. The name tells them, as the app may run another copy. */
export function atUsersLine(error: unknown, app: string): Error {
  if (error instanceof Error && ['FindingsError', 'InputError'].includes(error.name)) return error;
  const mistakes = mistakesIn(error, app);
  const lines = mistakes.map(({ file = app, line, message }) => `${shown(file)}${line ? `:${line}` : ''}: ${message}`);
  return new AppError(lines.join('\n'), mistakes[0]?.file, error);
}
