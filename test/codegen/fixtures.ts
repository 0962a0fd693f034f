import { join } from 'node:path';
import { toYamlStream } from '../../src/base/manifest/write-yaml';
import { type ImportOptions, importTypes } from '../../src/codegen/import/import-types';
import { readFiles, tempFolder, writeFiles } from '../support/files';

export const GROUP = 'example.org';
export const TEXT = { type: 'string' };

export function object(properties: Record<string, unknown>, more: object = {}) {
  return { type: 'object', properties, ...more };
}

interface CrdOptions {
  group?: string;
  spec?: object;
  /** Root fields beside `spec`. */
  root?: object;
  versions?: (string | object)[];
}

export function crd(
  kind: string,
  { group = GROUP, spec = object({ size: TEXT }), root, versions = ['v1'] }: CrdOptions = {},
) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: versions.map((version, index) => ({
        served: true,
        storage: index === 0,
        schema: { openAPIV3Schema: object({ spec, ...root }) },
        ...(typeof version === 'string' ? { name: version } : version),
      })),
    } as any,
  };
}

export function managedCrd(kind: string, forProvider: Record<string, unknown> = { region: TEXT }, group = GROUP) {
  const spec = object({ forProvider: object(forProvider), providerConfigRef: object({ name: TEXT }) });
  return crd(kind, { group, spec, root: { status: object({ atProvider: object({ arn: TEXT }) }) } });
}

export function xrd(kind: string, more: object = {}, version = 'v2') {
  const { metadata, spec } = crd(kind);
  const versions = [{ name: 'v1', served: true, referenceable: true, schema: spec.versions[0].schema }];
  const apiVersion = `apiextensions.crossplane.io/${version}`;
  return {
    apiVersion,
    kind: 'CompositeResourceDefinition',
    metadata,
    spec: { group: GROUP, names: spec.names, versions, ...more },
  };
}

/** A user's repository, with a `crds` folder and an `imports` folder. */
export function project(...definitions: object[]) {
  const root = tempFolder();
  const [crds, out] = [join(root, 'crds'), join(root, 'imports')];
  const define = (...objects: object[]) => writeFiles(crds, { 'all.yaml': toYamlStream(objects) });
  const run = (options: ImportOptions = {}) => importTypes({ out, ...options });
  define(...definitions);
  return {
    root,
    crds,
    out,
    define,
    run,
    importAll: (options: ImportOptions = {}) => run({ sources: [crds], ...options }),
    files: () => readFiles(out),
    module: (group = GROUP) => readFiles(out)[`${group}.ts`],
    record: () => JSON.parse(readFiles(out)['.crosswave-import.json']),
  };
}

export function kindNames({ kinds }: { kinds: readonly { kind: string }[] }) {
  return kinds.map(({ kind }) => kind);
}
