import { InputError } from '../../base/errors';
import { describeRef, identityOf, type KubeObject, listAt, refOf, stringAt, valueAt } from '../../base/manifest/object';
import { RESOURCE_NAME } from './composed';
import type { ConnectionDetails, ObservedResource, ObservedState } from './function';
import type { ObjectIndex } from './object-index';
import { connectionSecret, connectionSecretRef, encodeDetails, isSecret, secretData } from './secrets';
import type { RenderOptions } from './types';

/** The connection details that the caller gave for one composed resource. */
export function givenDetails(
  { connectionDetails }: Pick<RenderOptions, 'connectionDetails'>,
  name: string,
): ConnectionDetails {
  return connectionDetails && Object.hasOwn(connectionDetails, name)
    ? encodeDetails(connectionDetails[name] ?? {})
    : {};
}

/** An export from a cluster holds the resources of other XRs too. */
function belongsTo(xr: KubeObject, object: KubeObject): boolean {
  const controller = listAt(object, 'metadata', 'ownerReferences').find((each) => valueAt(each, 'controller') === true);
  const [ours, theirs] = [xr, object].map(({ metadata }) => metadata?.namespace);
  if (ours && theirs && ours !== theirs) return false;
  return (
    !controller || (stringAt(controller, 'kind') === xr.kind && stringAt(controller, 'name') === xr.metadata?.name)
  );
}

/** The composed resources among the observed objects, by composition resource name. */
export function composedAmong(
  xr: KubeObject,
  observed: readonly KubeObject[],
  warnings: string[],
): Map<string, KubeObject> {
  const resources = new Map<string, KubeObject>();
  for (const object of observed) {
    if (identityOf(object) === identityOf(xr)) continue;
    const name = stringAt(object, 'metadata', 'annotations', RESOURCE_NAME);
    const described = describeRef(refOf(object));
    if (!belongsTo(xr, object)) {
      if (!isSecret(object)) warnings.push(`observed ${described} is ignored: it has another XR's namespace or owner`);
    } else if (name) {
      const other = resources.get(name);
      if (other && identityOf(other) !== identityOf(object)) {
        throw new InputError(`observed ${describeRef(refOf(other))} and ${described} are both "${name}". Remove one.`);
      }
      resources.set(name, object);
    } else if (!isSecret(object)) {
      throw new InputError(
        `observed ${described} does not say which resource it is. Annotate it with ${RESOURCE_NAME}.`,
      );
    }
  }
  return resources;
}

/** Adds to each resource the connection details that its Secret holds, if `objects` has that. */
export function observe(
  xr: KubeObject,
  composed: ReadonlyMap<string, KubeObject>,
  objects: ObjectIndex,
  options: Pick<RenderOptions, 'connectionDetails'>,
): ObservedState {
  const published = (object: KubeObject): ConnectionDetails => {
    const reference = connectionSecretRef(object);
    const secret = reference && objects.get({ apiVersion: 'v1', kind: 'Secret', ...reference });
    return secret ? secretData(secret) : {};
  };
  const resources = new Map<string, ObservedResource>();
  for (const [name, resource] of composed) {
    resources.set(name, { resource, connectionDetails: { ...published(resource), ...givenDetails(options, name) } });
  }
  return { composite: { resource: xr, connectionDetails: published(xr) }, resources };
}

/** The state as the objects that a cluster would hold, from which `observe` gets it back. */
export function observedObjects({ composite, resources }: ObservedState): KubeObject[] {
  const all = [composite, ...resources.values()];
  const objects = new Map(all.map(({ resource }) => [identityOf(resource), resource]));
  for (const { resource, connectionDetails } of all) {
    const reference = connectionSecretRef(resource);
    if (!reference || Object.keys(connectionDetails).length === 0) continue;
    const secret = connectionSecret(reference, connectionDetails);
    if (!objects.has(identityOf(secret))) objects.set(identityOf(secret), secret);
  }
  return [...objects.values()];
}
