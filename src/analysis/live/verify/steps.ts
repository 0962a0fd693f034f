import { messageOf } from '../../../base/errors';
import { ApiError } from '../client';
import { Unmet } from '../wait';
import { CouldNotLook } from './orphans';
import type { VerifyEvent, VerifyResult, VerifyStep, VerifyStepName } from './types';

/** Times the steps that were asked for, and runs none after one that does not pass. */
export class Steps {
  private readonly done: VerifyStep[] = [];
  private interrupted = false;

  constructor(
    private readonly names: readonly VerifyStepName[],
    private readonly tell: (event: VerifyEvent) => void,
    private readonly signal: AbortSignal | undefined,
  ) {}

  private get passed(): boolean {
    return this.done.every(({ outcome }) => outcome === 'passed' || outcome === 'skipped');
  }

  /** `work` returns what it proved. */
  public async run(name: VerifyStepName, work: () => string | Promise<string>): Promise<void> {
    if (!this.names.includes(name) || !this.passed) return;
    const start = performance.now();
    const end = (outcome: VerifyStep['outcome'], message: string): void =>
      this.add({ name, outcome, seconds: Math.round(performance.now() - start) / 1000, message });
    try {
      this.signal?.throwIfAborted();
      end('passed', await work());
    } catch (error) {
      // The API server's refusal of an object is a verdict. Its refusal of this user is none.
      const isRefusal = error instanceof ApiError && (error.status === 422 || error.message.includes(' denied '));
      this.interrupted = !(error instanceof Unmet || isRefusal);
      const outcome = this.interrupted || error instanceof CouldNotLook ? 'unknown' : 'failed';
      end(outcome, this.signal?.aborted ? 'Interrupted.' : messageOf(error));
    }
  }

  public skip(name: VerifyStepName, message: string): void {
    if (this.names.includes(name) && this.passed) this.add({ name, outcome: 'skipped', seconds: 0, message });
  }

  public finish(): Pick<VerifyResult, 'passed' | 'interrupted' | 'steps'> {
    for (const name of this.names.slice(this.done.length)) {
      this.add({ name, outcome: 'skipped', seconds: 0, message: 'Not reached.' });
    }
    return { passed: this.passed, interrupted: this.interrupted, steps: this.done };
  }

  private add(step: VerifyStep): void {
    this.done.push(step);
    this.tell({ type: 'step', step });
  }
}
