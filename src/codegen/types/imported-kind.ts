import type { KindSummary, SchemaFile } from '../../base/manifest/kind-schema';

/** All that a kind's classes are generated from. */
export interface ImportedKind extends KindSummary {
  /** The schema of each version that gets a class: the served ones, and those kept from an earlier import. */
  readonly schemas: SchemaFile;
  /** The deprecated versions, each with its warning or an empty string. */
  readonly deprecated: Readonly<Record<string, string>>;
  /** The version of the class without a suffix. */
  readonly version: string;
  /** Whether an XRD defines it. */
  readonly composite?: true;
  /** The package that it was imported from. */
  readonly package?: string;
}

const STAGES = ['alpha', 'beta', undefined];

function priorityOf(version: string): number[] {
  const match = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version);
  return match ? [STAGES.indexOf(match[2]), Number(match[1]), Number(match[3] ?? 0)] : [-1, 0, 0];
}

/** Kubernetes' order, best first: stable, beta, alpha, each from its highest number, and then the rest by name. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [priorityOf(a), priorityOf(b)];
  return second.map((part, index) => part - (first[index] ?? 0)).find(Boolean) ?? (a < b ? -1 : Number(a > b));
}
