import { groupKindOf, groupOf, type KubeObject, stringAt, valueAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { stop } from './adoption';
import type { Context } from './context';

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
