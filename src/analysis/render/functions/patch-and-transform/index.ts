import { type JsonRecord, listAt, recordAt, stringAt, valueAt } from '../../../../base/manifest/object';
import {
  type CompositionFunction,
  type ConnectionDetails,
  type DesiredResource,
  ENVIRONMENT_KEY,
  ENVIRONMENT_TYPE,
  FatalResult,
  type FunctionRequest,
  type FunctionResponse,
  type ObservedResource,
  within,
} from '../../function';
import { required } from '../../input';
import { compileDetails, composeSecret } from './connection';
import { type Input, type Patch, readInput, type ResourceTemplate } from './input';
import {
  type CompiledPatch,
  compilePatch,
  ENVIRONMENT_ROUTES,
  RESOURCE_ROUTES,
  type Routes,
  type Side,
} from './patches';
import { compileReadiness, type IsReady } from './readiness';

/** A patch, and where in the input it stands. */
type PlacedPatch = CompiledPatch & { readonly place: string };

interface Template {
  readonly name: string;
  readonly base: JsonRecord | undefined;
  readonly patches: readonly PlacedPatch[];
  readonly isReady: IsReady;
  readonly detailsOf: (live: ObservedResource) => ConnectionDetails;
}

function placePatch(patch: Patch, routes: Routes, place: string): PlacedPatch {
  return { ...within(place, () => compilePatch(patch, routes)), place };
}

function compileTemplate(template: ResourceTemplate, sets: ReadonlyMap<string, readonly PlacedPatch[]>): Template {
  const name = required(template.name || undefined, "each resource's name");
  return within(`resource "${name}"`, () => ({
    name,
    base: template.base,
    patches: (template.patches ?? []).flatMap((patch, index) => {
      if (patch.type !== 'PatchSet') return placePatch(patch, RESOURCE_ROUTES, `patches[${index}]`);
      const set = sets.get(required(patch.patchSetName, `patches[${index}].patchSetName`));
      if (!set) throw new FatalResult(`patches[${index}]: there is no patch set named "${patch.patchSetName}"`);
      return set;
    }),
    isReady: compileReadiness(template.readinessChecks ?? []),
    detailsOf: compileDetails(template.connectionDetails ?? []),
  }));
}

function compileTemplates({ patchSets = [], resources = [] }: Input): Template[] {
  const sets = new Map<string, readonly PlacedPatch[]>();
  for (const { name, patches = [] } of patchSets) {
    const placed = patches.map((patch, i) => placePatch(patch, RESOURCE_ROUTES, `patch set "${name}": patches[${i}]`));
    sets.set(required(name || undefined, "each patch set's name"), placed);
  }
  return resources.map((template) => compileTemplate(template, sets));
}

/** One call of the function. */
class Run {
  private readonly targets: Record<Side, JsonRecord>;
  private readonly resources: Map<string, DesiredResource>;
  private readonly warnings: string[] = [];
  private details: ConnectionDetails;
  private waiting = false;
  /** Numbers arrive as float64, but patching an object passes it through a JSON decoder that makes whole ones int64. */
  private environmentPatched = false;

  constructor(private readonly request: FunctionRequest) {
    const { apiVersion, kind } = request.observed.composite.resource;
    this.targets = {
      composite: { ...request.desired.composite?.resource, apiVersion, kind },
      environment: { ...ENVIRONMENT_TYPE, ...recordAt(request.context, ENVIRONMENT_KEY) },
      composed: {},
    };
    this.resources = new Map(request.desired.resources);
    this.details = request.desired.composite?.connectionDetails ?? {};
  }

  public patchEnvironment(patch: PlacedPatch): void {
    if (!this.apply(patch) && patch.required) throw new FatalResult(`${patch.place}: ${patch.source} is missing`);
  }

  public compose(template: Template): void {
    const { name } = template;
    const base = template.base ?? this.resources.get(name)?.resource;
    if (!base) throw new FatalResult('it has no base, and no earlier step composed it');
    const live = this.request.observed.resources.get(name);
    this.targets.composed = live ? withIdentity(base, live) : base;
    if (live) this.details = { ...this.details, ...template.detailsOf(live) };

    for (const patch of template.patches) {
      if ((patch.from === 'composed' && !live) || this.apply(patch, live) || !patch.required) continue;
      const waits = patch.to === 'composed' && !live;
      const outcome = waits ? 'is not composed yet' : 'is composed without a patch';
      this.warnings.push(`resource "${name}" ${outcome}: ${patch.place} requires ${patch.source}, which is missing`);
      this.waiting ||= waits;
      if (waits) return;
    }
    this.resources.set(name, { resource: this.targets.composed, ready: live && this.readiness(template, live) });
  }

  public finish(input: Input): FunctionResponse {
    const xr = this.request.observed.composite.resource;
    if (valueAt(xr, 'spec', 'crossplane') !== undefined && Object.keys(this.details).length > 0) {
      const resource = composeSecret(xr, this.details, input.writeConnectionSecretToRef);
      this.resources.set(`${xr.metadata?.name}-connection-secret`, { resource, ready: true });
    }
    const ready = this.waiting ? false : undefined;
    return {
      desired: {
        composite: { resource: this.targets.composite, ready, connectionDetails: this.details },
        resources: this.resources,
      },
      context: { ...this.request.context, [ENVIRONMENT_KEY]: this.targets.environment },
      warnings: this.warnings,
    };
  }

  /** False if a source field is missing. */
  private apply(patch: PlacedPatch, live?: ObservedResource): boolean {
    const { from, to, place } = patch;
    const sources = {
      composite: this.request.observed.composite.resource,
      composed: live?.resource,
      environment: this.targets.environment,
    };
    const integers = from === 'environment' && this.environmentPatched;
    const patched = within(place, () => patch.apply(sources[from], this.targets[to], integers));
    if (!patched) return false;
    this.targets[to] = patched;
    this.environmentPatched ||= to === 'environment';
    return true;
  }

  /** The function never says that a resource is not ready, so a later step may say that it is. */
  private readiness({ name, isReady }: Template, live: ObservedResource): true | undefined {
    try {
      return isReady(live.resource) || undefined;
    } catch (error) {
      if (!(error instanceof FatalResult)) throw error;
      this.warnings.push(`cannot check whether resource "${name}" is ready: ${error.message}`);
      return undefined;
    }
  }
}

function withIdentity(base: JsonRecord, { resource: { metadata: live } }: ObservedResource): JsonRecord {
  const metadata: JsonRecord = { ...recordAt(base, 'metadata'), name: live?.name, namespace: live?.namespace };
  if (!metadata.namespace) delete metadata.namespace;
  return { ...base, metadata };
}

/** function-patch-and-transform v0.10.8. */
export const patchAndTransform: CompositionFunction = {
  name: 'function-patch-and-transform',
  inputGroup: 'pt.fn.crossplane.io',
  prepare(given) {
    const input = readInput(given);
    const templates = compileTemplates(input);
    const environmentPatches = (input.environment?.patches ?? []).map((patch, index) =>
      placePatch(patch, ENVIRONMENT_ROUTES, `environment.patches[${index}]`),
    );
    required(templates[0] ?? environmentPatches[0], 'resources or environment.patches');
    return (request) => {
      const run = new Run(request);
      for (const patch of environmentPatches) run.patchEnvironment(patch);
      for (const template of templates) within(`resource "${template.name}"`, () => run.compose(template));
      return run.finish(input);
    };
  },
  connectionKeys: (input) =>
    listAt(input, 'resources')
      .flatMap((resource) => listAt(resource, 'connectionDetails'))
      .flatMap((detail) => stringAt(detail, 'fromConnectionSecretKey') ?? []),
};
