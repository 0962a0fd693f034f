import { posix } from 'node:path';
import { describeRef, refOf } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import type { Severity } from '../../base/manifest/finding';
import { isComposed } from './rule';
import type { ClusterView } from './view';

const EXAMPLES = /(?:^|[/._-])(?:examples?|samples?|demos?|docs?|tests?|testdata|fixtures)(?:[/._-]|$)/i;

/** For what is composed, the claim: it decides whether the object exists. */
function originOf(manifest: Manifest): Manifest {
  return isComposed(manifest) ? (manifest.composedBy.claim ?? manifest.composedBy.composition) : manifest;
}

export function isExample(manifest: Manifest): boolean {
  return EXAMPLES.test(originOf(manifest).file ?? '');
}

/**
 * How bad it is that two objects clash, by how surely they are applied to one cluster. Undefined for what are taken to
 * be alternatives.
 */
export function severityOfClash(cluster: ClusterView, a: Manifest, b: Manifest): Severity | undefined {
  const [first = '', second = ''] = [a, b].map((manifest) => originOf(manifest).file);
  if (cluster.complete || first === second) return 'error';
  if (isExample(a) || isExample(b)) return undefined;
  return posix.dirname(first) === posix.dirname(second) ? 'error' : 'warning';
}

/** `Bucket team-a/reports (buckets.yaml:12)`, to point from one object to another. */
export function mention(manifest: Manifest): string {
  const origin = originOf(manifest);
  const place = [origin.file, origin.lineOf()].filter((part) => part !== undefined).join(':');
  const name = describeRef(refOf(origin.object)) + (place && ` (${place})`);
  return isComposed(manifest) ? `the ${manifest.object.kind} "${manifest.composedBy.resource}" of ${name}` : name;
}

/** Each item whose key an earlier one has, with the first of those. Items with no key are left out. */
export function* repeats<T>(items: Iterable<T>, keyOf: (item: T) => string | undefined): Iterable<[T, T]> {
  const firsts = new Map<string, T>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const first = firsts.get(key);
    if (first === undefined) firsts.set(key, item);
    else yield [item, first];
  }
}

export interface Clash {
  readonly object: Manifest;
  readonly other: Manifest;
  readonly severity: Severity;
}

/** Each object that shares its key with an earlier one which is applied with it. The nearest such one is named. */
export function* clashes(
  cluster: ClusterView,
  manifests: readonly Manifest[],
  keyOf: (manifest: Manifest) => string | undefined,
): Iterable<Clash> {
  const firsts = new Map<string, Manifest>();
  for (const object of manifests) {
    const key = keyOf(object);
    if (key === undefined) continue;
    const file = originOf(object).file ?? '';
    const reaches = cluster.complete ? [''] : isExample(object) ? [file] : [file, `${posix.dirname(file)}/`, ''];
    const keys = reaches.map((reach) => `${reach}\n${key}`);
    const other = keys.map((each) => firsts.get(each)).find(Boolean);
    for (const each of keys) if (!firsts.has(each)) firsts.set(each, object);
    const severity = other && severityOfClash(cluster, object, other);
    if (severity) yield { object, other, severity };
  }
}
