import type { Mistake } from '../../synth/construct-findings';
import { captureSite, type SourceSite } from '../../synth/source-site';
import { numberToken, stringToken, TOKEN } from '../../synth/token-format';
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
  /** For a field: the very place that read it. */
  reader?: SourceSite;
  used: boolean;
  token?: string;
}

export function stop(rule: string, message: string, fix: string): never {
  throw new ComposeError({ rule, message, fix });
}

/** Below this, a number that was computed from a token cannot be told from an ordinary one. */
const LEAST_TRACEABLE = 1e8;
const NEAR = 50_000;

/** Whether a number is the token, rounded, with a little added, or multiplied or divided by a round number. */
function derivesFrom(value: number, token: number): boolean {
  const hundredths = (100 * Math.max(value, token)) / Math.min(value, token);
  return Math.abs(value - token) < NEAR || (hundredths < 1e8 && Math.abs(hundredths - Math.round(hundredths)) < 1e-5);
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
  private readonly numberTokens: number[] = [];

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
    this.numberTokens.push(token);
    return token;
  }

  /** Whether a text holds the result of arithmetic on a number token. */
  public holdsComputedToken(text: string): boolean {
    if (this.numberTokens.length === 0) return false;
    return Array.from(text.matchAll(/\d+(?:\.\d+)?/g), ([digits]) => Number(digits)).some(
      (value) => value >= LEAST_TRACEABLE && this.numberTokens.some((token) => derivesFrom(value, token)),
    );
  }

  /** A message from other code, with each token in it replaced by what it stands for. */
  public withLabels(message: string): string {
    return message.replace(TOKEN, (token) => `<${this.tokens.get(token)?.label ?? 'a token'}>`);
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
