import type { CompositionSpecPipeline } from '../../../imports/apiextensions.crossplane.io';
import { GoTemplate, type GoTemplateProps } from '../../../imports/gotemplating.fn.crossplane.io';
import { KCLInput, type KCLInputSpec } from '../../../imports/krm.kcl.dev';
import { Resources, type ResourcesProps } from '../../../imports/pt.fn.crossplane.io';
import type { TypeName } from '../delivery/delivery';

/** One step of a Composition's pipeline. Write it out for a function that `steps` does not know. */
export type PipelineStep = CompositionSpecPipeline;

export interface StepOptions extends Pick<PipelineStep, 'credentials' | 'requirements'> {
  /**
   * The step's name, which no other step of the pipeline may have.
   *
   * @default - the function's name without `function-`
   */
  readonly step?: string;
}

export interface GoTemplatingStep extends StepOptions, Pick<GoTemplateProps, 'delims' | 'options'> {
  readonly template: string;
}

export interface PatchAndTransformStep extends StepOptions, Omit<ResourcesProps, 'metadata'> {}

export interface KclStep extends StepOptions, Omit<KCLInputSpec, 'target' | 'credentials'> {
  /** @default 'Default' */
  readonly target?: KCLInputSpec['target'];
}

export interface CueStep extends StepOptions {
  readonly script: string;
  /** @default '#request' */
  readonly requestVar?: string;
  /** @default 'response' */
  readonly responseVar?: string;
  /** @default false */
  readonly debug?: boolean;
}

/** function-cue publishes no CRD for its input. */
const CUE_INPUT: TypeName = { apiVersion: 'cue.fn.crossplane.io/v1beta1', kind: 'CueInput' };

function stepOf<Props extends StepOptions>(
  name: string,
  { step = name, credentials, requirements, ...rest }: Props,
  type?: TypeName,
  input?: (rest: Omit<Props, keyof StepOptions>) => object,
): PipelineStep {
  return {
    step,
    functionRef: { name: `function-${name}` },
    credentials,
    requirements,
    input: type && { apiVersion: type.apiVersion, kind: type.kind, ...input?.(rest) },
  };
}

/** Typed steps for the stock functions. Each function that a step calls is installed. */
export const steps = {
  goTemplating: (props: GoTemplatingStep): PipelineStep =>
    stepOf('go-templating', props, GoTemplate.KIND, ({ template, ...rest }) => ({
      source: 'Inline',
      inline: { template },
      ...rest,
    })),
  patchAndTransform: (props: PatchAndTransformStep): PipelineStep =>
    stepOf('patch-and-transform', props, Resources.KIND, (rest) => rest),
  kcl: (props: KclStep): PipelineStep =>
    stepOf('kcl', props, KCLInput.KIND, (rest) => ({ spec: { target: 'Default', ...rest } })),
  cue: (props: CueStep): PipelineStep => stepOf('cue', props, CUE_INPUT, (rest) => ({ source: 'Inline', ...rest })),
  autoReady: (props: StepOptions = {}): PipelineStep => stepOf('auto-ready', props),
};
