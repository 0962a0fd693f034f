import { parsePackage, rootGroupsOf } from '../../../../base/crossplane/packages';
import { coversType, type ManagedType, STATUS_HINT, STATUS_HINTS } from '../../../../base/manifest/component-operator';
import { groupKindOf, type KubeObject, listAt, stringAt } from '../../../../base/manifest/object';
import { kindsDefinedBy } from '../../../schema/definition';
import type { ClusterRule } from '../../rule';
import { XRD } from '../../view';
import { describe } from '../order/need';
import { PROVIDER } from '../order/suppliers';
import { componentsOf } from './units';

/** Undefined for a provider whose groups we do not know. A member of a family has one subgroup of each. */
function registeredBy(object: KubeObject): ManagedType[] | undefined {
  if (groupKindOf(object) === XRD) return kindsDefinedBy(object).map(({ group, kind }) => ({ group, kind }));
  if (groupKindOf(object) !== PROVIDER) return [];
  const { name, tag = '' } = parsePackage(stringAt(object, 'spec', 'package') ?? '');
  const roots = rootGroupsOf(name).filter((group) => !(/^v?[01]\b/.test(tag) && group.includes('.m.')));
  const service = /^provider-(?:aws|azure|gcp)-(.+)$/.exec(name)?.[1];
  const groups = roots.flatMap((root) =>
    service ? `${service}.${root}` : name === 'provider-dummy' ? [root, `iam.${root}`] : root,
  );
  return roots.length > 0 ? groups.map((group) => ({ group, kind: '*' })) : undefined;
}

export const undeclaredTypes: ClusterRule = {
  id: 'components/undeclared-types',
  severity: 'warning',
  why: 'A provider or an XRD registers its CRDs at run time, unseen by component-operator. It would delete their controller while instances exist, and those hang on their finalizers.',
  fix: 'List the groups in spec.additionalManagedTypes. "*.aws.m.upbound.io" matches neither "aws.m.upbound.io" nor the legacy groups.',
  *check(cluster) {
    for (const unit of componentsOf(cluster)) {
      const declared = listAt(unit.manifest.object, 'spec', 'additionalManagedTypes').map((entry) => ({
        group: stringAt(entry, 'group') ?? '',
        kind: stringAt(entry, 'kind') ?? '',
      }));
      for (const { manifest } of unit.members) {
        const missing = registeredBy(manifest.object)?.filter(
          (type) => !declared.some((entry) => coversType(entry, type)),
        );
        if (missing ? missing.length === 0 : declared.length > 0) continue;
        const names = missing?.map(({ group, kind }) => (kind === '*' ? group : `${kind}.${group}`)).join(', ');
        yield {
          object: unit.manifest,
          field: ['spec', 'additionalManagedTypes'],
          message: `It installs ${describe(manifest)}, and does not declare ${names ?? 'its types'}.`,
        };
      }
    }
  },
};

export const noStatusHint: ClusterRule = {
  id: 'components/no-status-hint',
  severity: 'warning',
  why: 'component-operator takes an object with no Ready condition for ready at once, so what depends on its Component starts too early.',
  fix: `Give it the annotation ${STATUS_HINT}.`,
  *check(cluster) {
    for (const { manifest } of componentsOf(cluster).flatMap(({ members }) => members)) {
      const hint = STATUS_HINTS[groupKindOf(manifest.object)];
      if (!hint || stringAt(manifest.object, 'metadata', 'annotations', STATUS_HINT)) continue;
      yield {
        object: manifest,
        field: ['metadata', 'annotations'],
        message: 'Its Component does not wait for it.',
        fix: `Give it the annotation ${STATUS_HINT}: ${hint}`,
      };
    }
  },
};
