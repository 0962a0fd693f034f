import { CROSSPLANE_NAMESPACE } from '../../base/crossplane/releases';
import type { KubeObject } from '../../base/manifest/object';
import { isDnsLabel } from '../../base/names';
import { Admission, BINDING, POLICY } from '../admission/admission';
import type { AdmissionRequest, AdmissionResult, AdmissionUser } from '../admission/types';
import { groupBy } from '../gitops/collections';
import { choicesIn } from './choices';
import type { Inventory } from './inventory';
import type { Mask, Rights } from './rights';
import { VERBS } from './risks';
import { covers, isOneNamespace, type Scope } from './rules';
import type { Target } from './targets';
import type { AuditGuardrail, AuditVerb } from './types';

/** One thing that a policy says, and the requests of which it says it. */
export interface Verdict extends Pick<AuditGuardrail, 'policy' | 'effect' | 'message'> {
  readonly mask: Mask;
}

export type Verdicts = ReadonlyMap<string, Verdict>;

/** The name of the sample object and, for a right that spans namespaces, of its namespace. */
const SAMPLE = 'sample';

/** How many names of provider configs are tried, so that a policy with a long table does not slow every sample. */
const CONFIG_NAMES = 8;

/** What a policy that pins provider configs may be asking for: the texts in it that could be names. */
function configNamesIn(policies: readonly KubeObject[]): string[] | undefined {
  const pinning = policies
    .map(({ spec }) => JSON.stringify(spec ?? {}))
    .filter((text) => text.includes('providerConfigRef'));
  const quoted = pinning.flatMap((text) =>
    Array.from(text.matchAll(/(?:'|\\")([\w-]+)(?='|\\")/g), ([, word = '']) => word),
  );
  return pinning.length > 0 ? [...new Set(quoted.filter(isDnsLabel))] : undefined;
}

const complaintsIn = ({ denials, warnings, notChecked }: AdmissionResult): number =>
  2 * (denials.length + warnings.length) + notChecked.length;

interface Sample {
  readonly target: Target;
  readonly verb: AuditVerb;
  readonly namespace: string;
  readonly name: string;
  readonly spec?: unknown;
}

function sampleRequest({ target, verb, namespace, name, spec = {} }: Sample, config?: string): AdmissionRequest {
  const providerConfigRef = { ...(target.namespaced && { kind: 'ClusterProviderConfig' }), name: config };
  const object: KubeObject = {
    apiVersion: `${target.group}/${target.version}`,
    kind: target.kind,
    metadata: { name, namespace },
    spec: target.category === 'managed' ? { forProvider: {}, ...(config && { providerConfigRef }) } : spec,
  };
  if (verb !== 'change') return { object, operation: verb === 'create' ? 'CREATE' : 'DELETE' };
  return { oldObject: object, object: { ...object, metadata: { name, namespace, annotations: { changed: 'true' } } } };
}

/** Asks a cluster's admission policies about sample requests. */
export class Guardrails {
  private readonly admission: Admission;
  /** Absent if no policy looks at provider configs. */
  private readonly configNames?: readonly string[];
  /** Kinds of one group that no policy tells apart share their samples. */
  private readonly samples: readonly { target: Target; verb: AuditVerb; mask: Mask; spec?: unknown }[];

  constructor(inventory: Inventory, rights: Rights) {
    const cache = new Map<string, KubeObject[]>();
    const all = (kind: string): KubeObject[] =>
      cache.get(kind) ?? cache.set(kind, inventory.objects(kind)).get(kind) ?? [];
    this.admission = new Admission({ schemas: inventory.parts.schemas, all });
    this.configNames = configNamesIn(all(POLICY));
    const text = JSON.stringify([...all(POLICY), ...all(BINDING)].map(({ spec }) => spec));
    const alike = groupBy(
      this.admission.isEmpty ? [] : rights.targets.filter(({ version }) => version),
      ({ group, kind, plural, category, namespaced }) =>
        [group, category, namespaced, (text.includes(kind) || text.includes(plural)) && kind].join(),
    );
    // A policy that names one of a claim's choices may keep it for some namespaces.
    const specsOf = ({ category, group, version, kind }: Target): unknown[] => {
      const definition =
        category === 'claim' && inventory.parts.schemas.find({ apiVersion: `${group}/${version}`, kind });
      const isNamed = (choice: string): boolean => [`'${choice}'`, `\\"${choice}\\"`].some((one) => text.includes(one));
      return definition ? choicesIn(definition.schema.properties?.spec, isNamed) : [];
    };
    this.samples = [...alike.values()].flatMap((targets) => [
      ...targets
        .slice(0, 1)
        .flatMap((target) => VERBS.map((verb) => ({ target, verb, mask: rights.maskOf(targets, [verb]) }))),
      ...targets.flatMap((target) =>
        specsOf(target).map((spec) => ({
          target,
          verb: 'create' as const,
          mask: rights.maskOf([target], ['create']),
          spec,
        })),
      ),
    ]);
  }

  public judge(user: AdmissionUser, scope: Scope, wanted: Mask, name = SAMPLE): Verdicts {
    const verdicts = new Map<string, Verdict>();
    const namespace = isOneNamespace(scope) ? scope.namespace : SAMPLE;
    for (const { target, verb, mask, spec } of this.samples) {
      if ((mask & wanted) === 0n || (spec && !isOneNamespace(scope))) continue;
      const result = this.admit({ target, verb, namespace, name, spec }, scope, user);
      const said = { denies: result.denials, warns: result.warnings, unknown: result.notChecked };
      for (const given of ['denies', 'warns', 'unknown'] as const) {
        // Like the API server, give only the first complaint of a policy.
        for (const [policy, [first]] of groupBy(said[given], (one) => one.policy)) {
          // A policy that trips over a field which the sample lacks has not judged it.
          const hasTripped = first?.message.includes("' resulted in error: ");
          const effect = hasTripped ? 'unknown' : given;
          const message = hasTripped ? 'it reads a field that the sample lacks' : (first?.message ?? '');
          const key = JSON.stringify([policy, effect, message]);
          verdicts.set(key, { policy, effect, message, mask: (verdicts.get(key)?.mask ?? 0n) | (mask & wanted) });
        }
      }
    }
    return verdicts;
  }

  /** A refusal that ends once the sample names the right provider config keeps nobody out. */
  private admit(sample: Sample, scope: Scope, user: AdmissionUser): AdmissionResult {
    let best = this.admission.admit({ ...sampleRequest(sample), user });
    const { configNames } = this;
    if (!configNames || sample.target.category !== 'managed' || sample.verb === 'delete') return best;
    const words = new Set([...best.denials, ...best.warnings].flatMap(({ message }) => message.split(/[^\w-]+/)));
    const likely = [...configNames.filter((name) => words.has(name)), ...configNames].slice(0, CONFIG_NAMES);
    // Where configs go by namespace, a made-up one has none, and Crossplane's has all.
    const isWide = !isOneNamespace(scope) && covers(scope, { namespace: CROSSPLANE_NAMESPACE });
    for (const namespace of isWide ? [sample.namespace, CROSSPLANE_NAMESPACE] : [sample.namespace]) {
      for (const config of new Set([...likely, namespace])) {
        if (complaintsIn(best) === 0) return best;
        const result = this.admission.admit({ ...sampleRequest({ ...sample, namespace }, config), user });
        if (complaintsIn(result) < complaintsIn(best)) best = result;
      }
    }
    return best;
  }
}
