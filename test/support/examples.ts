import { join } from 'node:path';
import { readManifestsOrThrow } from '../../src/base/manifest/read';
import { startSession } from '../../src/synth/session';
import type { SynthResult } from '../../src/synth/synthesize';
import { ROOT, tempFolder } from './files';

let runs = 0;

/** Runs a program of apps/examples, as `crosswave synth --out` would. */
export async function synthExample(file: string, outdir = tempFolder()) {
  const results: SynthResult[] = [];
  startSession({ options: { outdir }, results });
  try {
    await import(`${join(ROOT, 'apps/examples', file)}?run=${runs++}`);
  } finally {
    startSession({ options: {}, results: [] });
  }
  return { result: results[0], objects: readManifestsOrThrow([outdir]).map(({ object }) => object) };
}
