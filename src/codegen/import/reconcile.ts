import { InputError } from '../../base/errors';
import type { Finding } from '../../base/manifest/finding';
import type { Schema } from '../../base/manifest/kind-schema';
import { compareText } from '../../base/text';
import { compareVersions, type ImportedKind } from '../types/imported-kind';
import { RECORD_FILE, type RecordedKind } from './record';
import { keyOf, type StoredKind, type StoredSchemas } from './stored-schemas';

/** A kind as its source has it today. */
export type FoundKind = Omit<ImportedKind, 'version'>;

const GONE = 'The sources no longer have this version.';

export interface Reconciled {
  readonly kinds: readonly ImportedKind[];
  readonly findings: readonly Finding[];
}

function bestVersion({ versions, deprecated }: FoundKind): string {
  const ordered = versions.toSorted(compareVersions);
  return ordered.find((version) => !Object.hasOwn(deprecated, version)) ?? ordered[0] ?? '';
}

function requireStored(key: string, versions: readonly string[], stored: StoredSchemas): StoredKind {
  const kind = stored.get(key);
  const missing = versions.filter((version) => !kind || !Object.hasOwn(kind.schemas, version));
  if (kind && missing.length === 0) return kind;
  throw new InputError(
    `${RECORD_FILE} records ${key} at ${missing.join(', ')}, which neither the sources nor the stored schemas have. ` +
      'Correct the version, restore the folder from Git, or drop it with --prune.',
  );
}

/** Adds the versions that an earlier import had and the sources have lost. */
function withLostVersions(kind: FoundKind, lost: readonly string[], { schemas }: StoredKind): FoundKind {
  return {
    ...kind,
    schemas: { ...kind.schemas, ...Object.fromEntries(lost.map((version) => [version, schemas[version] as Schema])) },
    deprecated: { ...kind.deprecated, ...Object.fromEntries(lost.map((version) => [version, GONE])) },
  };
}

function keptFinding(key: string, lost: readonly string[], wholeKind: boolean): Finding {
  const what = wholeKind ? key : `${key} at ${lost.join(', ')}`;
  return {
    rule: 'import/kept',
    severity: 'warning',
    message: `The sources no longer have ${what}. Its types are kept, marked as deprecated, but a cluster may refuse it.`,
    fix: 'Move your code off it, then run "crosswave import --prune".',
  };
}

function movedFinding(key: string, from: string, to: string): Finding {
  return {
    rule: 'import/version-moved',
    severity: 'warning',
    message: `${key} is no longer served at ${from}, so its class without a suffix now writes ${to}.`,
    fix: 'Run "crosswave plan" to see what that changes.',
  };
}

/**
 * Joins what the sources have with what was recorded. Nothing that code may use goes, and no class changes its version,
 * unless `prune` says so.
 */
export function reconcile(
  found: ReadonlyMap<string, FoundKind>,
  recorded: ReadonlyMap<string, RecordedKind>,
  stored: StoredSchemas,
  prune: boolean,
): Reconciled {
  const kinds: ImportedKind[] = [];
  const findings: Finding[] = [];
  for (const key of new Set([...found.keys(), ...recorded.keys()])) {
    let kind = found.get(key);
    const before = recorded.get(key);
    const had = before ? [...new Set([...before.versions, before.version])] : [];
    const lost = had.filter((version) => !kind?.versions.includes(version));
    if (lost.length > 0 && !prune) {
      const old = requireStored(key, lost, stored);
      findings.push(keptFinding(key, lost, !kind));
      kind ??= { ...old, schemas: {}, deprecated: {}, composite: before?.composite, package: before?.package };
      kind = withLostVersions(kind, lost, old);
    }
    if (!kind) continue;
    const version = before && Object.hasOwn(kind.schemas, before.version) ? before.version : bestVersion(kind);
    if (before && version !== before.version) findings.push(movedFinding(key, before.version, version));
    const schemas = Object.fromEntries(Object.entries(kind.schemas).sort(([a], [b]) => compareVersions(a, b)));
    kinds.push({ ...kind, schemas, version });
  }
  return { kinds: kinds.sort((a, b) => compareText(a.group, b.group) || compareText(a.kind, b.kind)), findings };
}

export function recordedKinds(kinds: readonly ImportedKind[]): Map<string, RecordedKind> {
  return new Map(
    kinds.map((kind) => [
      keyOf(kind),
      { version: kind.version, versions: Object.keys(kind.schemas), composite: kind.composite, package: kind.package },
    ]),
  );
}
