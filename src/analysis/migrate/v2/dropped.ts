import { type FieldPath, groupOf, isRecord, stringAt, valueAt } from '../../../base/manifest/object';
import type { Tree } from '../files/tree';
import type { Report } from '../report';

const STORES = {
  message: 'v2 has no external secret stores, and nothing replaces them. This is left as it is.',
  fix: 'Write a plain Secret with writeConnectionSecretToRef, push it to the store with External Secrets Operator, and then remove this.',
};

function* storeFields(value: unknown, path: FieldPath): Iterable<FieldPath> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    const field = [...path, Array.isArray(value) ? Number(key) : key];
    const isStoreRef = key === 'publishConnectionDetailsWithStoreConfigRef' && stringAt(member, 'name') !== 'default';
    const isPatch = key === 'toFieldPath' && stringAt(member)?.startsWith('spec.publishConnectionDetailsTo');
    if (isPatch || (isRecord(member) && (key === 'publishConnectionDetailsTo' || isStoreRef))) yield field;
    else if (key !== 'openAPIV3Schema' && typeof member === 'object') yield* storeFields(member, field);
  }
}

/** What v2 has dropped, as it looks in a file that is not plain YAML. */
const OLD_IN_TEXT =
  /^[^#\n]*?(kind: *["']?ControllerConfig|controllerConfigRef|publishConnectionDetailsTo|mode: *["']?Resources|\/spec\/(?:resources|patchSets)\/)/m;
const OLD_COMPOSITION = /^kind: *["']?Composition\b(?:(?!^---)[^])*?^ {2}(resources):/m;

/** Reports what nothing in v2 replaces, and what is in files that cannot be converted. */
export function reportDropped(tree: Tree, report: Report): void {
  for (const manifest of tree.manifests) {
    const { object } = manifest;
    const isStore = object.kind === 'StoreConfig' && /\.(?:crossplane|upbound)\.io$/.test(groupOf(object));
    for (const field of isStore ? [['kind']] : storeFields(object.spec, ['spec'])) {
      report.add(manifest, { rule: 'removed-feature', field, ...STORES });
    }
    if (valueAt(object, 'spec', 'environmentConfigRefs') != null) {
      const message = 'An XR can no longer name its EnvironmentConfigs.';
      const fix = 'Select them in the step of function-environment-configs, by a field of the XR.';
      report.add(manifest, { rule: 'removed-feature', field: ['spec', 'environmentConfigRefs'], message, fix });
    }
  }
  for (const { file, reason } of tree.read.skipped) {
    const text = tree.files.get(file)?.text ?? '';
    const isCandidate =
      ['template', 'patch', 'kustomization'].includes(reason) &&
      /crossplane\.io|Composition|\/patches\/|\/base\//.test(text);
    const match = isCandidate && (OLD_IN_TEXT.exec(text) ?? OLD_COMPOSITION.exec(text));
    if (!match) continue;
    report.addAt(file, text.slice(0, match.index + match[0].length).split('\n').length, {
      rule: 'not-converted',
      message: `This ${reason} has "${match[1]}", which v2 has dropped, and only plain manifests are converted.`,
      fix: 'Run migrate on what "helm template" or "kustomize build" prints, and carry the change over.',
    });
  }
}

/** An XR that stays on its revision never gets the pipeline. */
export function reportPinned(tree: Tree, report: Report): void {
  for (const manifest of tree.manifests) {
    const key = ['compositionUpdatePolicy', 'defaultCompositionUpdatePolicy'].find(
      (each) => stringAt(manifest.object, 'spec', each) === 'Manual',
    );
    if (!key) continue;
    report.add(manifest, {
      rule: 'not-proved',
      field: ['spec', key],
      message: 'With Manual, an XR stays on its old revision of the Composition, which v2 cannot run.',
      fix: 'Set Automatic for the migration, or move each XR to the new revision after each step.',
    });
  }
}
