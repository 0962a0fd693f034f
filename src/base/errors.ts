/** The command could not work: unreadable input, wrong usage, no cluster. The message has the place, cause and fix. */
export class InputError extends Error {
  public override readonly name = 'InputError';
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
