import { isDeepStrictEqual } from 'node:util';
import { describeRef, type JsonRecord, type KubeObject, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { PipelineError, UnsupportedStepError } from './errors';
import {
  CannotRun,
  type CompositionFunction,
  type Condition,
  type ConnectionDetails,
  type DesiredState,
  FatalResult,
  type FunctionRequest,
  type FunctionResponse,
  type ObservedState,
  type Requirement,
  type ResourceSelector,
  type RunFunction,
} from './function';
import { functionOf } from './functions';
import type { ObjectIndex } from './object-index';
import { secretData } from './secrets';

/** How often Crossplane calls one step while its requirements keep changing. */
const MOST_CALLS = 6;

export interface PipelineOutput {
  readonly desired: DesiredState;
  readonly context: JsonRecord;
  readonly conditions: readonly Condition[];
  readonly warnings: readonly string[];
  readonly unrepeatable: readonly string[];
  readonly missing: readonly string[];
}

interface Step {
  readonly name: string;
  readonly definition: unknown;
  readonly implementation: CompositionFunction;
  run?: RunFunction;
}

function describeSelector(selector: ResourceSelector): string {
  if (selector.name !== undefined) return describeRef(selector);
  return `${selector.kind} with the labels ${JSON.stringify(selector.labels ?? {})}`;
}

/** The requirements that the Composition states for a step, which are met before its first call. */
function statedSelectors(definition: unknown): [string, ResourceSelector][] {
  return listAt(definition, 'requirements', 'requiredResources').map((each) => [
    stringAt(each, 'requirementName') ?? '',
    {
      apiVersion: stringAt(each, 'apiVersion') ?? '',
      kind: stringAt(each, 'kind') ?? '',
      namespace: stringAt(each, 'namespace'),
      name: stringAt(each, 'name'),
      labels: recordAt(each, 'matchLabels'),
    },
  ]);
}

function credentialsOf(definition: unknown, objects: ObjectIndex): Map<string, ConnectionDetails> {
  const credentials = new Map<string, ConnectionDetails>();
  for (const each of listAt(definition, 'credentials')) {
    if (stringAt(each, 'source') !== 'Secret') continue;
    const [namespace, name] = ['namespace', 'name'].map((field) => stringAt(each, 'secretRef', field));
    const selector = { apiVersion: 'v1', kind: 'Secret', namespace, name };
    const secret = objects.get(selector);
    if (!secret) throw new CannotRun(`its credentials are in ${describeRef(selector)}. Give that with --required.`);
    credentials.set(stringAt(each, 'name') ?? '', secretData(secret));
  }
  return credentials;
}

/** A Composition's steps, each prepared once. Making one throws if a step calls a function that we cannot run. */
export class Pipeline {
  public readonly name: string;
  private readonly steps: readonly Step[];

  constructor(composition: KubeObject, objects: ObjectIndex) {
    this.name = composition.metadata?.name ?? '';
    const definitions = listAt(composition, 'spec', 'pipeline');
    if (definitions.length === 0 || stringAt(composition, 'spec', 'mode') === 'Resources') {
      const reason = 'it has no pipeline, and Crossplane v2 has no other mode. Convert it with "crosswave migrate".';
      throw new UnsupportedStepError(this.name, 'resources', reason);
    }
    this.steps = definitions.map((definition) => {
      const name = stringAt(definition, 'step') ?? '';
      try {
        return { name, definition, implementation: functionOf(definition, objects) };
      } catch (error) {
        throw error instanceof CannotRun ? new UnsupportedStepError(this.name, name, error.message) : error;
      }
    });
  }

  /** The keys of connection details that any step mentions. */
  public connectionKeys(): string[] {
    return this.steps.flatMap(
      ({ definition, implementation }) => implementation.connectionKeys?.(recordAt(definition, 'input')) ?? [],
    );
  }

  /** `objects` is what steps may ask for. */
  public run(observed: ObservedState, objects: ObjectIndex): PipelineOutput {
    let desired: DesiredState = { resources: new Map() };
    let context: JsonRecord = {};
    const conditions: Condition[] = [];
    const warnings: string[] = [];
    const unrepeatable: string[] = [];
    const missing = new Set<string>();
    const lookUp = (selector: ResourceSelector): Requirement => {
      const matches = objects.find(selector);
      if (matches.length === 0) missing.add(describeSelector(selector));
      return { selector, matches };
    };
    for (const step of this.steps) {
      try {
        const credentials = credentialsOf(step.definition, objects);
        const response = this.call(step, { observed, desired, context, credentials }, lookUp);
        desired = response.desired ?? desired;
        context = response.context ?? context;
        conditions.push(...(response.conditions ?? []));
        unrepeatable.push(...(response.unrepeatable ?? []));
        for (const text of response.warnings ?? []) warnings.push(`step "${step.name}": ${text}`);
      } catch (error) {
        throw this.explain(error, step.name, observed.composite.resource, [...missing]);
      }
    }
    return { desired, context, conditions, warnings, unrepeatable, missing: [...missing] };
  }

  /** Calls a step until it asks for what it was given. */
  private call(
    step: Step,
    request: Omit<FunctionRequest, 'required'>,
    lookUp: (selector: ResourceSelector) => Requirement,
  ): FunctionResponse {
    step.run ??= step.implementation.prepare(recordAt(step.definition, 'input'));
    const stated = statedSelectors(step.definition);
    let asked: ReadonlyMap<string, ResourceSelector> = new Map();
    let { context } = request;
    for (let calls = 0; calls < MOST_CALLS; calls++) {
      const required = new Map([...stated, ...asked].map(([name, selector]) => [name, lookUp(selector)]));
      const response = step.run({ required, ...request, context });
      const requirements = response.requirements ?? new Map<string, ResourceSelector>();
      context = response.context ?? context;
      if (requirements.size + asked.size === 0 || isDeepStrictEqual(requirements, asked))
        return { ...response, context };
      asked = requirements;
    }
    throw new FatalResult(`it asks for other resources on each of ${MOST_CALLS} calls`);
  }

  private explain(error: unknown, step: string, xr: KubeObject, missing: readonly string[]): unknown {
    if (error instanceof CannotRun) return new UnsupportedStepError(this.name, step, error.message);
    if (!(error instanceof FatalResult)) return error;
    const message = `Step "${step}" of Composition ${this.name} fails: ${error.message}`;
    const fix =
      missing.length > 0
        ? `The input has no ${missing.join(', and no ')}. If the cluster does, give that with --required.`
        : 'Correct the step, or the value that it refuses. Until then Crossplane applies and deletes nothing.';
    return new PipelineError(xr, { rule: 'render/fatal', message, fix, step, missing });
  }
}
