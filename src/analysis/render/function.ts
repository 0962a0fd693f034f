import type { JsonRecord, KubeObject } from '../../base/manifest/object';

/** Values are in base64, as in a Secret's `data`. */
export type ConnectionDetails = Readonly<Record<string, string>>;

export interface ObservedResource {
  readonly resource: KubeObject;
  readonly connectionDetails: ConnectionDetails;
}

export interface ObservedState {
  readonly composite: ObservedResource;
  readonly resources: ReadonlyMap<string, ObservedResource>;
}

export interface DesiredResource {
  readonly resource: JsonRecord;
  /** Undefined while no step has an opinion. */
  readonly ready?: boolean;
}

export interface DesiredState {
  readonly composite?: DesiredResource & { readonly connectionDetails: ConnectionDetails };
  readonly resources: ReadonlyMap<string, DesiredResource>;
}

/** Selects by name where there is one, else by labels. */
export interface ResourceSelector {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly labels?: Readonly<Record<string, unknown>>;
  /** Whether it is also asked for as an "extra resource", the older name for a required one. */
  readonly extra?: boolean;
}

export interface Requirement {
  readonly selector: ResourceSelector;
  readonly matches: readonly KubeObject[];
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message?: string;
}

/** A function changes nothing in its request: the objects are shared with the caller and with other steps. */
export interface FunctionRequest {
  readonly observed: ObservedState;
  readonly desired: DesiredState;
  readonly context: JsonRecord;
  /** Each requirement that Crossplane has looked up. */
  readonly required: ReadonlyMap<string, Requirement>;
  readonly credentials: ReadonlyMap<string, ConnectionDetails>;
}

/** A `desired` or `context` that is left out passes on unchanged. */
export interface FunctionResponse {
  readonly desired?: DesiredState;
  readonly context?: JsonRecord;
  /** Crossplane looks these up and calls again, until they stay the same. */
  readonly requirements?: ReadonlyMap<string, ResourceSelector>;
  readonly conditions?: readonly Condition[];
  readonly warnings?: readonly string[];
  readonly unrepeatable?: readonly string[];
}

export type RunFunction = (request: FunctionRequest) => FunctionResponse;

/** A composition function that runs in process. */
export interface CompositionFunction {
  /** The last part of its package's repository. */
  readonly name: string;
  /** The API group of its input. */
  readonly inputGroup: string;
  /** Does once what depends only on a step's input. */
  readonly prepare: (input: JsonRecord) => RunFunction;
  /** The keys of composed resources' connection details that an input mentions. */
  readonly connectionKeys?: (input: JsonRecord) => readonly string[];
}

/** The real function would return a fatal result. */
export class FatalResult extends Error {}

/** The real function may work, but not here. The message says why. */
export class CannotRun extends Error {}

/** Runs `work`, and says where a fatal result came from. */
export function within<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof FatalResult) error.message = `${place}: ${error.message}`;
    throw error;
  }
}

/** The key in the pipeline's context under which steps share the environment. */
export const ENVIRONMENT_KEY = 'apiextensions.crossplane.io/environment';

/** The type that functions give an environment that has none. */
export const ENVIRONMENT_TYPE = { apiVersion: 'internal.crossplane.io/v1alpha1', kind: 'Environment' } as const;
