import {
  groupKindOf,
  groupOf,
  isRecord,
  type KubeObject,
  listAt,
  recordAt,
  stringAt,
  valueAt,
} from '../../base/manifest/object';
import { COMPOSITION } from '../check/view';
import { groupBy } from '../gitops/collections';
import { InvalidClaimError, PipelineError, Renderer, type RenderResult } from '../render';
import { SelectionError, UnsupportedStepError } from '../render/errors';
import { ObjectIndex } from '../render/object-index';
import { CompositionSelector } from '../render/select';
import { isCrd, isXrd } from '../schema/definition';
import { SchemaRegistry } from '../schema/registry';
import { applyDefaults, prune } from '../schema/validate';
import { canonical } from './fields';

export const FUNCTION = 'Function.pkg.crossplane.io';
const ENVIRONMENT_CONFIG = 'EnvironmentConfig.apiextensions.crossplane.io';

/** What decides what a claim composes. */
export function isPlatformObject(object: KubeObject): boolean {
  return isXrd(object) || isCrd(object) || [COMPOSITION, FUNCTION, ENVIRONMENT_CONFIG].includes(groupKindOf(object));
}

export const machineryOf = (claim: KubeObject): unknown => valueAt(claim, 'spec', 'crossplane') ?? claim.spec;

export interface Run {
  readonly result?: RenderResult;
  /** Why there is no result. */
  readonly failure?: string;
  /** Whether the pipeline itself reports the failure, as it would in a cluster. */
  readonly isFatal?: boolean;
  /** Whether the result may rest on objects that are no part of the platform. */
  readonly readsOthers?: boolean;
}

/** The fields of a schema and their defaults, without any limit or rule. */
function shapeOf(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const { type, default: fallback, nullable, properties, items, additionalProperties } = schema;
  const shape = {
    ...{
      type,
      default: fallback,
      nullable,
      items: shapeOf(items),
      additionalProperties: shapeOf(additionalProperties),
    },
    properties: isRecord(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, shapeOf(each)]))
      : undefined,
  };
  const open = Object.entries(schema).filter(([key]) => /^x-kubernetes-(?:preserve|int-or)/.test(key));
  return Object.fromEntries([...Object.entries(shape).filter(([, value]) => value !== undefined), ...open]);
}

/** Crossplane goes on reconciling a stored claim that its XRD would no longer admit. */
function admittingAll(xrd: KubeObject): KubeObject {
  const versions = listAt(xrd, 'spec', 'versions').map((version) => ({
    ...recordAt(version),
    schema: { openAPIV3Schema: shapeOf(valueAt(version, 'schema', 'openAPIV3Schema')) },
  }));
  return { ...xrd, spec: { ...recordAt(xrd, 'spec'), versions } };
}

const typeOf = (composition: KubeObject): { apiVersion: string; kind: string } => ({
  apiVersion: stringAt(composition, 'spec', 'compositeTypeRef', 'apiVersion') ?? '',
  kind: stringAt(composition, 'spec', 'compositeTypeRef', 'kind') ?? '',
});

export interface Composers {
  readonly before: Composer;
  readonly after: Composer;
}

/** Crossplane in one cluster, on one side of the change. */
export class Composer {
  public readonly schemas: SchemaRegistry;
  private readonly platform: readonly KubeObject[];
  private readonly index: ObjectIndex;
  private readonly renderer: Renderer;
  private readonly selector: CompositionSelector;
  /** Sees every object, and admits every claim. */
  private thorough?: Renderer;
  private mixed?: Composer;
  private byXrKind?: ReadonlyMap<string, KubeObject[]>;
  /** What a pipeline could ask for, by kind. */
  private readable?: ReadonlyMap<string, KubeObject[]>;
  private readonly inputs = new Map<KubeObject, string>();

  constructor(private readonly objects: readonly KubeObject[]) {
    this.platform = objects.filter(isPlatformObject);
    this.schemas = SchemaRegistry.standard().with(this.platform);
    this.index = new ObjectIndex(this.platform);
    this.renderer = new Renderer(this.platform);
    this.selector = new CompositionSelector(this.index);
  }

  /** This side once the XRDs of the other side, and nothing else, have been applied. */
  public withXrdsOf(other: Composer): Composer {
    return (this.mixed ??= new Composer([
      ...this.objects.filter((object) => !isXrd(object)),
      ...other.objects.filter(isXrd),
    ]));
  }

  public isClaim(object: KubeObject): boolean {
    if (this.renderer.isComposite(object)) return true;
    const namesComposition = ['compositionRef', 'compositionSelector'].some((key) => valueAt(machineryOf(object), key));
    return namesComposition && !this.schemas.summary(object);
  }

  public xrdOf(claim: KubeObject): KubeObject | undefined {
    const source = this.schemas.find(this.served(claim))?.source;
    return source && isXrd(source) ? source : undefined;
  }

  /** The claim as the API server reads it back: without fields that the schema lacks, and with its defaults. */
  public stored(claim: KubeObject): KubeObject {
    const served = this.served(claim);
    const schema = this.schemas.find(served)?.schema;
    return schema ? applyDefaults(prune(served, schema), schema) : claim;
  }

  /** The Composition that the claim gets or, if there is no single one, all that it might get. */
  public compositionsOf(claim: KubeObject, chosen?: string): readonly KubeObject[] {
    const xrd = this.xrdOf(claim);
    const kind = stringAt(xrd, 'spec', 'names', 'kind') ?? claim.kind;
    this.byXrKind ??= groupBy(this.index.ofKind(COMPOSITION), (each) => groupKindOf(typeOf(each)));
    const all = this.byXrKind.get(`${kind}.${groupOf(claim)}`) ?? [];
    if (!all[0]) return all;
    try {
      return [
        this.selector.select({ xr: { ...claim, ...typeOf(all[0]) }, xrd, machinery: machineryOf(claim), chosen }),
      ];
    } catch (error) {
      if (error instanceof SelectionError) return all;
      throw error;
    }
  }

  /** All that a pipeline is known to depend on, besides its claim. */
  public inputsOf(composition: KubeObject): string {
    const known = this.inputs.get(composition);
    if (known !== undefined) return known;
    // A program in a step's input quotes names in its own way.
    const text = JSON.stringify(composition.spec ?? {}).replace(/\\"|'/g, '"');
    const steps = listAt(composition, 'spec', 'pipeline');
    const called = new Set(steps.map((step) => stringAt(step, 'functionRef', 'name')));
    this.readable ??= groupBy(
      this.objects.filter((object) => !isPlatformObject(object)),
      ({ kind }) => kind,
    );
    const named = [...new Set(text.split('"'))]
      .flatMap((word) => this.readable?.get(word) ?? [])
      .filter(({ metadata }) => stringAt(metadata, 'name') && text.includes(`"${metadata?.name}"`));
    const environment = /environment/i.test(text) ? this.index.ofKind(ENVIRONMENT_CONFIG) : [];
    const packages = this.index.ofKind(FUNCTION).filter(({ metadata }) => called.has(metadata?.name));
    const read = [...named, ...environment].map((object) =>
      canonical({ ...object, metadata: object.metadata?.labels }),
    );
    const inputs = canonical([
      composition.spec,
      packages.map((each) => stringAt(each, 'spec', 'package')).sort(),
      read.sort(),
    ]);
    this.inputs.set(composition, inputs);
    return inputs;
  }

  /** Renders until settled. Few pipelines ask for other objects, so the cluster's are indexed only for those. */
  public run(xr: KubeObject, composition?: string, observed?: readonly KubeObject[]): Run {
    const options = { xr, composition, observed, settle: true };
    const first = this.attempt(this.renderer, options);
    if (first.result?.missing.length === 0) return first;
    this.thorough ??= new Renderer(this.objects.map((object) => (isXrd(object) ? admittingAll(object) : object)));
    return { ...this.attempt(this.thorough, options), readsOthers: true };
  }

  private attempt(renderer: Renderer, options: Parameters<Renderer['render']>[0]): Run {
    try {
      return { result: renderer.render(options) };
    } catch (error) {
      if (error instanceof PipelineError || error instanceof InvalidClaimError) {
        return { failure: error.findings[0]?.message, isFatal: true };
      }
      if (error instanceof SelectionError) return { failure: 'no single Composition in sight fits it' };
      if (error instanceof UnsupportedStepError) {
        return { failure: `step "${error.step}" of Composition ${error.composition} cannot be run offline` };
      }
      throw error;
    }
  }

  private served(claim: KubeObject): KubeObject {
    const version = this.schemas.find(claim) ? undefined : this.schemas.summary(claim)?.versions[0];
    return version ? { ...claim, apiVersion: `${groupOf(claim)}/${version}` } : claim;
  }
}
