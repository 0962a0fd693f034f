import { join } from 'node:path';
import { type Change, type Plan, plan, type PlanOptions } from '../../../src/analysis/plan';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { tempFolder } from '../../support/files';

export const RETAIN = ['Observe', 'Create', 'Update', 'LateInitialize'];
export const PINNED = { kind: 'ClusterProviderConfig', name: 'platform' };
export const NEVER_PRUNE = { 'argocd.argoproj.io/sync-options': 'Prune=false' };

export function resource(type: string, name: string, forProvider: object, more: any = {}): any {
  const [kind, service] = type.split(/\.(.*)/);
  const { namespace = 'team', external, annotations, ...spec } = more;
  const named = external && { 'crossplane.io/external-name': external };
  return {
    apiVersion: `${service}.m.upbound.io/v1beta1`,
    kind,
    metadata: { name, namespace, annotations: { ...named, ...annotations } },
    spec: { providerConfigRef: PINNED, forProvider, ...spec },
  };
}

export function bucket(name: string, { region = 'eu-west-1', tags, ...more }: any = {}) {
  return resource('Bucket.s3.aws', name, { region, tags }, { external: `acme-${name}`, ...more });
}

export function xrd(kind = 'Store', properties: object = {}, spec: object = {}): any {
  const plural = `${kind.toLowerCase()}s`;
  const fields = { logs: { type: 'boolean' }, shards: { type: 'array', items: { type: 'string' } }, ...properties };
  const schema = { type: 'object', properties: { spec: { type: 'object', properties: fields } } };
  return {
    apiVersion: 'apiextensions.crossplane.io/v2',
    kind: 'CompositeResourceDefinition',
    metadata: { name: `${plural}.example.org` },
    spec: {
      group: 'example.org',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, referenceable: true, schema: { openAPIV3Schema: schema } }],
      ...spec,
    },
  };
}

/** A template's document for a bucket. `id` may hold actions. */
export function composed(id: string, { retain = false, tag = 'a', name = id } = {}) {
  return `---
apiVersion: s3.aws.m.upbound.io/v1beta1
kind: Bucket
metadata:
  annotations:
    gotemplating.fn.crossplane.io/composition-resource-name: ${id}
    crossplane.io/external-name: {{ $xr.metadata.name }}-${name}
spec:
  managementPolicies: ${JSON.stringify(retain ? RETAIN : ['*'])}
  providerConfigRef: ${JSON.stringify(PINNED)}
  forProvider: {region: eu-west-1, tags: {tag: ${tag}}}
`;
}

export const when = (condition: string, text: string) => `{{- if ${condition} }}\n${text}{{- end }}\n`;
export const LOGS = when('$xr.spec.logs', composed('logs'));
export const SHARDS = `{{- range $xr.spec.shards }}\n${composed('shard-{{ . }}')}{{- end }}\n`;

export function pipeline(steps: object[], kind = 'Store', name = kind.toLowerCase()): any {
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    metadata: { name },
    spec: { compositeTypeRef: { apiVersion: 'example.org/v1', kind }, mode: 'Pipeline', pipeline: steps },
  };
}

export function templateStep(text: string) {
  const inline = { template: `{{- $xr := .observed.composite.resource }}\n${text}` };
  const input = { apiVersion: 'gotemplating.fn.crossplane.io/v1beta1', kind: 'GoTemplate', source: 'Inline', inline };
  return { step: 'render', functionRef: { name: 'function-go-templating' }, input };
}

export const composition = (text: string, kind?: string, name?: string) => pipeline([templateStep(text)], kind, name);

export function claim(name: string, spec: object = {}, { kind = 'Store', namespace = 'team' } = {}): any {
  return { apiVersion: 'example.org/v1', kind, metadata: { name, namespace }, spec };
}

export const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

export function pkg(kind: 'Provider' | 'Function', name: string, version = 'v2.6.0'): any {
  const spec = { package: `registry.example.com/acme/${name}:${version}` };
  return { apiVersion: 'pkg.crossplane.io/v1', kind, metadata: { name }, spec };
}

export function config(name = 'platform', spec: object = { credentials: { source: 'None' } }): any {
  return { apiVersion: 'aws.m.upbound.io/v1beta1', kind: 'ClusterProviderConfig', metadata: { name }, spec };
}

/** An Application that syncs `dist/prod/<folder>`. */
export function application(
  folder: string,
  { prune = false, cascade = false, allowEmpty = false, cluster = 'prod' } = {},
): any {
  const retry = { limit: -1, refresh: true, backoff: { duration: '1s', factor: 2, maxDuration: '4s' } };
  const finalizers = cascade ? ['resources-finalizer.argocd.argoproj.io'] : undefined;
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: folder, namespace: 'argocd', finalizers },
    spec: {
      project: 'default',
      source: {
        repoURL: 'https://github.com/acme/platform.git',
        path: `dist/${cluster}/${folder}`,
        targetRevision: 'HEAD',
      },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'team' },
      syncPolicy: {
        automated: { prune, selfHeal: true, ...(allowEmpty && { allowEmpty }) },
        syncOptions: ['ServerSideApply=true', 'SkipDryRunOnMissingResource=true'],
        retry,
      },
    },
  };
}

/** Objects for one file, or files by path. */
export type Tree = object[] | Record<string, object[] | string>;

export function filesOf(tree: Tree, prefix = '') {
  const entries = Object.entries(Array.isArray(tree) ? { 'all.yaml': tree } : tree);
  return Object.fromEntries(
    entries.map(([path, held]) => [prefix + path, typeof held === 'string' ? held : toYamlStream(held)]),
  );
}

export function planOf(base: Tree, head: Tree, { exported, ...options }: PlanOptions & { exported?: object[] } = {}) {
  const folder = tempFolder({
    ...filesOf(base, 'base/'),
    ...filesOf(head, 'head/'),
    ...filesOf(exported ?? [], 'exported/'),
  });
  return plan({
    base: join(folder, 'base'),
    head: join(folder, 'head'),
    claims: [join(folder, 'exported')],
    ...options,
  });
}

export function labelOf({ action, object, composedBy, hypothetical }: Change) {
  const name = composedBy ? `${hypothetical ? '?' : composedBy.name}/${composedBy.resource}` : object.name;
  return `${action} ${object.kind} ${name}`;
}

/** Such as `destroy Bucket invoices/logs`. A made-up claim is named `?`. */
export const effects = ({ changes }: Plan) => changes.map(labelOf);
export const graveEffects = (result: Plan) => effects(result).filter((label) => !/^(update|create)/.test(label));
export const flagsIn = ({ changes }: Plan) =>
  changes.flatMap((change) => change.flags.map(({ code }) => `${code} ${change.object.kind}`));
