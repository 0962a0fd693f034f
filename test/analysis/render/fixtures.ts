import { render, type RenderOptions } from '../../../src/analysis/render';
import type { KubeObject } from '../../../src/base/manifest/object';

export const API_VERSION = 'platform.acme.io/v1alpha1';
export const XR = '.observed.composite.resource';

const ANYTHING = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

const STATUS = { type: 'object', properties: { arn: { type: 'string' }, count: { type: 'integer' } } };

export function xrd(spec: object = {}, specSchema: object = ANYTHING): KubeObject {
  const openAPIV3Schema = { type: 'object', properties: { spec: specSchema, status: STATUS } };
  return {
    apiVersion: 'apiextensions.crossplane.io/v2',
    kind: 'CompositeResourceDefinition',
    metadata: { name: 'stores.platform.acme.io' },
    spec: {
      group: 'platform.acme.io',
      names: { kind: 'Store', plural: 'stores' },
      versions: [{ name: 'v1alpha1', served: true, referenceable: true, schema: { openAPIV3Schema } }],
      ...spec,
    },
  };
}

export function store(spec: object = {}, metadata: object = {}): KubeObject {
  return {
    apiVersion: API_VERSION,
    kind: 'Store',
    metadata: { name: 'invoices', namespace: 'team-a', ...metadata },
    spec,
  };
}

export function composition(steps: object[], metadata: object = {}): KubeObject {
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    metadata: { name: 'store', ...metadata },
    spec: {
      compositeTypeRef: { apiVersion: API_VERSION, kind: 'Store' },
      pipeline: steps.map((step, index) => ({ step: `step-${index + 1}`, ...step })),
    },
  };
}

export function templateStep(template: string, input: object = {}) {
  return {
    functionRef: { name: 'templates' },
    input: {
      apiVersion: 'gotemplating.fn.crossplane.io/v1beta1',
      kind: 'GoTemplate',
      source: 'Inline',
      inline: { template },
      ...input,
    },
  };
}

export function patchStep(input: object) {
  return {
    functionRef: { name: 'patches' },
    input: { apiVersion: 'pt.fn.crossplane.io/v1beta1', kind: 'Resources', ...input },
  };
}

export const READY_STEP = { functionRef: { name: 'function-auto-ready' } };

/** A template's document for one composed resource. `type` is `apiVersion kind`. */
export function document(name: string, body = '', type = 'v1 ConfigMap', annotations = '') {
  const [apiVersion, kind] = type.split(' ');
  return `
---
apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  annotations: { gotemplating.fn.crossplane.io/composition-resource-name: "${name}", ${annotations} }
${body}
`;
}

export const metaDocument = (kind: string, body: string) =>
  `\n---\napiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\nkind: ${kind}\n${body}\n`;

export const xrDocument = (body: string) => `\n---\napiVersion: ${API_VERSION}\nkind: Store\n${body}\n`;

/** An observed composed resource. */
export function live(name: string, fields: object = {}, type = 'v1 ConfigMap'): KubeObject {
  const [apiVersion, kind] = type.split(' ') as [string, string];
  const annotations = { 'crossplane.io/composition-resource-name': name };
  return { apiVersion, kind, metadata: { name: `live-${name}`, namespace: 'team-a', annotations }, ...fields };
}

export const BUCKET = 's3.aws.m.upbound.io/v1beta1 Bucket';
export const READY = { conditions: [{ type: 'Ready', status: 'True' }] };

/** Renders a Store through these steps. Untyped, so that a test can reach into any object. */
export function run(steps: object[], options: Partial<RenderOptions> = {}): any {
  return render({ xr: store(), ...options, from: [xrd(), composition(steps), ...(options.from ?? [])] });
}

export function failureOf(work: () => unknown): any {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('It did not fail.');
}
