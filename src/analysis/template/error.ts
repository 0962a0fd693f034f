import { InputError } from '../../base/errors';
import type { Position } from './syntax/tree';

/**
 * `syntax` and `execution` fail in the cluster too. `unsupported` and `limit` are ours alone: the cluster may well run
 * the template.
 */
export type TemplateErrorKind = 'syntax' | 'execution' | 'unsupported' | 'limit';

export class TemplateError extends InputError {
  public readonly line: number;
  public readonly column: number;

  constructor(
    public readonly kind: TemplateErrorKind,
    /** The message without its place. */
    public readonly reason: string,
    { line, column }: Position,
  ) {
    super(`template line ${line}, column ${column}: ${reason}`);
    this.line = line;
    this.column = column;
  }
}

/** A failure in code that does not know its place in the template. The nearest caller that does makes it an error. */
export class Fault extends Error {
  constructor(
    message: string,
    public readonly kind: TemplateErrorKind = 'execution',
  ) {
    super(message);
  }
}

export function locate(error: unknown, position: Position, functionName?: string): unknown {
  if (error instanceof RangeError) {
    return new TemplateError('limit', 'a value or a call is nested too deeply, or holds itself.', position);
  }
  if (!(error instanceof Fault)) return error;
  const reason = functionName ? `error calling ${functionName}: ${error.message}` : error.message;
  return new TemplateError(error.kind, reason, position);
}

/** For the functions that answer bad input with a value. Our own limits still stop the template. */
export function orElse<T>(attempt: () => T, fallback: T): T {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Fault && error.kind === 'execution') return fallback;
    throw error;
  }
}
