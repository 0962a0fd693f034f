import { type FieldPath, type KubeObject, listAt } from '../../base/manifest/object';

const PIPELINE_AT: Readonly<Record<string, FieldPath>> = {
  Composition: ['spec', 'pipeline'],
  Operation: ['spec', 'pipeline'],
  CronOperation: ['spec', 'operationTemplate', 'spec', 'pipeline'],
  WatchOperation: ['spec', 'operationTemplate', 'spec', 'pipeline'],
};

/** The kinds that call functions. */
export const PIPELINE_KINDS = Object.keys(PIPELINE_AT).map(
  (kind) => `${kind}.${kind === 'Composition' ? 'apiextensions' : 'ops'}.crossplane.io`,
);

export interface PipelineStep {
  readonly step: unknown;
  readonly at: FieldPath;
}

export function pipelineOf(object: KubeObject): PipelineStep[] {
  const path = PIPELINE_AT[object.kind] ?? [];
  return listAt(object, ...path).map((step, index) => ({ step, at: [...path, index] }));
}
