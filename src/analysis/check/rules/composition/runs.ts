import { namespacesServedBy } from '../../../../base/crossplane/organisation';
import { listAt, stringAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { flowOf, type Place } from '../../../flow';
import { append } from '../../../gitops/collections';
import { PipelineError, UnsupportedStepError } from '../../../render';
import { apiOf, type Rendering, renderingsIn } from '../../renderings';
import type { ClusterRule, Violation } from '../../rule';
import { type ClusterView, COMPOSITION } from '../../view';
import { at, describeClaim } from './report';

const reasonOf = (failure: Error): string =>
  failure instanceof PipelineError ? (failure.findings[0]?.message ?? '') : failure.message;

/** The step that failed and, where the message has one, the line of its template. */
function placeOf({ composition, failure }: Rendering): Place {
  const steps = listAt(composition.object, 'spec', 'pipeline');
  const index = steps.findIndex((step) => stringAt(step, 'step') === failure?.step);
  if (index < 0) return { field: ['spec', 'pipeline'] };
  const template = ['spec', 'pipeline', index, 'input', 'inline', 'template'];
  const line = /template line (\d+)/.exec(failure?.message ?? '')?.[1];
  return line && stringAt(composition.object, ...template)
    ? { field: template, line: Number(line) }
    : { field: template.slice(0, 3) };
}

/** Whether a real claim fails on what the input holds, with nothing made up and nothing missing. */
function failsForCertain({ composition, claim, result, failure }: Rendering, cluster: ClusterView): boolean {
  // In part of a platform, a step may find examples that no one cluster holds together.
  if (!cluster.complete && flowOf(composition.object).looksUp) return false;
  if (!claim || !(failure instanceof PipelineError) || failure.missing.length > 0) return false;
  return !result || failure.findings[0]?.rule === 'render/never-settles';
}

const parses = ({ object }: Manifest): boolean => flowOf(object).syntaxErrors.length === 0;

export const claimFails: ClusterRule = {
  id: 'composition/claim-fails',
  severity: 'error',
  why: 'When a step fails, or Crossplane refuses what the pipeline returns, nothing is applied and the XR never syncs.',
  fix: 'Correct the step, or the value of the claim that it refuses. "crosswave render" shows the same failure.',
  *check(cluster) {
    for (const rendering of renderingsIn(cluster).all.filter((each) => failsForCertain(each, cluster))) {
      const { composition, failure } = rendering;
      if (!failure || !parses(composition)) continue;
      yield {
        ...at(composition, placeOf(rendering)),
        // Without its XRD, the claim lacks the defaults that a cluster would give it.
        severity: apiOf(composition.object, cluster) ? 'error' : 'warning',
        message: `For ${describeClaim(rendering)}: ${reasonOf(failure)}`,
      };
    }
  },
};

function explain(rendering: Rendering, failure: Error): Violation {
  const where = at(rendering.composition, placeOf(rendering));
  if (failure instanceof UnsupportedStepError)
    return { ...where, message: `What it composes is not checked: crosswave ${reasonOf(failure)}` };
  const missing = failure instanceof PipelineError ? failure.missing : [];
  if (missing.length > 0) {
    return {
      ...where,
      message: `What it composes is not checked: the input has no ${missing.join(', and no ')}.`,
      fix: 'Add that to the input.',
    };
  }
  const refused = rendering.claim
    ? 'it fails on the objects that it finds in this input'
    : 'it refuses each claim that was made from its schema';
  const message = rendering.result
    ? `Only its first reconcile is checked, since a later one fails on observed values that were made up. ${reasonOf(failure)}`
    : `What it composes is not checked: ${refused}. ${reasonOf(failure)}`;
  return { ...where, message };
}

function whyUnchecked(
  composition: Manifest,
  renderings: readonly Rendering[],
  cluster: ClusterView,
): Violation | undefined {
  // No tenant has an account for it yet, so it composes nothing.
  if (namespacesServedBy(composition.object)?.length === 0) return undefined;
  if (renderings.length === 0) {
    const reason = apiOf(composition.object, cluster)
      ? 'none could be made from its schema'
      : 'no XRD to make one from';
    return {
      object: composition,
      field: ['spec', 'compositeTypeRef'],
      message: `What it composes is not checked: the input has no valid claim, and ${reason}.`,
    };
  }
  // A template may refuse some made-up claims on purpose.
  const someRan = renderings.some(({ failure }) => !failure);
  const stuck = renderings.find(
    (each) =>
      each.failure &&
      !failsForCertain(each, cluster) &&
      (each.claim !== undefined || !someRan || each.failure instanceof UnsupportedStepError),
  );
  return stuck?.failure && explain(stuck, stuck.failure);
}

export const notChecked: ClusterRule = {
  id: 'composition/not-checked',
  severity: 'warning',
  why: 'What a Composition composes is checked by running it. Where that cannot be done offline, its mistakes stay unseen.',
  fix: 'Add its XRD and a claim to the input. For a function that does not run offline, check the output of "crossplane composition render".',
  *check(cluster) {
    const { all, undecided } = renderingsIn(cluster);
    const byComposition = new Map(cluster.all(COMPOSITION).map((composition) => [composition, [] as Rendering[]]));
    for (const rendering of all) append(byComposition, rendering.composition, rendering);
    const seen = new Set<object>();
    for (const [composition, renderings] of [...byComposition].sort(([, a], [, b]) => b.length - a.length)) {
      // A v1 Composition and a template that does not parse have an error of their own.
      const isRunnable = listAt(composition.object, 'spec', 'pipeline').length > 0 && parses(composition);
      if (!isRunnable || seen.size === seen.add(composition.object).size) continue;
      const violation = whyUnchecked(composition, renderings, cluster);
      if (violation) yield violation;
      for (const place of flowOf(composition.object).abandoned) {
        yield {
          ...at(composition, place),
          message: 'The template is too large or too involved to follow, so what it reads is not checked.',
          fix: 'Split it into several steps.',
        };
      }
    }
    for (const { claim, candidates } of undecided) {
      const which =
        candidates.length > 1
          ? `several Compositions fit it, named ${candidates.join(', ')}`
          : `the input has several different Compositions named ${candidates[0]}`;
      yield {
        object: claim,
        message: `What it composes is not checked, since ${which}.`,
        fix: 'Give the XRD a defaultCompositionRef, or check one of the alternatives at a time.',
      };
    }
  },
};
