export const REPO = 'https://git.example.com/acme/platform.git';
export const LOCAL = 'https://kubernetes.default.svc';

type Fields = Record<string, any>;

/** `wave` and `options` become annotations, and the rest is `spec`. */
export function object(apiVersion: string, kind: string, name: string, fields: Fields = {}) {
  const { wave, options, namespace, metadata, ...spec } = fields;
  const annotations = {
    ...(wave !== undefined && { 'argocd.argoproj.io/sync-wave': String(wave) }),
    ...(options && { 'argocd.argoproj.io/sync-options': options }),
  };
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), annotations, ...metadata }, spec };
}

export const git = (path: string, more: Fields = {}) => ({ repoURL: REPO, targetRevision: 'main', path, ...more });

export const application = (name: string, path: string, fields: Fields = {}) =>
  object('argoproj.io/v1alpha1', 'Application', name, {
    namespace: 'argocd',
    project: 'default',
    source: git(path),
    destination: { server: LOCAL, namespace: 'default' },
    ...fields,
  });

export const crossplaneChart = (helm: Fields = {}) => ({
  repoURL: 'https://charts.crossplane.io/stable',
  chart: 'crossplane',
  targetRevision: '2.3.4',
  helm,
});

export const project = (name: string, fields: Fields = {}) =>
  object('argoproj.io/v1alpha1', 'AppProject', name, {
    namespace: 'argocd',
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    ...fields,
  });

export const configMap = (name: string, fields: Fields = {}) => object('v1', 'ConfigMap', name, fields);
export const namespace = (name: string, fields: Fields = {}) => object('v1', 'Namespace', name, fields);

const pkg =
  (kind: string) =>
  (name: string, fields: Fields = {}) =>
    object('pkg.crossplane.io/v1', kind, name, {
      package: `xpkg.crossplane.io/crossplane-contrib/${name}:v2.6.0`,
      ...fields,
    });
export const provider = pkg('Provider');
export const fn = pkg('Function');
export const configuration = pkg('Configuration');

export const activation = (activate: string[], fields: Fields = {}) =>
  object('apiextensions.crossplane.io/v1alpha1', 'ManagedResourceActivationPolicy', 'aws', { activate, ...fields });

export const providerConfig = (fields: Fields = {}) =>
  object('aws.m.upbound.io/v1beta1', 'ClusterProviderConfig', 'platform', {
    credentials: { source: 'IRSA' },
    ...fields,
  });

export const bucket = (fields: Fields = {}) =>
  object('s3.aws.m.upbound.io/v1beta1', 'Bucket', 'reports', {
    providerConfigRef: { kind: 'ClusterProviderConfig', name: 'platform' },
    forProvider: { region: 'eu-west-1' },
    ...fields,
  });

export const xrd = (fields: Fields = {}) =>
  object('apiextensions.crossplane.io/v2', 'CompositeResourceDefinition', 'shelves.acme.io', {
    group: 'acme.io',
    names: { kind: 'Shelf', plural: 'shelves' },
    versions: [
      {
        name: 'v1',
        served: true,
        referenceable: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object' } } } },
      },
    ],
    ...fields,
  });

/** Composes one Bucket. */
export const composition = (fields: Fields = {}, bucketFields: Fields = {}) =>
  object('apiextensions.crossplane.io/v1', 'Composition', 'shelf', {
    compositeTypeRef: { apiVersion: 'acme.io/v1', kind: 'Shelf' },
    mode: 'Pipeline',
    pipeline: [
      {
        step: 'make',
        functionRef: { name: 'function-patch-and-transform' },
        input: {
          apiVersion: 'pt.fn.crossplane.io/v1beta1',
          kind: 'Resources',
          resources: [{ name: 'bucket', base: bucket(bucketFields) }],
        },
      },
    ],
    ...fields,
  });

export const claim = (fields: Fields = {}) => object('acme.io/v1', 'Shelf', 'books', { namespace: 'team', ...fields });

export const crd = (fields: Fields = {}) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'pets.zoo.io', {
    group: 'zoo.io',
    scope: 'Cluster',
    names: { kind: 'Pet', plural: 'pets' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    ...fields,
  });
export const pet = (fields: Fields = {}) => object('zoo.io/v1', 'Pet', 'rex', fields);

export const healthPatch = (...kinds: string[]) => [
  {
    data: Object.fromEntries(
      kinds.map((kind) => [`resource.customizations.health.${kind}`, 'return {status = "Healthy"}']),
    ),
  },
];

/** A whole platform with nothing wrong. A file set to undefined is left out. */
export function platform(changes: Record<string, string | object[] | undefined> = {}, prefix = '') {
  const child = (name: string, wave: number) => [application(name, prefix + name, { wave })];
  const files = {
    'bootstrap/root.yaml': [application('root', `${prefix}apps`)],
    'bootstrap/argocd-cm.patch.yaml': healthPatch('argoproj.io_Application', 'acme.io_Shelf'),
    'apps/core.yaml': [core()],
    'apps/providers.yaml': child('providers', 1),
    'apps/configs.yaml': child('configs', 2),
    'apps/apis.yaml': child('apis', 3),
    'apps/team.yaml': child('team', 4),
    'providers/s3.yaml': [provider('provider-aws-s3')],
    'providers/function.yaml': [fn('function-patch-and-transform')],
    'providers/activation.yaml': [activation(['buckets.s3.aws.m.upbound.io'])],
    'configs/aws.yaml': [providerConfig()],
    'apis/xrd.yaml': [xrd()],
    'apis/composition.yaml': [composition()],
    'team/namespace.yaml': [namespace('team')],
    'team/claim.yaml': [claim()],
    ...changes,
  };
  return Object.fromEntries(
    Object.entries(files).flatMap(([path, content]) => (content ? [[prefix + path, content]] : [])),
  );
}

export function core(fields: Fields = {}) {
  return application('core', '', {
    source: crossplaneChart({ valuesObject: { provider: { defaultActivations: [] } } }),
    destination: { server: LOCAL, namespace: 'crossplane-system' },
    syncPolicy: { syncOptions: ['CreateNamespace=true'] },
    ...fields,
  });
}
