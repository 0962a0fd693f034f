import { ApiError } from '../client';

/** What the user was not allowed to read. */
export class Gaps {
  private readonly gaps = new Set<string>();

  public get all(): string[] {
    return [...this.gaps];
  }

  public add(...gaps: string[]): void {
    for (const gap of gaps) this.gaps.add(gap);
  }

  /** The answer, or `otherwise` if the cluster refuses it. */
  public async read<T, Otherwise>(what: string, answer: Promise<T>, otherwise: Otherwise): Promise<T | Otherwise> {
    try {
      return await answer;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 403)) throw error;
      this.add(`${what}, which this user may not read`);
      return otherwise;
    }
  }
}
