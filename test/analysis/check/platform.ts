import { checkManifests, type CheckOptions } from '../../../src/analysis/check';
import { type Input, read } from './support';

// Small valid objects, to be spoilt one field at a time.

type Fields = Record<string, any>;

export const RETAIN = ['Observe', 'Create', 'Update', 'LateInitialize'];
export const PINNED = { kind: 'ClusterProviderConfig', name: 'platform' };
export const CONTRIB = 'xpkg.crossplane.io/crossplane-contrib';

export function object(apiVersion: string, kind: string, name: string, rest: Fields = {}) {
  return { apiVersion, kind, ...rest, metadata: { name, ...rest.metadata } };
}

export function managed(
  apiVersion: string,
  kind: string,
  { name = 'thing', external, metadata, ...spec }: Fields = {},
) {
  const isNamespaced = apiVersion.includes('.m.');
  return object(apiVersion, kind, name, {
    metadata: {
      namespace: isNamespaced ? 'team-a' : undefined,
      annotations: external && { 'crossplane.io/external-name': external },
      ...metadata,
    },
    spec: { providerConfigRef: isNamespaced ? PINNED : { name: 'platform' }, forProvider: {}, ...spec },
  });
}

export const bucket = ({ forProvider, ...rest }: Fields = {}, apiVersion = 's3.aws.m.upbound.io/v1beta1') =>
  managed(apiVersion, 'Bucket', { ...rest, forProvider: { region: 'eu-central-1', ...forProvider } });

export const legacyBucket = (fields: Fields = {}) => bucket(fields, 's3.aws.upbound.io/v1beta2');

export const role = ({ forProvider, ...rest }: Fields = {}) =>
  managed('iam.aws.m.upbound.io/v1beta1', 'Role', { ...rest, forProvider: { assumeRolePolicy: '{}', ...forProvider } });

export const config = (spec: Fields = {}, name = 'platform', cloud = 'aws') =>
  object(`${cloud}.m.upbound.io/v1beta1`, 'ClusterProviderConfig', name, {
    spec: { credentials: { source: 'IRSA' }, ...spec },
  });

export const provider = (reference: string, { name = 'provider', ...spec }: Fields = {}) =>
  object('pkg.crossplane.io/v1', 'Provider', name, { spec: { package: reference, ...spec } });

export const fn = (reference: string, name = 'function-go-templating', version = 'v1') =>
  object(`pkg.crossplane.io/${version}`, 'Function', name, { spec: { package: reference } });

export function xrd(properties: Fields = {}, spec: Fields = {}, version = 'v2') {
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties } } };
  return object(`apiextensions.crossplane.io/${version}`, 'CompositeResourceDefinition', 'stores.acme.io', {
    spec: {
      group: 'acme.io',
      names: { kind: 'Store', plural: 'stores' },
      versions: [{ name: 'v1', served: true, referenceable: true, schema: { openAPIV3Schema } }],
      ...spec,
    },
  });
}

export const claim = (spec: Fields = {}, name = 'reports') =>
  object('acme.io/v1', 'Store', name, { metadata: { namespace: 'team-a' }, spec });

export const READY_STEP = { step: 'ready', functionRef: { name: 'function-auto-ready' } };

export function templateStep(template: string, input: Fields = {}) {
  const header = { apiVersion: 'gotemplating.fn.crossplane.io/v1beta1', kind: 'GoTemplate' };
  return {
    step: 'render',
    functionRef: { name: 'function-go-templating' },
    input: { ...header, source: 'Inline', inline: { template }, ...input },
  };
}

export const composition = (spec: Fields, name = 'store') =>
  object('apiextensions.crossplane.io/v1', 'Composition', name, {
    spec: { compositeTypeRef: { apiVersion: 'acme.io/v1', kind: 'Store' }, ...spec },
  });

/** A template of one resource, whose strings may hold actions. */
export function templateOf({ metadata, ...resource }: Fields) {
  const annotations = { ...metadata.annotations, 'gotemplating.fn.crossplane.io/composition-resource-name': 'data' };
  return JSON.stringify({ ...resource, metadata: { annotations } }, undefined, 1);
}

export const composing = (resource: Fields) =>
  composition({ pipeline: [templateStep(templateOf(resource)), READY_STEP] });

function application(name: string, source: Fields) {
  const destination = { server: 'https://kubernetes.default.svc' };
  return object('argoproj.io/v1alpha1', 'Application', name, {
    metadata: { namespace: 'argocd' },
    spec: { project: 'default', destination, source },
  });
}

export const coreChart = (helm: Fields = {}, targetRevision = '2.3.4') =>
  application('core', { repoURL: 'https://charts.crossplane.io/stable', chart: 'crossplane', targetRevision, helm });

/** The files of a cluster whose tree is complete. */
export function cluster(name: string, objects: object[]) {
  const from = (folder: string) => ({ repoURL: 'https://example.com/repo.git', path: `clusters/${name}/${folder}` });
  return {
    [`clusters/${name}/root.yaml`]: [application('root', from('apps'))],
    [`clusters/${name}/apps/apps.yaml`]: [coreChart(), application('platform', from('platform'))],
    [`clusters/${name}/platform/objects.yaml`]: objects,
  };
}

export const checkAll = (input: Input, options?: CheckOptions) => checkManifests(read(input), options);

/** The findings of one rule, with every other rule running too. */
export const found = (rule: string, input: Input) => checkAll(input).findings.filter((each) => each.rule === rule);
