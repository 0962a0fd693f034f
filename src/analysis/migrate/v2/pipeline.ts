import type { Schema } from '../../../base/manifest/kind-schema';
import {
  type FieldPath,
  formatFieldPath,
  isKubeObject,
  isRecord,
  type JsonRecord,
  listAt,
  recordAt,
  stringAt,
} from '../../../base/manifest/object';
import type { SchemaRegistry } from '../../schema/registry';
import { compact, originOf, replaceKey, setFirst, take } from '../files/draft';
import type { Draft } from '../files/revision';
import { recordsAt } from '../kinds';
import type { Problem } from '../report';
import { convertPatch, pathOf, schemaAt, sourcesOf, targetOf, typeOfPatch } from './patches';

export const PATCH_AND_TRANSFORM = 'function-patch-and-transform';
export const ENVIRONMENT_CONFIGS = 'function-environment-configs';
export const RESOURCES_INPUT = { apiVersion: 'pt.fn.crossplane.io/v1beta1', kind: 'Resources' };

const at = (value: unknown, ...rest: FieldPath): FieldPath => [...(originOf(value) ?? []), ...rest];

const patchesIn = (input: JsonRecord, list: string): JsonRecord[] =>
  recordsAt(input, list).flatMap((each) => recordsAt(each, 'patches'));

function overlaps(a: FieldPath, b: FieldPath): boolean {
  return a.length > 0 && b.length > 0 && a.slice(0, b.length).every((step, index) => step === b[index]);
}

/** Turns the `resources`, `patchSets` and `environment` of one Composition into pipeline steps. */
export class PipelineConversion {
  public readonly problems: Problem[] = [];
  /** The packages that the new steps call. */
  public readonly functions: string[] = [];
  private readonly spec: JsonRecord;

  /** `functionName` gives the name of the Function object for a package. */
  constructor(
    private readonly draft: Draft,
    private readonly schemas: SchemaRegistry,
    private readonly functionName: (name: string) => string,
  ) {
    this.spec = recordAt(draft, 'spec');
  }

  /** Gives the input of function-patch-and-transform. */
  public fromResources(): JsonRecord {
    const { spec } = this;
    this.dropIdle(spec, 'pipeline', 'Without mode: Pipeline, v1 did not run this pipeline.');
    const environment = recordAt(take(spec, 'environment'));
    const input: JsonRecord = {
      ...RESOURCES_INPUT,
      ...compact({
        environment: compact({ patches: environment.patches ?? undefined }),
        patchSets: take(spec, 'patchSets'),
      }),
      resources: spec.resources ?? [],
    };
    this.noteNativeEnvironment(environment, [...patchesIn(input, 'patchSets'), ...patchesIn(input, 'resources')]);
    this.convertInput(input);
    const pipeline = [...this.environmentStep(environment), this.step(PATCH_AND_TRANSFORM, input)];
    replaceKey(spec, 'resources', { mode: 'Pipeline', pipeline });
    return input;
  }

  /** For a Composition that has a pipeline already, and some of the old fields beside it. */
  public fromPipeline(): void {
    const { spec } = this;
    for (const key of ['resources', 'patchSets']) this.dropIdle(spec, key, `With mode: Pipeline, v1 ignored ${key}.`);
    const environment = recordAt(take(spec, 'environment'));
    this.noteNativeEnvironment(environment, []);
    const steps = this.environmentStep(environment);
    if (listAt(environment, 'patches').length > 0) {
      const input = { ...RESOURCES_INPUT, environment: { patches: environment.patches }, resources: [] };
      this.convertInput(input);
      steps.push(this.step(PATCH_AND_TRANSFORM, input, 'patch-environment'));
    }
    if (Array.isArray(spec.pipeline)) spec.pipeline.unshift(...steps);
  }

  /** For a pipeline whose Function moves to a release that is strict about its input. */
  public tidyInputs(): void {
    for (const { input } of recordsAt(this.spec, 'pipeline')) {
      if (stringAt(input, 'apiVersion') === RESOURCES_INPUT.apiVersion)
        this.dropUnknown(input, this.schemaOf(RESOURCES_INPUT));
    }
  }

  private step(name: string, input: JsonRecord, step = name.replace('function-', '')): JsonRecord {
    this.functions.push(name);
    return { step, functionRef: { name: this.functionName(name) }, input };
  }

  private noteNativeEnvironment(environment: JsonRecord, patches: readonly JsonRecord[]): void {
    const use = compact(environment) ? environment : patches.find((patch) => /Environment/.test(typeOfPatch(patch)));
    if (!use) return;
    this.problems.push({
      rule: 'behaves-differently',
      field: at(use),
      message:
        'v1.18 dropped the built-in environment, and what replaces it needs v1.18. Between that upgrade and the step ready-for-v2, each XR would be composed without its environment.',
      fix: 'On v1.17, commit any earlier step and pause the XRs with crossplane.io/paused. Resume them after ready-for-v2.',
    });
  }

  private environmentStep(environment: JsonRecord): JsonRecord[] {
    const { defaultData, environmentConfigs } = environment;
    const sources = recordsAt(environment, 'environmentConfigs');
    if (sources.length === 0 && !isRecord(defaultData)) return [];
    if (sources.some(({ type }) => type === 'Selector') && stringAt(environment, 'policy', 'resolve') !== 'Always') {
      this.problems.push({
        rule: 'behaves-differently',
        field: at(environmentConfigs),
        message: 'v1 chose the EnvironmentConfigs once for each XR. The function chooses again at each reconcile.',
        fix: 'See that the selector still matches what each XR lists in spec.environmentConfigRefs.',
      });
    }
    for (const source of sources) if (!source.type) setFirst(source, { type: 'Reference' });
    for (const label of sources.flatMap((source) => recordsAt(source, 'selector', 'matchLabels'))) {
      if (!label.type) setFirst(label, { type: 'FromCompositeFieldPath' });
    }
    // The function applies defaultData only after it has asked for some config.
    const optional = [{ type: 'Reference', ref: { name: `${stringAt(this.draft, 'metadata', 'name')}-overrides` } }];
    const resolution = sources.length > 0 ? stringAt(environment, 'policy', 'resolution') : 'Optional';
    const spec = compact({
      defaultData: defaultData ?? undefined,
      environmentConfigs: sources.length > 0 ? environmentConfigs : optional,
      policy: compact({ resolution }),
    });
    return [
      this.step(ENVIRONMENT_CONFIGS, {
        apiVersion: 'environmentconfigs.fn.crossplane.io/v1beta1',
        kind: 'Input',
        spec,
      }),
    ];
  }

  private convertInput(input: JsonRecord): void {
    const xr = this.schemaOf(this.spec.compositeTypeRef);
    const convert = (patch: JsonRecord, composed?: Schema): void => {
      const type = typeOfPatch(patch);
      const source = /FromComposite/.test(type) ? xr : /To(?:Composite|Environment)/.test(type) ? composed : undefined;
      this.dropIdle(
        recordAt(patch, 'policy'),
        'toFieldPath',
        'v1 had no policy.toFieldPath, and the function would obey it.',
      );
      convertPatch(patch, (path) => schemaAt(source, path)?.type === 'integer');
    };
    const shared = [...patchesIn(input, 'patchSets'), ...recordsAt(input, 'environment', 'patches')];
    this.noteDifferences([...shared, ...patchesIn(input, 'resources')]);
    for (const patch of shared) convert(patch);
    for (const resource of recordsAt(input, 'resources')) {
      for (const patch of recordsAt(resource, 'patches')) convert(patch, this.schemaOf(resource.base));
      this.convertResource(resource);
    }
    this.dropUnknown(input, this.schemaOf(RESOURCES_INPUT));
  }

  private convertResource(resource: JsonRecord): void {
    for (const key of ['name', 'namespace', 'generateName']) {
      const message = `v1 ignored metadata.${key} in a base. The function would give it to the resource of every new XR.`;
      this.dropIdle(recordAt(resource, 'base', 'metadata'), key, message);
    }
    // The function cannot patch into a `metadata:` with nothing below it.
    if (Object.keys(recordAt(resource, 'base', 'metadata')).length === 0) delete recordAt(resource, 'base').metadata;
    for (const detail of recordsAt(resource, 'connectionDetails')) {
      const byPath = detail.fromConnectionSecretKey == null && detail.fromFieldPath != null;
      const type =
        detail.type ?? (detail.value != null ? 'FromValue' : byPath ? 'FromFieldPath' : 'FromConnectionSecretKey');
      const name = detail.name ?? (type === 'FromConnectionSecretKey' ? detail.fromConnectionSecretKey : undefined);
      if (!detail.type || !detail.name) setFirst(detail, { name, type });
    }
    for (const { matchCondition } of recordsAt(resource, 'readinessChecks')) {
      if (!isRecord(matchCondition)) continue;
      matchCondition.type ??= 'Ready';
      matchCondition.status ??= 'True';
    }
  }

  private noteDifferences(patches: readonly JsonRecord[]): void {
    const merging = patches.find(
      (patch) => isRecord(recordAt(patch, 'policy').mergeOptions) && !/^Combine|^To/.test(typeOfPatch(patch)),
    );
    if (merging) {
      this.problems.push({
        rule: 'behaves-differently',
        field: at(merging, 'policy', 'mergeOptions'),
        message:
          'v1 also merged with the object in the cluster, so a value that a claim later changed or removed could linger. The function sets what the claim says now.',
        fix: 'Before you commit, compare the merged fields of the running resources with their claims.',
      });
    }
    const reads = patches.filter((patch) => /FromComposite/.test(typeOfPatch(patch))).flatMap(sourcesOf);
    for (const patch of patches.filter((each) => /ToComposite/.test(typeOfPatch(each)))) {
      const target = targetOf(patch);
      if (target.length === 0 || target[0] === 'status') continue;
      const isRead = reads.some(({ fromFieldPath }) => overlaps(pathOf(fromFieldPath), target));
      this.problems.push({
        rule: isRead ? 'not-converted' : 'behaves-differently',
        field: at(patch, 'toFieldPath'),
        message: `A function can write only the status of an XR, so ${formatFieldPath(target)} would no longer be set${isRead ? ', and another patch reads it' : ''}.`,
        fix: 'On v1, add a field to the status in the XRD, and write and read that one.',
      });
    }
  }

  /** v1's API server dropped a field that it did not know. The function refuses its whole input for one. */
  private dropUnknown(value: unknown, schema: Schema | undefined): void {
    if (Array.isArray(value)) for (const item of value) this.dropUnknown(item, schema?.items);
    if (!isRecord(value) || !schema?.properties || schema['x-kubernetes-preserve-unknown-fields']) return;
    for (const [key, member] of Object.entries(value)) {
      if (member === null && !['result', 'fallbackValue'].includes(key)) take(value, key);
      else if (Object.hasOwn(schema.properties, key)) this.dropUnknown(member, schema.properties[key]);
      else
        this.dropIdle(
          value,
          key,
          `There is no field ${key} here. It was ignored until now, and the function would fail on it.`,
        );
    }
  }

  private dropIdle(record: JsonRecord, key: string, why: string): void {
    if (take(record, key) === undefined) return;
    const fix = 'If it was meant to take effect, make that a change of its own after the migration.';
    this.problems.push({ rule: 'had-no-effect', field: at(record, key), message: `${why} It is left out.`, fix });
  }

  private schemaOf(type: unknown): Schema | undefined {
    return isKubeObject(type) ? this.schemas.find(type)?.schema : undefined;
  }
}
