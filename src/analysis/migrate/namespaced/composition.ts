import { EXTERNAL_NAME, MANAGEMENT_POLICIES } from '../../../base/crossplane/managed';
import {
  type FieldPath,
  formatFieldPath,
  isKubeObject,
  type JsonRecord,
  listAt,
  recordAt,
  stringAt,
} from '../../../base/manifest/object';
import { canonical } from '../../plan/fields';
import type { SchemaRegistry } from '../../schema/registry';
import { cloneDraft, mapAt, originOf } from '../files/draft';
import type { Draft } from '../files/revision';
import { nameOf, recordsAt } from '../kinds';
import type { Problem } from '../report';
import { pathOf, sourcesOf, targetOf, typeOfPatch } from '../v2/patches';
import { RESOURCES_INPUT } from '../v2/pipeline';
import { becomeTwin, fieldPathText, missingTwin, movePath, type Twin, twinOf } from './shapes';
import { removeTable } from './table';

export const namespacedName = (name: string): string => `${name}-namespaced`;

/** Steps that compose nothing. */
const BYSTANDER = /function-(?:auto-ready|environment-configs)$|^(?:autoready|environmentconfigs)\.fn\./;

/** What a legacy XR knew of its claim, a namespaced XR knows of itself. */
const XR_FIELDS: Readonly<Record<string, string>> = {
  'spec.claimRef.name': 'metadata.name',
  'spec.claimRef.namespace': 'metadata.namespace',
  'spec.claimRef.kind': 'kind',
  'metadata.labels[crossplane.io/claim-name]': 'metadata.name',
  'metadata.labels[crossplane.io/claim-namespace]': 'metadata.namespace',
  'spec.writeConnectionSecretToRef.name': 'metadata.uid',
  'spec.writeConnectionSecretToRef.namespace': 'metadata.namespace',
};

export function resourceInputsOf(composition: unknown): JsonRecord[] {
  return recordsAt(composition, 'spec', 'pipeline')
    .map((step) => recordAt(step, 'input'))
    .filter(({ apiVersion }) => apiVersion === RESOURCES_INPUT.apiVersion);
}

/** The input of the one step that composes. */
export function composingInputOf(composition: unknown): JsonRecord {
  return resourceInputsOf(composition).find((input) => listAt(input, 'resources').length > 0) ?? {};
}

export interface NewApi {
  readonly apiVersion: string;
  readonly kind: string;
  /** The keys that the old XRD let through to a claim's Secret. All, if empty. */
  readonly secretKeys: readonly unknown[];
}

/** Turns a draft of a legacy XR's Composition into one for the namespaced XR. */
export class NamespacedComposition {
  public readonly problems: Problem[] = [];

  constructor(
    public readonly draft: Draft,
    private readonly api: NewApi,
    private readonly schemas: SchemaRegistry,
  ) {
    const spec = mapAt(draft, 'spec');
    mapAt(draft, 'metadata').name = namespacedName(nameOf(draft));
    Object.assign(mapAt(spec, 'compositeTypeRef'), { apiVersion: api.apiVersion, kind: api.kind });
    delete spec.writeConnectionSecretsToNamespace;
    if (this.hasOneComposingStep()) this.convertInput(composingInputOf(draft));
  }

  private hasOneComposingStep(): boolean {
    const input = composingInputOf(this.draft);
    const steps = recordsAt(this.draft, 'spec', 'pipeline');
    const other = steps.find((step) => {
      const names = [stringAt(step, 'functionRef', 'name'), stringAt(step, 'input', 'apiVersion')];
      return step.input !== input && !names.some((name) => BYSTANDER.test(name ?? ''));
    });
    if (!other && input.resources) return true;
    const message = 'Only a pipeline that composes in one step of function-patch-and-transform can be rewritten.';
    this.refuse(other ?? this.draft.spec, message, 'Move this API by hand. It goes on working on v2 as it is.');
    return false;
  }

  private convertInput(input: JsonRecord): void {
    removeTable(input);
    const labels = recordsAt(this.draft, 'spec', 'pipeline')
      .flatMap((step) => recordsAt(step, 'input', 'spec', 'environmentConfigs'))
      .flatMap((source) => recordsAt(source, 'selector', 'matchLabels'));
    for (const label of labels) readOwnFields(label, 'valueFromFieldPath');
    for (const patch of recordsAt(input, 'environment', 'patches')) readOwnXr(patch);

    const sets = new Map(
      recordsAt(input, 'patchSets').map((set) => [set.name, { set, old: recordsAt(set, 'patches') }] as const),
    );
    const isConverted = new Set<JsonRecord>();
    for (const resource of recordsAt(input, 'resources')) {
      const twin = this.twinFor(resource);
      if (!twin) continue;
      const applied = recordsAt(resource, 'patches').flatMap((patch) =>
        patch.type === 'PatchSet' ? (sets.get(patch.patchSetName)?.old ?? []) : [patch],
      );
      this.requireOnePolicy(resource, applied);
      const convert = (patch: JsonRecord): JsonRecord[] => this.convertPatch(patch, twin);
      // One patch set can come out differently for two kinds. The first use keeps the set, and the other gets a copy.
      this.replacePatches(resource, (patch) => {
        const { set, old } = (patch.type === 'PatchSet' && sets.get(patch.patchSetName)) || {};
        if (!set || !old) return convert(patch);
        const patches = old.map(cloneDraft).flatMap(convert);
        if (!isConverted.has(set)) set.patches = patches;
        isConverted.add(set);
        return canonical(set.patches) === canonical(patches) ? [patch] : patches;
      });
      this.convertResource(resource, twin);
    }
  }

  /** The two fields become one, and a patch of either would overwrite what the other said. */
  private requireOnePolicy(resource: JsonRecord, patches: readonly JsonRecord[]): void {
    const patchOf = (field: string): JsonRecord | undefined =>
      patches.find((patch) => {
        const [top, key] = targetOf(patch);
        return !/^(?:Combine)?To/.test(typeOfPatch(patch)) && top === 'spec' && key === field;
      });
    const [deletion, management] = [patchOf('deletionPolicy'), patchOf('managementPolicies')];
    const spec = recordAt(resource, 'base', 'spec');
    const mayOrphan = deletion ?? spec.deletionPolicy === 'Orphan';
    const mayBeLimited = management ?? listAt(spec, 'managementPolicies').some((policy) => policy !== '*');
    if (!mayOrphan || !mayBeLimited || !(deletion ?? management)) return;
    this.refuse(
      deletion ?? management,
      `"${String(resource.name)}" has both deletionPolicy and managementPolicies, and a patch sets one of them. A namespaced resource has only the second, so a new XR could delete what the old one kept.`,
      'Say it all in managementPolicies, where a list without Delete orphans. Then remove deletionPolicy, and run migrate again.',
    );
  }

  private replacePatches(resource: JsonRecord, replace: (patch: JsonRecord) => JsonRecord[]): void {
    const { patches } = resource;
    if (Array.isArray(patches)) patches.splice(0, patches.length, ...recordsAt(resource, 'patches').flatMap(replace));
  }

  private twinFor(resource: JsonRecord): Twin | undefined {
    const base = isKubeObject(resource.base) ? resource.base : { apiVersion: '', kind: 'resource without a base' };
    const twin = twinOf(base, this.schemas);
    if (twin && this.schemas.summary({ ...base, apiVersion: twin.apiVersion })?.managed) return twin;
    const { message, fix } = missingTwin(twin ? { ...base, apiVersion: '' } : base);
    this.refuse(resource, message, fix);
    return undefined;
  }

  private convertResource(resource: JsonRecord, twin: Twin): void {
    becomeTwin(mapAt(resource, 'base'), twin);
    for (const check of recordsAt(resource, 'readinessChecks')) this.move(check, 'fieldPath', twin);
    for (const detail of recordsAt(resource, 'connectionDetails')) this.move(detail, 'fromFieldPath', twin);
    const { secretKeys } = this.api;
    if (secretKeys.length > 0 && resource.connectionDetails) {
      resource.connectionDetails = recordsAt(resource, 'connectionDetails').filter(({ name }) =>
        secretKeys.includes(name),
      );
    }
  }

  private convertPatch(patch: JsonRecord, twin: Twin): JsonRecord[] {
    const type = typeOfPatch(patch);
    if (type === 'PatchSet') return [patch];
    const target = targetOf(patch);
    if (/^(?:Combine)?To/.test(type)) {
      const from = patch.fromFieldPath;
      for (const source of sourcesOf(patch)) this.move(source, 'fromFieldPath', twin);
      if (patch.fromFieldPath !== from) patch.toFieldPath ??= from;
      return [patch];
    }
    const { path, value } = movePath(target, twin);
    if (value === 'gone') return [];
    this.noteSharedName(patch, target);
    readOwnXr(patch);
    if (path.length !== target.length) patch.toFieldPath = fieldPathText(path);
    if (fieldPathText(path) === 'spec.deletionPolicy') {
      const map = { Delete: [...MANAGEMENT_POLICIES.manage], Orphan: [...MANAGEMENT_POLICIES.retain] };
      Object.assign(patch, {
        toFieldPath: 'spec.managementPolicies',
        transforms: [...listAt(patch, 'transforms'), { type: 'map', map }],
      });
    } else if (
      value === 'unwrapped' &&
      typeof patch.fromFieldPath === 'string' &&
      listAt(patch, 'transforms').length === 0
    ) {
      Object.assign(patch, { toFieldPath: fieldPathText(path), fromFieldPath: `${patch.fromFieldPath}[0]` });
    } else if (value !== 'same' || fieldPathText(path) === 'spec.providerConfigRef') this.refuseShape(patch, target);
    return [patch];
  }

  private noteSharedName(patch: JsonRecord, target: FieldPath): void {
    const namesIt =
      target.at(-1) === EXTERNAL_NAME || ['metadata.name', 'spec.forProvider.name'].includes(fieldPathText(target));
    if (!namesIt || !sourcesOf(patch).some(({ fromFieldPath }) => fromFieldPath === 'metadata.name')) return;
    this.problems.push({
      rule: 'behaves-differently',
      field: originOf(patch),
      message:
        "A legacy XR's name was unique in the cluster. A namespaced one's is not, so two new XRs of one name could manage one cloud resource.",
      fix: 'In the new Composition, combine it with metadata.namespace. What is handed over keeps its external name.',
    });
  }

  private move(holder: JsonRecord, key: string, twin: Twin): void {
    const old = pathOf(holder[key]);
    if (old.length === 0) return;
    const { path, value } = movePath(old, twin);
    if (value !== 'same') this.refuseShape(holder, old);
    else if (path.length !== old.length) holder[key] = fieldPathText(path);
  }

  private refuseShape(at: JsonRecord, path: FieldPath): void {
    const message = `${formatFieldPath(path)} has another shape in the namespaced kind, and is used as a whole.`;
    this.refuse(at, message, 'Use each of its fields on its own, and run migrate again.');
  }

  private refuse(at: unknown, message: string, fix: string): void {
    this.problems.push({ rule: 'not-handed-over', field: originOf(at), message, fix });
  }
}

function readOwnFields(holder: JsonRecord, key: string): void {
  const own = stringAt(XR_FIELDS, fieldPathText(pathOf(holder[key])));
  if (own) holder[key] = own;
}

function readOwnXr(patch: JsonRecord): void {
  if (!typeOfPatch(patch).includes('FromComposite')) return;
  const from = patch.fromFieldPath;
  for (const source of sourcesOf(patch)) readOwnFields(source, 'fromFieldPath');
  if (patch.fromFieldPath !== from) patch.toFieldPath ??= from;
}

/** A Secret has one owner, so the new objects write theirs only once the old ones go. Says if it had any. */
export function withholdSecrets(composition: Draft): boolean {
  const input = composingInputOf(composition);
  const before = canonical(input);
  for (const holder of [...recordsAt(input, 'resources'), ...recordsAt(input, 'patchSets')]) {
    delete holder.connectionDetails;
    delete recordAt(holder, 'base', 'spec').writeConnectionSecretToRef;
    if (holder.patches)
      holder.patches = recordsAt(holder, 'patches').filter(
        (patch) => targetOf(patch)[1] !== 'writeConnectionSecretToRef',
      );
  }
  return canonical(input) !== before;
}
