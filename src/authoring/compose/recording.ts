import type { Mistake } from '../../synth/construct-findings';
import { captureSite, type SourceSite } from '../../synth/source-site';
import { numberToken, stringToken } from '../../synth/token-format';
import type { Expression } from './expression';

/** JavaScript that cannot work on a symbolic value. Its stack has the user's line. */
export class ComposeError extends Error {
  constructor(public readonly mistake: Mistake) {
    super(`${mistake.message} ${mistake.fix}`);
  }
}

/** One symbolic value that the user's function was handed. */
export interface Use {
  readonly expression: Expression;
  /** As the user would spell it: `xr.spec.region`. */
  readonly label: string;
  readonly site: SourceSite;
  used: boolean;
  token?: string;
}

export function stop(rule: string, message: string, fix: string): never {
  throw new ComposeError({ rule, message, fix });
}

let current: Recording | undefined;
/** Shared by all recordings, so that a token which strays into another composition is unknown there. */
let tokenCount = 0;

/** What one run of a `compose` function has read. */
export class Recording {
  public static isActive(): boolean {
    return current !== undefined;
  }

  public static current(): Recording {
    if (current) return current;
    throw new ComposeError({
      rule: 'compose/escaped',
      message: 'A value from inside `compose` is used after its function has returned.',
      fix: 'Use it inside that function only: it has a value only while Crossplane runs the composition.',
    });
  }

  public readonly uses: Use[] = [];
  private readonly tokens = new Map<string, Use>();

  public run<T>(work: () => T): T {
    const outer = current;
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- the recording is ambient while `work` runs
    current = this;
    try {
      return work();
    } finally {
      current = outer;
    }
  }

  public track(expression: Expression, label: string, used = false): Use {
    const use = { expression, label, site: captureSite(), used };
    this.uses.push(use);
    return use;
  }

  public stringToken(use: Use): string {
    use.token ??= stringToken(++tokenCount);
    this.tokens.set(use.token, use);
    return use.token;
  }

  public numberToken(use: Use): number {
    const token = numberToken(++tokenCount);
    this.tokens.set(String(token), use);
    return token;
  }

  public redeem(token: string): Expression {
    const use = this.tokens.get(token);
    if (!use) {
      throw new ComposeError({
        rule: 'compose/escaped',
        message: 'A token from another composition, or one that was altered, is used here.',
        fix: 'Make it from the `xr` and the resources of this composition, and pass it on unchanged.',
      });
    }
    use.used = true;
    return use.expression;
  }
}
