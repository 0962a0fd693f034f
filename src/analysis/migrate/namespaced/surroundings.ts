import { major, valid } from 'semver';
import { familyOf, parsePackage } from '../../../base/crossplane/packages';
import { releaseOf } from '../../../base/crossplane/releases';
import { type JsonRecord, type KubeObject, listAt, stringAt } from '../../../base/manifest/object';
import { canonical } from '../../plan/fields';
import { mapAt } from '../files/draft';
import { Revision } from '../files/revision';
import type { Tree } from '../files/tree';
import { FUNCTION, PROVIDER, recordsAt } from '../kinds';
import { raiseVersion } from '../v2/functions';
import { PATCH_AND_TRANSFORM } from '../v2/pipeline';
import { heirOf } from './api';
import type { Context } from './context';
import type { HandOver } from './phases';
import { twinGroupOf, twinOf } from './shapes';

/** Moves the packages to releases that have the namespaced kinds, and activates those kinds. */
export function upgradeProviders(tree: Tree): Revision {
  const revision = new Revision(tree);
  for (const manifest of [...tree.all(PROVIDER), ...tree.all(FUNCTION)]) {
    const { name, tag } = parsePackage(stringAt(manifest.object, 'spec', 'package') ?? '');
    const isOld = name === PATCH_AND_TRANSFORM || (familyOf(name) && valid(tag) && major(tag ?? '') < 2);
    const release = releaseOf(familyOf(name) ?? name);
    if (isOld && release) raiseVersion(revision, manifest, release.version);
  }
  for (const manifest of tree.all('ManagedResourceActivationPolicy.apiextensions.crossplane.io')) {
    const active = listAt(manifest.object, 'spec', 'activate');
    const twins = active.flatMap((each) => twinGroupOf(String(each)) ?? []).filter((twin) => !active.includes(twin));
    if (twins.length > 0)
      mapAt(revision.edit(manifest, 'activates the namespaced kinds'), 'spec').activate = [...active, ...twins];
  }
  return revision;
}

/** A namespaced resource cannot use a ProviderConfig of the old group. */
export function handOverConfigs({ tree, schemas, find }: Context): HandOver[] {
  const kind = 'ClusterProviderConfig';
  return tree.manifests.flatMap((manifest): HandOver[] => {
    const twin = manifest.object.kind === 'ProviderConfig' && twinOf(manifest.object, schemas, kind);
    const next = twin && Object.assign(heirOf(manifest), { apiVersion: twin.apiVersion, kind });
    if (!next || find(next)) return [];
    return [
      (stage) =>
        void (stage.reached('adopt') && stage.revision.addAfter(manifest, next, stage.says({ adopt: 'is new' }))),
    ];
  });
}

/** What a rule that covers the claims of an XRD allows on its new XRs. */
function ruleFor(rule: JsonRecord, xrd: KubeObject, { groupFor }: Context): JsonRecord[] {
  const [group = '', plural] = [stringAt(xrd, 'spec', 'group'), stringAt(xrd, 'spec', 'claimNames', 'plural')];
  if (!plural || !listAt(rule, 'apiGroups').includes(group)) return [];
  const resources = listAt(rule, 'resources').flatMap((each) =>
    each === '*' ? [plural] : String(each).split('/')[0] === plural ? [each] : [],
  );
  return resources.length > 0 ? [structuredClone({ ...rule, apiGroups: [groupFor(group)], resources })] : [];
}

/** Who may use a claim may use its successor, and no more. */
export function handOverRoles(xrds: readonly KubeObject[], context: Context): HandOver[] {
  const roles = ['Role', 'ClusterRole'].flatMap((kind) => context.tree.all(`${kind}.rbac.authorization.k8s.io`));
  return roles.flatMap((role): HandOver[] => {
    const rules = recordsAt(role.object, 'rules');
    const present = new Set(rules.map(canonical));
    const added = rules
      .flatMap((rule) => xrds.flatMap((xrd) => ruleFor(rule, xrd, context)))
      .filter((rule) => !present.has(canonical(rule)));
    if (added.length === 0) return [];
    return [
      (stage) => {
        if (!stage.reached('adopt')) return;
        (stage.revision.edit(role, stage.says({ adopt: 'covers the new XRs' })).rules as unknown[]).push(...added);
      },
    ];
  });
}
