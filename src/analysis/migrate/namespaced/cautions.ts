import {
  describeRef,
  groupKindOf,
  groupOf,
  isKubeObject,
  type JsonRecord,
  type KubeObject,
  recordAt,
  refOf,
  stringAt,
  valueAt,
} from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { hasLabels } from '../../render/object-index';
import { stop } from './adoption';
import type { Context } from './context';
import { linksOf } from './links';

/** Adopting one of these would keep the key, and lose the Secret that is its only copy. */
const IS_KEY = /^(?:AccessKey\.iam\.aws|ServiceAccountKey\.cloudplatform\.gcp)\./;

function hasConfig(resource: KubeObject, name: string, { find }: Context): boolean {
  const group = groupOf(resource);
  return [group, group.replace(/^[^.]+\./, '')].some((each) =>
    [
      { apiVersion: `${each}/v1`, kind: 'ClusterProviderConfig' },
      { apiVersion: `${each.replace('.m.', '.')}/v1`, kind: 'ProviderConfig' },
    ].some((type) => find({ ...type, metadata: { name } })),
  );
}

/** What to know before these new resources take the place of `old`. Throws `Stop`. */
export function cautionAbout(old: Manifest, resources: readonly KubeObject[], context: Context): void {
  const key = resources.find((resource) => IS_KEY.test(groupKindOf(resource)));
  if (key) {
    stop(
      `The secret of its ${key.kind} cannot be read back from the cloud.`,
      'Make a new one beside it, move its users over, and delete this one.',
    );
  }
  for (const resource of resources) {
    const name = stringAt(resource, 'spec', 'providerConfigRef', 'name');
    if (name && !hasConfig(resource, name, context)) {
      context.report.add(old, {
        rule: 'behaves-differently',
        message: `Its successor uses a ClusterProviderConfig "${name}", and the ProviderConfig to copy is not in the input.`,
        fix: 'Give migrate that too, or make the ClusterProviderConfig, for the same account, before the step adopt.',
      });
    }
    if (!valueAt(resource, 'spec', 'writeConnectionSecretToRef')) continue;
    context.report.add(old, {
      rule: 'behaves-differently',
      message:
        'In the last step its connection Secret is deleted and written anew, without what the cloud tells only once, such as a generated password.',
      fix: 'Keep a copy of the Secret before that step, and compare the two after it.',
    });
  }
}

function isMeant(object: KubeObject, name: string | undefined, selector: JsonRecord): boolean {
  return name ? object.metadata?.name === name : hasLabels(object, recordAt(selector, 'matchLabels'));
}

/** A link of a cluster-scoped resource reached the whole cluster. `composed` is what the successor of `old` composes. */
export function cautionAboutLinks(
  old: Manifest,
  composed: Readonly<Record<string, KubeObject>>,
  namespace: string,
  { report }: Context,
): void {
  const siblings = Object.values(composed);
  for (const [name, resource] of Object.entries(composed)) {
    for (const { field, target } of linksOf(resource)) {
      const isSibling = (each: KubeObject): boolean =>
        each !== resource && isMeant(each, stringAt(target, 'name'), target);
      if (target.matchControllerRef === true || siblings.some(isSibling)) continue;
      report.add(old, {
        rule: 'behaves-differently',
        message: `The ${field} of "${name}" reaches outside the XR. From now on it finds only a namespaced resource in ${namespace}.`,
        fix: `If what it means is handed over to another namespace, add that namespace to ${field} in the new Composition. If it is not handed over, write the value itself.`,
      });
    }
  }
}

const USAGES = ['Usage.apiextensions.crossplane.io', 'ClusterUsage.protection.crossplane.io'];

/** A Usage goes on naming the old objects: it holds up their removal, and protects no successor. */
export function cautionAboutUsages(leaving: readonly KubeObject[], { tree, report }: Context): void {
  for (const usage of USAGES.flatMap((kind) => tree.all(kind))) {
    for (const side of ['of', 'by']) {
      const party = recordAt(usage.object, 'spec', side);
      const [name, selector] = [stringAt(party, 'resourceRef', 'name'), recordAt(party, 'resourceSelector')];
      const named =
        isKubeObject(party) &&
        leaving.find((each) => groupKindOf(each) === groupKindOf(party) && isMeant(each, name, selector));
      if (!named) continue;
      report.add(usage, {
        rule: 'not-converted',
        field: ['spec', side],
        message: `${describeRef(refOf(named))} is handed over, and this does not cover its successor.`,
        fix: 'Add a Usage at protection.crossplane.io/v1beta1 for the new objects before take-control, and remove this one before remove-old.',
      });
    }
  }
}
