import type { OnSynthProgress, SynthOptions, SynthResult } from './synthesize';

/** How the CLI reaches the `platform.synth()` in the user's app, which may run another copy of this package. */
export interface SynthSession {
  readonly options: SynthOptions;
  readonly results: SynthResult[];
  readonly onProgress?: OnSynthProgress;
}

const SESSION = Symbol.for('crosswave.synthSession');
const shared = globalThis as { [SESSION]?: SynthSession };

export function currentSession(): SynthSession | undefined {
  return shared[SESSION];
}

export function startSession(session: SynthSession): void {
  shared[SESSION] = session;
}
