import { isRecord, type JsonRecord, listAt, recordAt, stringAt, valueAt } from '../../../../base/manifest/object';
import { refuseBlanks } from '../../../template/tape';
import { SYSTEM_CONDITIONS } from '../../conditions';
import {
  type Condition,
  type ConnectionDetails,
  type DesiredResource,
  FatalResult,
  type FunctionRequest,
  type FunctionResponse,
  type ResourceSelector,
} from '../../function';
import { oneOf } from '../../input';
import { mergeRecords } from '../../merge';
import { requirementsData } from './request-data';

const NAME = 'gotemplating.fn.crossplane.io/composition-resource-name';
const READY = 'gotemplating.fn.crossplane.io/ready';
const META_VERSION = 'meta.gotemplating.fn.crossplane.io/v1alpha1';
const EXTRA_RESOURCES_KEY = 'apiextensions.crossplane.io/extra-resources';
const READINESS = { True: true, False: false, Unspecified: undefined };

/** It has a kind. Whether it has an apiVersion is for Crossplane to judge. */
export type Document = JsonRecord & { readonly kind: string };

function annotationsOf(document: Document): Readonly<Record<string, string | undefined>> {
  const annotations = valueAt(document, 'metadata', 'annotations');
  if (annotations === undefined) return {};
  if (!isRecord(annotations)) throw new FatalResult(`the annotations of a ${document.kind} are not a map`);
  const odd = Object.keys(annotations).find((key) => typeof annotations[key] !== 'string');
  if (odd !== undefined) throw new FatalResult(`the annotation "${odd}" of a ${document.kind} is not a string`);
  return annotations as Record<string, string>;
}

/** A field that must be there, as null or as what `fits`. */
function expectField(document: Document, field: string, fits: (value: unknown) => boolean, what: string): void {
  if (document[field] !== null && !fits(document[field])) {
    throw new FatalResult(`"${field}" of a ${document.kind} must be ${what}`);
  }
}

function conditionOf(given: unknown): Condition {
  const [type = '', status = '', reason = '', message] = ['type', 'status', 'reason', 'message'].map((field) => {
    const value = valueAt(given, field) ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    throw new FatalResult(`the ${field} of a condition is not a string`);
  });
  if (SYSTEM_CONDITIONS.has(type)) throw new FatalResult(`only Crossplane may set the condition ${type}`);
  return {
    type,
    status: status === 'True' || status === 'False' ? status : 'Unknown',
    reason,
    ...(message && { message }),
  };
}

function selectorOf(requirement: unknown): ResourceSelector {
  const field = (name: string): string | undefined => stringAt(requirement, name) || undefined;
  const type = { apiVersion: field('apiVersion') ?? '', kind: field('kind') ?? '', extra: !field('namespace') };
  // v0.12.2 drops the namespace of a selection by labels, which therefore spans the cluster.
  if (!field('matchName')) return { ...type, labels: recordAt(requirement, 'matchLabels') };
  return { ...type, name: field('matchName'), namespace: field('namespace') };
}

/** Builds the function's response from the documents that its template wrote. */
export class ResponseBuilder {
  private readonly resources: Map<string, DesiredResource>;
  private readonly requirements = new Map<string, ResourceSelector>();
  private readonly conditions: Condition[] = [];
  private readonly named = new Set<string>();
  private readonly warnings: string[] = [];
  private composite: JsonRecord;
  /** An earlier step's verdict on the XR is not passed on. */
  private ready: boolean | undefined;
  private connectionDetails: ConnectionDetails;
  private context: JsonRecord;

  constructor(private readonly request: FunctionRequest) {
    this.resources = new Map(request.desired.resources);
    this.composite = request.desired.composite?.resource ?? {};
    this.connectionDetails = request.desired.composite?.connectionDetails ?? {};
    this.context = request.context;
  }

  public add(document: Document): void {
    const { [NAME]: name, [READY]: verdict, ...annotations } = annotationsOf(document);
    refuseBlanks([document.apiVersion, document.kind, name, verdict]);
    if (document.apiVersion === META_VERSION) return this.addMeta(document);
    const ready = oneOf(READINESS, verdict ?? 'Unspecified', `the annotation ${READY}`);
    if (name !== undefined) {
      if (this.named.has(name)) this.warnings.push(`two documents are named "${name}", and only the last is composed`);
      this.named.add(name);
      this.resources.set(name, {
        resource: { ...document, metadata: { ...recordAt(document, 'metadata'), annotations } },
        ready,
      });
      return;
    }
    const xr = this.request.observed.composite.resource;
    if (document.apiVersion !== xr.apiVersion || document.kind !== xr.kind) {
      throw new FatalResult(`a ${document.kind} lacks the annotation ${NAME}`);
    }
    if (verdict !== undefined) this.ready = ready;
    if (document.status === undefined) return;
    expectField(document, 'status', isRecord, 'a map');
    const status = mergeRecords(recordAt(this.composite, 'status'), recordAt(document, 'status'));
    this.composite = { ...this.composite, status };
  }

  public build(): FunctionResponse {
    const { composite: resource, ready, connectionDetails, resources, requirements, conditions, warnings } = this;
    const fetched = requirementsData(this.request.required);
    const context = fetched
      ? { ...this.context, [EXTRA_RESOURCES_KEY]: { ...recordAt(this.context, EXTRA_RESOURCES_KEY), ...fetched } }
      : this.context;
    const desired = { composite: { resource, ready, connectionDetails }, resources };
    return { desired, context, requirements, conditions, warnings };
  }

  private addMeta(document: Document): void {
    refuseBlanks(document);
    const kinds = {
      ClaimConditions: () => {
        expectField(document, 'conditions', Array.isArray, 'a list');
        this.conditions.push(...listAt(document, 'conditions').map(conditionOf));
      },
      CompositeConnectionDetails: () => {
        const data = recordAt(document, 'data');
        if (Object.values(data).every((value) => typeof value === 'string')) {
          this.connectionDetails = { ...this.connectionDetails, ...(data as ConnectionDetails) };
        } else this.warnings.push('all CompositeConnectionDetails are ignored, because one is not a string');
      },
      Context: () => {
        expectField(document, 'data', isRecord, 'a map');
        this.context = mergeRecords(this.context, recordAt(document, 'data'));
      },
      ExtraResources: () => {
        expectField(document, 'requirements', isRecord, 'a map');
        for (const [name, requirement] of Object.entries(recordAt(document, 'requirements'))) {
          if (this.requirements.get(name)?.extra) throw new FatalResult(`"${name}" is required twice`);
          this.requirements.set(name, selectorOf(requirement));
        }
      },
    };
    oneOf(kinds, document.kind, `the kind of a document in ${META_VERSION}`)();
  }
}
