import { namespacesServedBy } from '../../base/crossplane/organisation';
import { type KubeObject, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { Memo, oncePerObject } from '../../base/memo';
import { flowOf, overlaps, XR } from '../flow';
import { groupBy } from '../gitops/collections';
import {
  InvalidClaimError,
  PipelineError,
  Renderer,
  type RenderResult,
  SelectionError,
  UnsupportedStepError,
} from '../render';
import { ObjectIndex } from '../render/object-index';
import { CompositionSelector } from '../render/select';
import { sampleClaims } from '../samples';
import type { KindDefinition } from '../schema/definition';
import { asFilledForm, type FilledForm, Replays } from './replays';
import { isLegacy } from './rules/composition/xr-fields';
import { type ClusterView, COMPOSITION } from './view';

export interface Outcome {
  /** With a `failure` too, the first reconcile works, and a later one fails on observed values that were made up. */
  readonly result?: Pick<RenderResult, 'composition' | 'resources' | 'warnings'>;
  readonly failure?: PipelineError | UnsupportedStepError;
}

/** One claim, run through one Composition. */
export interface Rendering extends Outcome {
  readonly composition: Manifest;
  /** Absent when the claim was made up. */
  readonly claim?: Manifest;
}

export interface Renderings {
  readonly all: readonly Rendering[];
  /** Claims that several Compositions fit. */
  readonly undecided: readonly { readonly claim: Manifest; readonly candidates: readonly string[] }[];
}

const SUPPORT = ['Function.pkg.crossplane.io', 'EnvironmentConfig.apiextensions.crossplane.io'];

/** The API that a Composition implements, where its XRD is known. */
export function apiOf(composition: KubeObject, cluster: ClusterView): KindDefinition | undefined {
  const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((field) =>
    stringAt(composition, 'spec', 'compositeTypeRef', field),
  );
  const definition = cluster.schemas.find({ apiVersion, kind });
  return definition?.origin === 'built-in' ? undefined : definition;
}

const groupKind = (type: unknown, kind = stringAt(type, 'kind')): string =>
  `${kind}.${stringAt(type, 'apiVersion')?.split('/')[0]}`;

function compositionsByKind(view: ClusterView): Map<string, Manifest[]> {
  return groupBy(view.all(COMPOSITION), ({ object }) => groupKind(valueAt(object, 'spec', 'compositeTypeRef')));
}

function candidatesFor(kind: string, view: ClusterView | undefined): readonly Manifest[] {
  return view ? (view.memo(compositionsByKind).get(kind) ?? candidatesFor(kind, view.outside)) : [];
}

/** Throws `SelectionError`. */
function select(claim: KubeObject, xrd: KubeObject | undefined, candidates: readonly Manifest[]): Manifest | undefined {
  const xr = { ...claim, ...recordAt(candidates[0]?.object, 'spec', 'compositeTypeRef') };
  const machinery = valueAt(claim, 'spec', 'crossplane') ?? claim.spec;
  const selector = new CompositionSelector(new ObjectIndex(candidates.map(({ object }) => object)));
  const chosen = selector.select({ xr, xrd, machinery, chosen: undefined });
  return candidates.find(({ object }) => object === chosen);
}

/** The nearest comes last, and so counts. */
function supportIn(view: ClusterView): KubeObject[] {
  const own = SUPPORT.flatMap((kind) => view.all(kind).map(({ object }) => object));
  return [...(view.outside?.memo(supportIn) ?? []), ...own];
}

const renderersIn = (): Map<KubeObject, Renderer> => new Map();

/** Few pipelines ask for other objects, so the cluster's are indexed only for those. */
export function rendererFor(composition: KubeObject, cluster: ClusterView): Renderer {
  const others = flowOf(composition).looksUp ? [...cluster.kinds()].filter((kind) => kind !== COMPOSITION) : [];
  const objects = others.flatMap((kind) => cluster.all(kind).map(({ object }) => object));
  return new Renderer([composition, ...cluster.memo(supportIn), ...objects], cluster.schemas);
}

const SET_BY_RECONCILE = [['status'], ['spec', 'crossplane']].map((field) => [...XR, ...field]);

/** Whether one reconcile may depend on what the last wrote to the XR. A legacy XR also has connection details. */
function readsOwnResults(composition: KubeObject, cluster: ClusterView): boolean {
  const { reads, isWhole } = flowOf(composition);
  const api = apiOf(composition, cluster);
  if (!isWhole || !api || isLegacy(api)) return true;
  return reads.some(({ path }) => SET_BY_RECONCILE.some((written) => overlaps(path, written)));
}

function run(cluster: ClusterView, composition: KubeObject, xr: KubeObject): Outcome | undefined {
  const renderers = cluster.memo(renderersIn);
  const renderer = renderers.get(composition) ?? rendererFor(composition, cluster);
  renderers.set(composition, renderer);
  const resourcesOnly = !readsOwnResults(composition, cluster);
  const attempt = (settle: boolean): Outcome | undefined => {
    try {
      const whole = renderer.render({ xr, settle, resourcesOnly, composition: composition.metadata?.name });
      // What was observed is several times as large, and no rule reads it.
      return { result: { composition: whole.composition, resources: whole.resources, warnings: whole.warnings } };
    } catch (error) {
      if (error instanceof PipelineError || error instanceof UnsupportedStepError) return { failure: error };
      if (error instanceof InvalidClaimError || error instanceof SelectionError) return undefined;
      throw error;
    }
  };
  const outcome = attempt(true);
  return outcome?.failure ? { ...outcome, ...attempt(false) } : outcome;
}

const settings = new Memo<object>();

/** One object for all the clusters that agree in what a pipeline depends on, unless it looks up other objects. */
function settingOf(cluster: ClusterView): object {
  return settings.get([cluster.schemas, ...cluster.memo(supportIn)], () => ({}));
}

const forms = new Memo<KubeObject>();
const replays = new Memo<Replays<Outcome | undefined>>();

function formsIn(cluster: ClusterView): (composition: KubeObject) => FilledForm | undefined {
  return oncePerObject((composition) => {
    // A tape knows nothing of what a reconcile writes to the XR.
    const filled = readsOwnResults(composition, cluster) ? undefined : asFilledForm(composition);
    const setting = cluster.memo(settingOf);
    return filled && { ...filled, form: forms.get([setting, JSON.stringify(filled.form)], () => filled.form) };
  });
}

/** In a fleet, most runs differ from an earlier one only in the cluster's facts. */
function runOrReplay(cluster: ClusterView, composition: KubeObject, xr: KubeObject): Outcome | undefined {
  const filled = cluster.memo(formsIn)(composition);
  if (!filled) return run(cluster, composition, xr);
  const runForm = (): Outcome | undefined => {
    const outcome = run(cluster, filled.form, xr);
    if (outcome?.failure) throw outcome.failure;
    return outcome;
  };
  const ofClaim = replays.get([filled.form, xr], () => new Replays());
  return ofClaim.outcome(filled.facts, () => run(cluster, composition, xr), runForm);
}

/** By Composition and claim, which clusters share where they are equal. */
const rendered = new Memo<Outcome | undefined>();

/** Undefined for a claim that its XRD refuses, which the schema rules report. */
export function renderIn(cluster: ClusterView, composition: KubeObject, xr: KubeObject): Outcome | undefined {
  if (flowOf(composition).looksUp) return run(cluster, composition, xr);
  return rendered.get([composition, cluster.memo(settingOf), xr], () => runOrReplay(cluster, composition, xr));
}

/** A Composition with several accounts refuses, on purpose, a claim in a namespace that has none. */
export function sampleNamespaceFor(composition: KubeObject): string | undefined {
  return namespacesServedBy(composition)?.[0];
}

/** A claim that states no namespace gets its Application's. */
function inItsNamespace(claim: Manifest, { deployment, schemas }: ClusterView): KubeObject {
  const { object } = claim;
  const namespace = deployment.placementOf(claim)?.namespace;
  if (namespace === object.metadata?.namespace || schemas.summary(object)?.scope !== 'Namespaced') return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

/** Admission refuses a claim in any other namespace, and says why. */
function serves(composition: KubeObject, { metadata }: KubeObject): boolean {
  return namespacesServedBy(composition)?.includes(metadata?.namespace ?? '') ?? true;
}

/** What the Composition gives in this cluster for each claim that can be made from its schema. */
export function trySamples(cluster: ClusterView, composition: KubeObject): Outcome[] {
  const api = apiOf(composition, cluster);
  const samples = api ? sampleClaims(api, { namespace: sampleNamespaceFor(composition) }) : [];
  return samples.flatMap((sample) => renderIn(cluster, composition, sample) ?? []);
}

function renderAll(cluster: ClusterView): Renderings {
  const all: Rendering[] = [];
  const undecided: Renderings['undecided'][number][] = [];
  for (const kind of cluster.kinds()) {
    const type = cluster.all(kind)[0]?.object;
    const behind = type && legacyXrKind(type, cluster);
    const candidates = candidatesFor(behind ?? kind, cluster);
    for (const claim of candidates.length > 0 ? cluster.all(kind) : []) {
      try {
        const composition = select(claim.object, cluster.schemas.find(claim.object)?.source, candidates);
        const placed = inItsNamespace(claim, cluster);
        if (!composition || !serves(composition.object, placed)) continue;
        const outcome = renderIn(cluster, composition.object, placed);
        if (outcome) all.push({ ...outcome, composition, claim });
      } catch (error) {
        if (!(error instanceof SelectionError)) throw error;
        if (error.candidates.length > 0) undecided.push({ claim, candidates: error.candidates });
      }
    }
  }
  const claimed = new Set(all.map(({ composition }) => composition.object));
  for (const composition of cluster.all(COMPOSITION).filter(({ object }) => !claimed.has(object))) {
    all.push(...trySamples(cluster, composition.object).map((outcome) => ({ ...outcome, composition })));
  }
  return { all, undecided };
}

/** The kind of the XR behind the claim of a v1 XRD. */
function legacyXrKind(claim: KubeObject, cluster: ClusterView): string | undefined {
  const definition = cluster.schemas.find(claim);
  return definition?.origin === 'claim'
    ? groupKind(claim, stringAt(definition.source, 'spec', 'names', 'kind'))
    : undefined;
}

/** Each claim of the cluster until it settles, and made-up claims for each Composition that no claim uses. Run once. */
export function renderingsIn(cluster: ClusterView): Renderings {
  return cluster.memo(renderAll);
}
