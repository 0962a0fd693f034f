import { EXTERNAL_NAME, managedFacts } from '../../../base/crossplane/managed';
import { groupOf, type KubeObject, recordAt, stringAt, valueAt } from '../../../base/manifest/object';
import { hasLabels } from '../../render/object-index';

export const statedName = (resource: unknown): string | undefined =>
  stringAt(resource, 'metadata', 'annotations', EXTERNAL_NAME) || undefined;

export const EXPORT_FIX = 'Pass --context, or pass --export a file from "kubectl get composite,managed -o yaml".';

/**
 * The name in the cloud, where the manifests settle it. `siblings` are the resources that a reference may mean: with
 * `areComposed`, those of the same XR.
 */
export function externalNameOf(
  resource: KubeObject,
  siblings: readonly KubeObject[],
  areComposed: boolean,
): string | undefined {
  const stated = statedName(resource);
  if (stated) return stated;
  const { naming, onePer, assignedName } = managedFacts(resource);
  if (!onePer) return naming && !naming.field && !assignedName ? resource.metadata?.name : undefined;

  // A setting of a bucket goes by the bucket's name, unless it also names the bucket's owner.
  const settings = recordAt(resource, 'spec', 'forProvider');
  if (settings.expectedBucketOwner) return undefined;
  const [given, reference, selector] = [
    stringAt(settings, onePer),
    stringAt(settings, `${onePer}Ref`, 'name'),
    settings[`${onePer}Selector`],
  ];
  if (given) return given;
  const isMeant = (parent: KubeObject): boolean =>
    reference
      ? parent.metadata?.name === reference
      : areComposed &&
        valueAt(selector, 'matchControllerRef') === true &&
        hasLabels(parent, recordAt(selector, 'matchLabels'));
  const [parent, rival] = siblings.filter(
    (each) => each.kind.toLowerCase() === onePer && groupOf(each) === groupOf(resource) && isMeant(each),
  );
  return parent && !rival ? externalNameOf(parent, [], areComposed) : undefined;
}
