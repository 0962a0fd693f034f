import { isXrd, xrdScope } from '../../analysis/schema/definition';
import { InputError } from '../../base/errors';
import { groupKindOf, type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import { readManifestsOrThrow } from '../../base/manifest/read';
import type { Kind } from '../resource/kind';
import type { ApiDefinition } from './definition';

/** The objects of a file that may hold both an API's XRD and its Compositions, and nothing else. */
function readApiFile(file: string): KubeObject[] {
  return readManifestsOrThrow([file]).map((manifest) => {
    const { object } = manifest;
    if (isXrd(object) || isComposition(object)) return object;
    throw new InputError(
      `${manifest.file}:${manifest.lineOf()}: a ${object.kind} is neither an XRD nor a Composition, and would be lost. ` +
        "Move it to a file of its own, and add that to a chart with cdk8s's `Include`.",
    );
  });
}

function isComposition(object: KubeObject): boolean {
  return groupKindOf(object) === 'Composition.apiextensions.crossplane.io';
}

export function readDefinition(file: string): ApiDefinition {
  const [xrd, ...others] = readApiFile(file).filter(isXrd);
  if (!xrd || others.length > 0) {
    throw new InputError(
      `${file} holds ${xrd ? 'more than one' : 'no'} CompositeResourceDefinition. It must hold one.`,
    );
  }
  const version = listAt(xrd, 'spec', 'versions').find((entry) => valueAt(entry, 'referenceable') === true);
  const [group, kind, plural] = [['group'], ['names', 'kind'], ['names', 'plural']].map((path) =>
    stringAt(xrd, 'spec', ...path),
  );
  if (!version || !group || !kind || !plural) {
    throw new InputError(`${file}: the XRD needs spec.group, spec.names and one version with \`referenceable: true\`.`);
  }
  const scope = xrdScope(xrd) === 'Namespaced' ? 'Namespaced' : 'Cluster';
  return {
    type: { apiVersion: `${group}/${stringAt(version, 'name')}`, kind, plural, scope },
    schema: recordAt(version, 'schema', 'openAPIV3Schema'),
    values: { type: 'object', properties: {} },
    xrd: { existing: xrd },
  };
}

export function readCompositions(files: readonly string[], type: Kind): KubeObject[] {
  return files.flatMap((file) => {
    const compositions = readApiFile(file).filter(isComposition);
    if (compositions.length === 0) throw new InputError(`${file} holds no Composition.`);
    for (const composition of compositions) {
      const { apiVersion, kind } = recordAt(composition, 'spec', 'compositeTypeRef');
      if (apiVersion === type.apiVersion && kind === type.kind) continue;
      throw new InputError(
        `${file}: the Composition "${composition.metadata?.name}" is for ${String(kind)} of ${String(apiVersion)}. ` +
          `Its compositeTypeRef must name ${type.kind} of ${type.apiVersion}.`,
      );
    }
    return compositions;
  });
}
