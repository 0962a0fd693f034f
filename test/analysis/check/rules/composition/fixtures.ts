import { COMPOSITION_RULES } from '../../../../../src/analysis/check/rules/composition';
import { findingsOf, type Input } from '../../support';

const STRING = { type: 'string' };

export const SPEC = {
  region: { type: 'string', default: 'eu-central-1' },
  account: STRING,
  prod: { type: 'boolean' },
  tier: { type: 'string', enum: ['small', 'large'] },
  tags: { type: 'object', additionalProperties: STRING },
  users: { type: 'array', items: { type: 'object', properties: { name: STRING } } },
  network: { type: 'object', properties: { cidr: STRING } },
  raw: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
};

export function version(name: string, properties: object, referenceable = true) {
  const status = { type: 'object', properties: { config: STRING } };
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties }, status } };
  return { name, served: true, referenceable, schema: { openAPIV3Schema } };
}

export function xrd(spec: object = {}, apiVersion = 'apiextensions.crossplane.io/v2') {
  return {
    apiVersion,
    kind: 'CompositeResourceDefinition',
    metadata: { name: 'stores.acme.io' },
    spec: { group: 'acme.io', names: { kind: 'Store', plural: 'stores' }, versions: [version('v1', SPEC)], ...spec },
  };
}

export const LEGACY_XRD = xrd(
  { claimNames: { kind: 'StoreClaim', plural: 'storeclaims' } },
  'apiextensions.crossplane.io/v1',
);

export function claim(spec: object = {}, name = 'reports') {
  return { apiVersion: 'acme.io/v1', kind: 'Store', metadata: { name, namespace: 'team-a' }, spec };
}

export function composition(...inputs: object[]) {
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    metadata: { name: 'store' },
    spec: {
      compositeTypeRef: { apiVersion: 'acme.io/v1', kind: 'Store' },
      mode: 'Pipeline',
      pipeline: inputs.map((input, index) => ({ step: `step${index}`, functionRef: { name: `f${index}` }, input })),
    },
  };
}

export function template(text: string) {
  const inline = { template: `{{- $xr := .observed.composite.resource }}\n${text.trimEnd()}\n` };
  return { apiVersion: 'gotemplating.fn.crossplane.io/v1beta1', kind: 'GoTemplate', source: 'Inline', inline };
}

export function patches(list: object[], more: object = {}) {
  const base = {
    apiVersion: 's3.aws.m.upbound.io/v1beta1',
    kind: 'Bucket',
    spec: { forProvider: { region: 'eu-west-1' } },
  };
  return {
    apiVersion: 'pt.fn.crossplane.io/v1beta1',
    kind: 'Resources',
    resources: [{ name: 'data', base, patches: list }],
    ...more,
  };
}

/** A document of a template. */
export function resource(type: string, name: string, rest = '') {
  const [apiVersion, kind] = type.split(' ');
  const annotation = `gotemplating.fn.crossplane.io/composition-resource-name: ${name}`;
  return `\n---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  annotations:\n    ${annotation}\n${rest}\n`;
}

export function bucket(spec = '', name = 'data') {
  return resource('s3.aws.m.upbound.io/v1beta1 Bucket', name, `spec:\n  forProvider: {region: eu-west-1}\n${spec}`);
}

export function check(id: string, input: Input, options?: { complete?: boolean }) {
  const rules = COMPOSITION_RULES.filter((rule) => rule.id === id);
  if (rules.length !== 1) throw new Error(`no rule ${id}`);
  return findingsOf(rules, input, options);
}

export const severities = (findings: readonly { severity: string }[]) => findings.map(({ severity }) => severity);
