import type { KubeObject } from '../../base/manifest/object';
import { Admission, BINDING, POLICY } from '../admission/admission';
import type { AdmissionRequest, AdmissionUser } from '../admission/types';
import { groupBy } from '../gitops/collections';
import type { Inventory } from './inventory';
import type { Mask, Rights } from './rights';
import { VERBS } from './risks';
import { isOneNamespace, type Scope } from './rules';
import type { Target } from './targets';
import type { AuditGuardrail, AuditVerb } from './types';

/** One thing that a policy says, and the requests of which it says it. */
export interface Verdict extends Pick<AuditGuardrail, 'policy' | 'effect' | 'message'> {
  readonly mask: Mask;
}

export type Verdicts = ReadonlyMap<string, Verdict>;

/** The name of the sample object and, for a right that spans namespaces, of its namespace. */
const SAMPLE = 'sample';

function sampleRequest(target: Target, verb: AuditVerb, namespace: string, name = SAMPLE): AdmissionRequest {
  const object: KubeObject = {
    apiVersion: `${target.group}/${target.version}`,
    kind: target.kind,
    metadata: { name, namespace },
    spec: target.category === 'managed' ? { forProvider: {} } : {},
  };
  if (verb !== 'change') return { object, operation: verb === 'create' ? 'CREATE' : 'DELETE' };
  return { oldObject: object, object: { ...object, metadata: { name, namespace, annotations: { changed: 'true' } } } };
}

/** Asks a cluster's admission policies about sample requests. */
export class Guardrails {
  private readonly admission: Admission;
  /** Kinds of one group that no policy tells apart share their samples. */
  private readonly samples: readonly { target: Target; verb: AuditVerb; mask: Mask }[];

  constructor(inventory: Inventory, rights: Rights) {
    const cache = new Map<string, KubeObject[]>();
    const all = (kind: string): KubeObject[] =>
      cache.get(kind) ?? cache.set(kind, inventory.objects(kind)).get(kind) ?? [];
    this.admission = new Admission({ schemas: inventory.parts.schemas, all });
    const text = JSON.stringify([...all(POLICY), ...all(BINDING)].map(({ spec }) => spec));
    const alike = groupBy(
      this.admission.isEmpty ? [] : rights.targets.filter(({ version }) => version),
      ({ group, kind, plural, category, namespaced }) =>
        [group, category, namespaced, (text.includes(kind) || text.includes(plural)) && kind].join(),
    );
    this.samples = [...alike.values()].flatMap((targets) =>
      targets
        .slice(0, 1)
        .flatMap((target) => VERBS.map((verb) => ({ target, verb, mask: rights.maskOf(targets, [verb]) }))),
    );
  }

  public judge(user: AdmissionUser, scope: Scope, wanted: Mask, name?: string): Verdicts {
    const verdicts = new Map<string, Verdict>();
    const namespace = isOneNamespace(scope) ? scope.namespace : SAMPLE;
    for (const { target, verb, mask } of this.samples) {
      if ((mask & wanted) === 0n) continue;
      const result = this.admission.admit({ ...sampleRequest(target, verb, namespace, name), user });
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
}
