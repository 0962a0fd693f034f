import type { Finding } from '../../base/manifest/finding';
import type { FieldPath } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import type { OnProgress } from '../../base/progress';
import { groupBy } from '../gitops/collections';
import { applyRules, findingOf, type Verdict, writtenObjectOf } from './apply-rules';
import { withDoubts } from './doubt';
import { everyObjectOf } from './resources';
import { isComposed, type Rule } from './rule';
import { keysIn } from './rules/identity/keys';
import { reasonToSuppress } from './suppression';
import type { ClusterView } from './view';

export interface Judgement {
  readonly finding: Finding;
  readonly cluster: ClusterView;
  /** The reason, where the finding is suppressed. */
  readonly suppressedFor?: string;
}

const startsWith = (path: FieldPath, start: FieldPath): boolean => start.every((step, index) => path[index] === step);

/** What Crossplane's own CEL rules say, on `spec`, of a field that has a rule here. */
const RESTATED = /^(?:Claims|XR connection secrets) aren't supported|^Only LegacyCluster/;

/** A known wrong form breaks the schema too. Its own rule says more, so the schema's word on that field is left out. */
function withoutRestatements(verdicts: readonly Verdict[]): Verdict[] {
  const isTelling = ({ rule, field, severity = rule.severity }: Verdict): boolean =>
    /^(?:legacy|lifecycle\/no-deletion-policy|package\/no)/.test(rule.id) && severity === 'error' && !!field;
  const telling = groupBy(verdicts.filter(isTelling), ({ object }) => object);
  return verdicts.filter(({ rule, object, field = [], message }) => {
    const others = rule.id.startsWith('schema/') ? telling.get(object) : undefined;
    return !others?.some((other) => startsWith(field, other.field ?? []) || RESTATED.test(message));
  });
}

/** One mistake is reported once, however many claims compose it and however many clusters sync its file. */
function repeatFilter(): (verdict: Verdict) => boolean {
  const seen = new Map<Manifest | undefined, Set<string>>();
  return (verdict) => {
    const { rule, object, field, message, file, line, severity } = verdict;
    const resource = object && isComposed(object) ? object.composedBy.resource : undefined;
    const key = JSON.stringify([rule.id, resource, field, message, file, line, severity, reasonToSuppress(verdict)]);
    const written = writtenObjectOf(verdict);
    const keys = seen.get(written) ?? new Set<string>();
    seen.set(written, keys);
    return keys.size < keys.add(key).size;
  };
}

/** A message may quote a value, cut short, and that value may be a key. */
function withoutKeys(finding: Finding, secrets: readonly string[]): Finding {
  const mask = (text: string): string =>
    text.replace(/[\w/+=~.-]{8,}/g, (word) =>
      secrets.some((secret) => word.includes(secret.slice(0, 8)) || secret.includes(word)) ? '***' : word,
    );
  return secrets.length === 0 ? finding : { ...finding, message: mask(finding.message), fix: mask(finding.fix) };
}

/** Runs the rules on the clusters, and on what they compose. */
export function judge(rules: readonly Rule[], clusters: readonly ClusterView[], onProgress?: OnProgress): Judgement[] {
  const verdicts = withoutRestatements([
    ...applyRules(rules, clusters, (cluster) => cluster.memo(everyObjectOf), onProgress),
  ]);
  const secrets = new Map<Manifest | undefined, string[]>([[undefined, []]]);
  return verdicts
    .flatMap((verdict) => withDoubts(verdict) ?? [])
    .filter(repeatFilter())
    .map((verdict) => {
      const written = writtenObjectOf(verdict);
      if (written && !secrets.has(written))
        secrets.set(
          written,
          keysIn(written.object).map(({ secret }) => secret),
        );
      const finding = withoutKeys(findingOf(verdict), secrets.get(written) ?? []);
      return { finding, cluster: verdict.cluster, suppressedFor: reasonToSuppress(verdict) };
    });
}
