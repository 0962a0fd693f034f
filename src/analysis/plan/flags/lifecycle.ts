import { managedFacts } from '../../../base/crossplane/managed';
import { allows } from '../../../base/crossplane/policies';
import { type KubeObject, valueAt } from '../../../base/manifest/object';
import { isProviderConfig } from '../../check/resources';
import { configRefOf } from '../../check/rules/identity/configs';
import { groupBy } from '../../gitops/collections';
import type { Clouds } from '../cloud';
import { canonical } from '../fields';
import type { Subject } from '../subject';
import type { Flag } from '../types';

const writes = (resource: KubeObject): boolean => allows(resource, 'Create') || allows(resource, 'Update');

/** For two objects that stand for one cloud resource. */
export function* lifecycleFlags(before: KubeObject, after: KubeObject): Iterable<Flag> {
  if (allows(after, 'Delete') && !allows(before, 'Delete')) {
    yield { code: 'permits-deletion', message: 'From now on, deleting the object deletes the cloud resource.' };
  }
  if (writes(after) && !writes(before)) {
    const message = 'It was only observed. From now on, Crossplane overwrites the cloud resource with these settings.';
    yield { code: 'takes-control', message };
  }
  const { wipedOnlyWith: field = '' } = managedFacts(after);
  const wipes = (resource: KubeObject): boolean => valueAt(resource, 'spec', 'forProvider', field) === true;
  if (wipes(after) && !wipes(before)) {
    yield {
      code: 'wipes-data',
      message: `With ${field}, the cloud no longer refuses to delete it while it holds data.`,
    };
  }
}

/** A config can lead to another account while no resource that uses it changes. */
function flagConfigs(subjects: readonly Subject[], resources: readonly Subject[], clouds: Clouds): void {
  const usersOf = groupBy(resources, ({ before }) => before && clouds.before.configOf(before));
  const hasOpaqueClaims = subjects.some(({ before, composed }) => before && composed?.length === 0);
  for (const config of subjects) {
    const { before, after } = config;
    if (!before || !after || !isProviderConfig(before) || canonical(before.spec) === canonical(after.spec)) continue;
    config.flags.push({
      code: 'provider-config-changed',
      message: 'Every resource that names it signs in with the new settings.',
    });
    const isUntold = (user: Subject): boolean =>
      !!user.before && !!user.after && !(clouds.before.accountOf(user.before) && clouds.after.accountOf(user.after));
    if (!hasOpaqueClaims && !usersOf.get(before)?.some(isUntold)) continue;
    config.doubt = {
      reason:
        'It may now lead to another account, where Crossplane would make its resources again and abandon the old ones.',
    };
  }
}

export function flagLifecycles(subjects: readonly Subject[], clouds: Clouds): void {
  const resources = subjects.filter(({ before }) => before && clouds.before.isManaged(before));
  for (const { before, after, flags } of resources) {
    if (!before || !after || before === after) continue;
    flags.push(...lifecycleFlags(before, after));
    const [from, to] = [before, after].map(configRefOf).map(({ kind, name }) => `${kind} ${name}`);
    if (from !== to) flags.push({ code: 'provider-config-changed', message: `It moves from ${from} to ${to}.` });
  }
  flagConfigs(subjects, resources, clouds);
}
