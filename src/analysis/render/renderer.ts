import { formatFieldPath, type KubeObject, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { SchemaRegistry } from '../schema/registry';
import { validateValue } from '../schema/validate';
import { admit, configure, machineryOf } from './composite';
import { ObjectIndex } from './object-index';
import { composedAmong, observe, observedObjects } from './observed';
import { Pipeline } from './pipeline';
import { OWN_CONDITIONS, reconcile, type Reconciled, withResourceRefs } from './reconcile';
import { CompositionSelector } from './select';
import { settle, type SettleOptions } from './settle';
import type { RenderOptions, RenderResult } from './types';

const distinct = (texts: readonly string[]): string[] => [...new Set(texts)];

/**
 * Renders any number of XRs against one platform, which it indexes once. Results share objects with the input and with
 * each other, so change neither.
 */
export class Renderer {
  private readonly objects: ObjectIndex;
  private readonly schemas: SchemaRegistry;
  private readonly selector: CompositionSelector;
  private readonly pipelines = new Map<KubeObject, Pipeline>();

  /** `schemas` gains the CRDs and XRDs in `from`. */
  constructor(from: readonly KubeObject[], schemas: SchemaRegistry = SchemaRegistry.standard()) {
    this.objects = new ObjectIndex(from);
    this.schemas = schemas.with(from);
    this.selector = new CompositionSelector(this.objects);
  }

  /** Whether `from` has an XRD or a Composition for this object's kind. */
  public isComposite(object: KubeObject): boolean {
    return this.selector.composes(object) || ['xrd', 'claim'].includes(this.schemas.find(object)?.origin ?? '');
  }

  /** Throws `InvalidClaimError`, `SelectionError`, `UnsupportedStepError` or `PipelineError`. */
  public render(options: Omit<RenderOptions, 'from'> & SettleOptions): RenderResult {
    const { observed = [], required = [] } = options;
    const warnings: string[] = [];
    const composite = admit(options.xr, this.schemas, warnings);
    const composition = this.selector.select({
      xr: composite.xr,
      xrd: composite.xrd,
      machinery: machineryOf(composite),
      chosen: options.composition,
    });
    const pipeline = this.pipelineOf(composition);

    const live = new ObjectIndex(observed, new ObjectIndex(required, this.objects));
    const { apiVersion, kind, metadata } = composite.xr;
    const liveXr = new ObjectIndex(observed).get({
      apiVersion,
      kind,
      name: metadata?.name,
      namespace: metadata?.namespace,
    });
    const configured = configure(composite, composition, liveXr);
    const given = composedAmong(configured, observed, warnings);
    const xr = given.size > 0 ? withResourceRefs(configured, composite.legacy, given.values()) : configured;
    const start = observe(xr, given, live, options);

    const reconciler = { pipeline, objects: live, legacy: composite.legacy };
    const outcome = options.settle
      ? settle(reconciler, start, this.schemas, options)
      : { observed: start, last: reconcile(reconciler, start), dropped: new Set<string>() };
    const { last } = outcome;
    return {
      xr: last.xr,
      resources: Object.fromEntries(last.resources),
      ready: last.ready,
      composition: pipeline.name,
      deleted: Object.fromEntries(
        [...given].filter(([name]) => outcome.dropped.has(name) || !last.resources.has(name)),
      ),
      observed: observedObjects(outcome.observed),
      missing: last.missing,
      unrepeatable: distinct(last.unrepeatable),
      warnings: distinct([
        ...warnings,
        ...last.warnings,
        ...this.scopeWarnings(last),
        ...(options.resourcesOnly ? [] : this.statusWarnings(last)),
      ]),
    };
  }

  private pipelineOf(composition: KubeObject): Pipeline {
    let pipeline = this.pipelines.get(composition);
    if (!pipeline) this.pipelines.set(composition, (pipeline = new Pipeline(composition, this.objects)));
    return pipeline;
  }

  /** `crossplane render` prints any status. The API server stores only one that fits the XRD. */
  private statusWarnings({ xr }: Reconciled): string[] {
    const schema = this.schemas.find(xr)?.schema.properties?.status;
    const status = recordAt(xr, 'status');
    if (!schema || Object.keys(status).every((field) => field === 'conditions')) return [];
    const conditions = listAt(status, 'conditions').filter((each) => !OWN_CONDITIONS.has(stringAt(each, 'type')));
    return validateValue({ ...status, conditions }, schema)
      .filter(({ kind }) => kind !== 'not-checked')
      .map(({ path, message }) => `the XR's ${formatFieldPath(['status', ...path])} does not fit its XRD. ${message}`);
  }

  /** `crossplane render` takes every kind for namespaced. A cluster does not. */
  private scopeWarnings({ xr, resources }: Reconciled): string[] {
    return [...resources]
      .filter(([, resource]) => xr.metadata?.namespace && this.schemas.summary(resource)?.scope === 'Cluster')
      .map(
        ([name, { kind }]) =>
          `resource "${name}" is a cluster-scoped ${kind}, which Crossplane refuses under a namespaced XR`,
      );
  }
}
