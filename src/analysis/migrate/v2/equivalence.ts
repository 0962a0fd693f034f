import {
  formatFieldPath,
  groupKindOf,
  isKubeObject,
  isRecord,
  type JsonRecord,
  type KubeObject,
  recordAt,
} from '../../../base/manifest/object';
import { append } from '../../gitops/collections';
import { canonical, differencesOf } from '../../plan/fields';
import { admit, configure } from '../../render/composite';
import { InvalidClaimError } from '../../render/errors';
import { ENVIRONMENT_KEY, FatalResult, type RunFunction } from '../../render/function';
import { patchAndTransform } from '../../render/functions/patch-and-transform';
import { sampleClaims } from '../../samples';
import type { SchemaRegistry } from '../../schema/registry';
import { nativeComposer } from './native';

/** More XRs of one kind seldom show anything new, and each is tried on each Composition of the kind. */
const MOST_REAL_XRS = 25;

const typeKey = ({ apiVersion, kind }: KubeObject): string => `${apiVersion} ${kind}`;

function composed(run: RunFunction, xr: KubeObject, data: JsonRecord): Map<string, JsonRecord> {
  const { desired } = run({
    observed: { composite: { resource: xr, connectionDetails: {} }, resources: new Map() },
    desired: { resources: new Map() },
    context: { [ENVIRONMENT_KEY]: data },
    required: new Map(),
    credentials: new Map(),
  });
  return new Map(Array.from(desired?.resources ?? [], ([name, { resource }]) => [name, resource]));
}

function differenceOf(before: JsonRecord, after: JsonRecord | undefined): string | undefined {
  if (!after) return 'is no longer composed';
  const [a, b] = [before, after].map((each) => canonical({ ...each, metadata: recordAt(each, 'metadata') }));
  if (a === b) return undefined;
  return `gets another ${formatFieldPath(differencesOf(before as KubeObject, after as KubeObject)[0]?.path ?? ['metadata'])}`;
}

/** Runs a Composition as v1 did and as the function will, on the same XRs. */
export class Equivalence {
  public trials = 0;
  private readonly real = new Map<string, KubeObject[]>();
  private readonly data: JsonRecord = {};

  constructor(
    objects: readonly KubeObject[],
    private readonly schemas: SchemaRegistry,
  ) {
    for (const object of objects) {
      if (groupKindOf(object) === 'EnvironmentConfig.apiextensions.crossplane.io' && isRecord(object.data)) {
        Object.assign(this.data, object.data);
      }
      const isComposite = ['xrd', 'claim'].includes(schemas.find(object)?.origin ?? '');
      for (const xr of isComposite ? this.admitted(object) : []) append(this.real, typeKey(xr), xr);
    }
  }

  /** Why `input`, for function-patch-and-transform, cannot stand for the Composition. Undefined if it can. */
  public flawOf(composition: KubeObject, input: JsonRecord): string | undefined {
    try {
      const run = patchAndTransform.prepare(input);
      const native = nativeComposer(composition);
      const data = { ...recordAt(composition, 'spec', 'environment', 'defaultData'), ...this.data };
      for (const xr of this.xrsFor(composition)) {
        const before = native(xr, data);
        if (!before) continue;
        this.trials++;
        const after = composed(run, xr, data);
        for (const [name, resource] of before) {
          const difference = differenceOf(resource, after.get(name));
          if (difference) return `For the ${xr.kind} ${xr.metadata?.name}, resource "${name}" ${difference}.`;
        }
      }
      return undefined;
    } catch (error) {
      if (error instanceof FatalResult) return `The function would fail: ${error.message}.`;
      throw error;
    }
  }

  private xrsFor(composition: KubeObject): KubeObject[] {
    const type = recordAt(composition, 'spec', 'compositeTypeRef');
    if (!isKubeObject(type)) return [];
    const definition = this.schemas.find(type);
    const samples = definition ? sampleClaims(definition).flatMap((sample) => this.admitted(sample)) : [];
    const xrs = [...(this.real.get(typeKey(type)) ?? []).slice(0, MOST_REAL_XRS), ...samples];
    if (xrs.length === 0) xrs.push({ ...type, metadata: { name: 'sample' }, spec: {} });
    return xrs.map((xr) => configure({ xr, xrd: undefined, legacy: true }, composition, undefined));
  }

  private admitted(object: KubeObject): KubeObject[] {
    try {
      return [admit(object, this.schemas, []).xr];
    } catch (error) {
      if (error instanceof InvalidClaimError) return [];
      throw error;
    }
  }
}
