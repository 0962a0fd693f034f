import type { Construct } from 'constructs';
import { Composition, type CompositionProps } from '../../../imports/apiextensions.crossplane.io';
import { groupOf, type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import type { Program } from '../compose/compile';
import { inWave } from '../delivery/delivery';
import type { UsedKind } from '../platform/needs';
import { CustomResource } from '../resource/custom-resource';
import type { Kind } from '../resource/kind';
import type { Binding } from './binding';
import { type PipelineStep, steps } from './steps';

/** How an API is made real on some clusters. */
export interface Implementation {
  readonly composes: readonly UsedKind[];
  /** False after a mistake in its `compose` function. */
  readonly isSound: boolean;
  /** Absent for a written pipeline. */
  readonly program?: Program;
  compositionsFor(binding: Binding): readonly KubeObject[];
}

/** The same on every cluster and for every implementation, since an XRD's `enforcedCompositionRef` is immutable. */
export function apiName(type: Kind): string {
  return `${type.plural}.${groupOf(type)}`;
}

export function compositionOf(type: Kind, pipeline: readonly PipelineStep[]): KubeObject {
  const props: CompositionProps = {
    spec: { compositeTypeRef: { apiVersion: type.apiVersion, kind: type.kind }, mode: 'Pipeline', pipeline },
  };
  return {
    apiVersion: Composition.KIND.apiVersion,
    kind: Composition.KIND.kind,
    ...props,
    metadata: { name: apiName(type) },
  };
}

/** One template step, then auto-ready: a second template step would reset the claim's readiness. */
export function compiledPipeline(template: string | undefined): PipelineStep[] {
  const rendering = template === undefined ? [] : [steps.goTemplating({ step: 'compose', template })];
  return [...rendering, steps.autoReady()];
}

export function functionsCalledBy(composition: KubeObject): string[] {
  return listAt(composition, 'spec', 'pipeline').flatMap((step) => stringAt(step, 'functionRef', 'name') ?? []);
}

/** Adds an object as it was given, at its own version, with annotations of ours. */
export function addAsGiven(scope: Construct, type: Kind, object: KubeObject, annotations: object): CustomResource {
  const { apiVersion, metadata } = object;
  const props = { ...object, metadata: { ...metadata, annotations: { ...metadata?.annotations, ...annotations } } };
  return new CustomResource(scope, `${type.kind.toLowerCase()}-${metadata?.name}`, { ...type, apiVersion }, props);
}

export function addComposition(scope: Construct, composition: KubeObject, annotations: object = {}): CustomResource {
  return addAsGiven(scope, Composition.KIND, composition, { ...annotations, ...inWave(1) });
}
