import { workOutMigration, type MigrateOptions, type Migration } from '../../../src/analysis/migrate';
import { outputOf } from '../../../src/analysis/migrate/files/write';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { tempFolder } from '../../support/files';

export const XR = { apiVersion: 'platform.acme.io/v1alpha1', kind: 'XStore' };

export function xrd(properties: object = {}, more: object = {}) {
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties }, status: open } };
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'CompositeResourceDefinition',
    metadata: { name: 'xstores.platform.acme.io' },
    spec: {
      group: 'platform.acme.io',
      names: { kind: 'XStore', plural: 'xstores' },
      claimNames: { kind: 'Store', plural: 'stores' },
      versions: [{ name: 'v1alpha1', served: true, referenceable: true, schema: { openAPIV3Schema } }],
      ...more,
    },
  };
}

export function composition(resources: object[], more: object = {}) {
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    metadata: { name: 'store' },
    spec: { compositeTypeRef: XR, resources, ...more },
  };
}

export function claim(name = 'invoices', spec: object = {}) {
  return { ...XR, kind: 'Store', metadata: { name, namespace: 'team-a' }, spec };
}

export function bucket(spec: object = {}, metadata?: object) {
  return {
    apiVersion: 's3.aws.upbound.io/v1beta1',
    kind: 'Bucket',
    metadata,
    spec: { providerConfigRef: { name: 'platform' }, forProvider: { region: 'eu-central-1' }, ...spec },
  };
}

export function provider(name: string, reference: string, spec: object = {}) {
  return {
    apiVersion: 'pkg.crossplane.io/v1',
    kind: 'Provider',
    metadata: { name },
    spec: { package: reference, ...spec },
  };
}

export const providerConfig = {
  apiVersion: 'aws.upbound.io/v1beta1',
  kind: 'ProviderConfig',
  metadata: { name: 'platform' },
  spec: { credentials: { source: 'IRSA' } },
};

/** A list of objects becomes the file all.yaml. */
export function migrated(input: object[] | Record<string, string | Buffer>, options: MigrateOptions = {}) {
  return workOutMigration([tempFolder(Array.isArray(input) ? { 'all.yaml': toYamlStream(input) } : input)], options);
}

export function objectsOf({ result }: Pick<Migration, 'result'>, kind?: string): any[] {
  return result.manifests.map(({ object }) => object).filter((object) => !kind || object.kind === kind);
}

export const rulesOf = ({ findings }: Migration) => findings.map(({ rule }) => rule.replace('migrate/', ''));

export function textsOf(migration: Migration) {
  return Object.fromEntries([...outputOf(migration)].map(([path, { text }]) => [path, text ?? '']));
}

export const STORE_FIELDS = { name: { type: 'string' }, policy: { type: 'string' } };

/** A bucket that the claim names, and a setting of it whose shape changes. */
export function storeResources(bucketPatches: object[] = []): any[] {
  const named = { fromFieldPath: 'spec.name', toFieldPath: 'metadata.annotations[crossplane.io/external-name]' };
  const forProvider = {
    region: 'eu-central-1',
    bucketSelector: { matchControllerRef: true },
    versioningConfiguration: [{}],
  };
  const enabled = {
    fromFieldPath: 'spec.name',
    toFieldPath: 'spec.forProvider.versioningConfiguration[0].status',
    transforms: [
      { type: 'match', match: { patterns: [{ literal: 'scratch', result: 'Suspended' }], fallbackValue: 'Enabled' } },
    ],
  };
  return [
    { name: 'bucket', base: bucket({ deletionPolicy: 'Orphan' }), patches: [named, ...bucketPatches] },
    { name: 'versioning', base: { ...bucket({ forProvider }), kind: 'BucketVersioning' }, patches: [enabled] },
  ];
}

export const AWS_SECRET = 'q7'.repeat(20);

export const keyedConfig = (name = 'default', group = 'aws.upbound.io') => ({
  apiVersion: `${group}/v1beta1`,
  kind: 'ProviderConfig',
  metadata: { name },
  spec: { credentials: { source: 'Secret', secretRef: { namespace: 'crossplane-system', name: 'keys', key: 'file' } } },
});

export const keySecret = (
  stringData: object = { file: `[default]\naws_access_key_id = AKIAEXAMPLE\naws_secret_access_key = ${AWS_SECRET}\n` },
) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'keys', namespace: 'crossplane-system' },
  stringData,
});
