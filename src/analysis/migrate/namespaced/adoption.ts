import { policiesOf } from '../../../base/crossplane/policies';
import { InputError } from '../../../base/errors';
import { FindingsError } from '../../../base/manifest/finding';
import { isRecord, type JsonRecord, type KubeObject, recordAt, stringAt, valueAt } from '../../../base/manifest/object';
import { canonical } from '../../plan/fields';
import {
  InvalidClaimError,
  PipelineError,
  type Renderer,
  type RenderResult,
  SelectionError,
  UnsupportedStepError,
} from '../../render';
import { RESOURCE_NAME } from '../../render/composed';
import type { SchemaRegistry } from '../../schema/registry';
import type { Problem } from '../report';
import type { Running } from './exported';
import { EXPORT_FIX, externalNameOf, statedName } from './external-names';
import { IS_LINK } from './links';
import { becomeTwin, twinOf } from './shapes';
import type { Override, Overrides } from './table';

/** The reason why one claim or resource stays as it is. */
export class Stop extends Error {
  constructor(public readonly problem: Problem) {
    super(problem.message);
  }
}

export function stop(message: string, fix: string, rule: Problem['rule'] = 'not-handed-over'): never {
  throw new Stop({ rule, message: `It is not handed over. ${message}`, fix });
}

export function requireOwnSecrets(namespaces: Iterable<string>, own: string, what: string): void {
  const other = [...namespaces].find((each) => each !== own);
  if (other)
    stop(
      `${what} reads a Secret in ${other}, and a namespaced resource can read only those in ${own}.`,
      `Copy the Secret to ${own}, name that namespace in the reference, and run migrate again.`,
    );
}

export function rendered(renderer: Renderer, options: Parameters<Renderer['render']>[0]): RenderResult {
  try {
    return renderer.render(options);
  } catch (error) {
    const known = [InvalidClaimError, PipelineError, SelectionError, UnsupportedStepError, InputError];
    if (!known.some((type) => error instanceof type)) throw error;
    const why = error instanceof FindingsError ? error.findings[0]?.message : (error as Error).message;
    return stop(
      `What it composes cannot be worked out: ${why}`,
      'Mend that, or add what is missing to the input, and run migrate again.',
    );
  }
}

/** The parts of `wanted` that `got` lacks or has otherwise. Null stands for what only `got` has. A link follows the new names. */
function lacking(wanted: JsonRecord, got: JsonRecord): JsonRecord | undefined {
  const entries = [...new Set([...Object.keys(wanted), ...Object.keys(got)])].flatMap((key) => {
    const [a, b] = [wanted[key], got[key]];
    if (IS_LINK.test(key) || canonical(a) === canonical(b)) return [];
    const part = isRecord(a) && isRecord(b) ? lacking(a, b) : (a ?? null);
    return part === undefined ? [] : [[key, part] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const hasNull = (value: unknown): boolean => value === null || (isRecord(value) && Object.values(value).some(hasNull));

/** What the legacy XR composes: once as it runs or, with no export, under two of the names that it might have. */
export function renderOld(renderer: Renderer, object: KubeObject, isClaim: boolean, running?: Running): RenderResult[] {
  const as = (name: string | undefined, uid: unknown): KubeObject =>
    isClaim
      ? {
          ...object,
          spec: { ...recordAt(object, 'spec'), resourceRef: { apiVersion: object.apiVersion, kind: 'XR', name } },
        }
      : { ...object, metadata: { ...object.metadata, uid } };
  if (!running)
    return ['aaaaa', 'bbbbb'].map((end) =>
      rendered(renderer, { xr: as(`${object.metadata?.name?.slice(0, 57)}-${end}`, `${end}-uid`) }),
    );
  const { xr, composed } = running;
  const composition = stringAt(xr, 'spec', 'compositionRef', 'name');
  return [
    rendered(renderer, { xr: as(xr.metadata?.name, xr.metadata?.uid), composition, observed: [xr, ...composed] }),
  ];
}

export interface Candidate {
  /** The composition resource names. */
  readonly names: readonly string[];
  readonly old: readonly RenderResult[];
  readonly next: RenderResult;
  readonly running?: Running;
}

function externalName(name: string, { old, running }: Candidate): string {
  const live = running?.composed.find((each) => each.metadata?.annotations?.[RESOURCE_NAME] === name);
  const [first, ...others] = running
    ? [statedName(live)]
    : old.map(({ resources }) => resources[name] && externalNameOf(resources[name], Object.values(resources), true));
  if (first && others.every((other) => other === first)) return first;
  const fix = running ? 'Wait until the resource exists and is Ready, and export it again.' : EXPORT_FIX;
  return stop(
    `The external name of its resource "${name}" is unknown, and going on would make a duplicate.`,
    fix,
    'unknown-external-name',
  );
}

/** What the new XR's resources must be given to be the very ones that the old XR had. Throws `Stop`. */
export function overridesFor(candidate: Candidate, schemas: SchemaRegistry): Overrides {
  const { names, old, next } = candidate;
  const overrideOf = (name: string): Override => {
    const external = externalName(name, candidate);
    const [wanted, variant] = old.map(({ resources }) => structuredClone(resources[name]));
    const [got, twin] = [next.resources[name], wanted && twinOf(wanted, schemas)];
    if (!wanted || !got || !twin)
      stop(`Its resource "${name}" waits for a value that only the cluster has.`, EXPORT_FIX);
    const unstable =
      variant && lacking(recordAt(wanted, 'spec', 'forProvider'), recordAt(variant, 'spec', 'forProvider'));
    if (unstable)
      stop(
        `The ${Object.keys(unstable).join(', ')} of "${name}" comes from the XR's generated name or uid.`,
        EXPORT_FIX,
      );
    requireOwnSecrets(becomeTwin(wanted, twin), next.xr.metadata?.namespace ?? '', `Its resource "${name}"`);

    const [forProvider, initProvider] = ['forProvider', 'initProvider'].map((key) =>
      lacking(recordAt(wanted, 'spec', key), recordAt(got, 'spec', key)),
    );
    const [from, to] = [wanted, got].map((each) => valueAt(each, 'spec', 'providerConfigRef', 'name'));
    if (from !== to || hasNull(forProvider) || hasNull(initProvider)) {
      const what = from === to ? 'a field that it does not have now' : 'another provider config';
      stop(
        `As a namespaced XR, it would give "${name}" ${what}.`,
        "Find the patch that reads the XR's name or claim, and make it read a field of the spec.",
      );
    }
    const policies = policiesOf(wanted);
    const managementPolicies = canonical(policies) === canonical(policiesOf(got)) ? undefined : policies;
    return { externalName: external, managementPolicies, forProvider, initProvider };
  };
  return Object.fromEntries(names.map((name) => [name, overrideOf(name)]));
}
