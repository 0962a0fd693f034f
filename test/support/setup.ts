import { afterAll, vi } from 'vitest';
import { startSession } from '../../src/synth/session';

// Test files share a process, so none may leave its settings to the next.
afterAll(() => {
  startSession({ options: {}, results: [] });
  vi.unstubAllEnvs();
});
