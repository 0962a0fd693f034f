import { Renderer } from './renderer';
import type { RenderOptions, RenderResult } from './types';

export { InvalidClaimError, PipelineError, SelectionError, UnsupportedStepError } from './errors';
export { Renderer } from './renderer';
export type { RenderOptions, RenderResult } from './types';

/**
 * Runs an XR's Composition in process, and gives what Crossplane would apply.
 *
 * @throws InvalidClaimError if the XRD rejects the XR.
 * @throws SelectionError if no Composition fits, or several do.
 * @throws UnsupportedStepError if a step cannot be run offline.
 * @throws PipelineError if a step fails, or Crossplane would refuse its result.
 */
export function render(options: RenderOptions): RenderResult {
  // The caller's own copy, since a Renderer's results share objects with its input.
  return structuredClone(new Renderer(options.from).render(options));
}
