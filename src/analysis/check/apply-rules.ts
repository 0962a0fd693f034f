import { InputError, messageOf } from '../../base/errors';
import type { Finding } from '../../base/manifest/finding';
import { describeRef, formatFieldPath, groupKindOf, type KubeObject, refOf } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { type OnProgress, withProgress } from '../../base/progress';
import { type ComposedManifest, type Flaw, isComposed, type ObjectRule, type Rule, type Violation } from './rule';
import type { ClusterView } from './view';

/** A violation, with the rule and the cluster that it came from. */
export interface Verdict extends Violation {
  readonly rule: Rule;
  readonly cluster: ClusterView;
}

type RuleFlaw = Flaw & { readonly rule: Rule };

/** Names the rule that throws, which may be a user's own. */
function failureOf(rule: Rule, error: unknown, subject?: Manifest): InputError {
  if (error instanceof InputError) return error;
  const where = subject ? ` on ${describeRef(refOf(subject.object))} in ${subject.file}` : '';
  return new InputError(`The rule ${rule.id} failed${where}: ${messageOf(error)}`, { cause: error });
}

function run<T>(rule: Rule, check: () => Iterable<T>): T[] {
  try {
    return [...check()];
  } catch (error) {
    throw failureOf(rule, error);
  }
}

/** Runs the object rules, once for each distinct object and schema. */
function objectJudge(rules: readonly ObjectRule[]): (manifest: Manifest, cluster: ClusterView) => readonly RuleFlaw[] {
  const rulesByKind = new Map<string, ObjectRule[]>();
  const judged = new WeakMap<KubeObject, { schema: unknown; flaws: RuleFlaw[] }>();
  return (manifest, cluster) => {
    const { object } = manifest;
    const definition = cluster.schemas.find(object);
    const earlier = judged.get(object);
    if (earlier && earlier.schema === definition?.schema) return earlier.flaws;
    const kind = groupKindOf(object);
    let applicable = rulesByKind.get(kind);
    if (!applicable) rulesByKind.set(kind, (applicable = rules.filter(({ kinds }) => kinds?.includes(kind) ?? true)));
    const context = { definition, composed: isComposed(manifest) };
    const flaws: RuleFlaw[] = [];
    for (const rule of applicable) {
      try {
        for (const flaw of rule.checkObject(object, context)) flaws.push({ ...flaw, rule });
      } catch (error) {
        throw failureOf(rule, error, manifest);
      }
    }
    judged.set(object, { schema: definition?.schema, flaws });
    return flaws;
  };
}

export function* applyRules(
  rules: readonly Rule[],
  clusters: readonly ClusterView[],
  objectsOf: (cluster: ClusterView) => readonly Manifest[],
  onProgress?: OnProgress,
): Iterable<Verdict> {
  const objectRules = rules.filter((rule) => 'checkObject' in rule);
  const judge = objectJudge(objectRules);
  for (const cluster of withProgress(clusters, onProgress)) {
    for (const object of objectRules.length > 0 ? objectsOf(cluster) : []) {
      for (const flaw of judge(object, cluster)) yield { ...flaw, object, cluster };
    }
    for (const rule of rules) {
      if ('check' in rule)
        for (const violation of run(rule, () => rule.check(cluster))) yield { ...violation, rule, cluster };
    }
  }
  for (const rule of rules) {
    if ('checkFleet' in rule)
      for (const violation of run(rule, () => rule.checkFleet(clusters))) yield { ...violation, rule };
  }
}

function describeComposed({ object, composedBy: { resource, claim } }: ComposedManifest): string {
  const source = claim ? describeRef(refOf(claim.object)) : 'a claim made from the schema';
  return `In the ${object.kind} "${resource}" composed for ${source}`;
}

/** The object that a person would edit: for what is composed, the Composition. */
export function writtenObjectOf({ object }: Violation): Manifest | undefined {
  return object && isComposed(object) ? object.composedBy.composition : object;
}

export function findingOf(verdict: Verdict): Finding {
  const { rule, cluster, object, field, message } = verdict;
  const written = writtenObjectOf(verdict);
  return {
    rule: rule.id,
    severity: verdict.severity ?? rule.severity,
    message: object && isComposed(object) ? `${describeComposed(object)}: ${message}` : message,
    fix: verdict.fix ?? rule.fix,
    file: verdict.file ?? written?.file,
    line: verdict.line ?? object?.lineOf(field),
    field: field?.length ? formatFieldPath(field) : undefined,
    cluster: cluster.name,
    object: written && refOf(written.object),
  };
}
