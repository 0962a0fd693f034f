import { resolve } from 'node:path';
import { connect } from '../../analysis/live/client';
import { DEFAULT_TIMEOUT_SECONDS } from '../../analysis/live/retry';
import { InputError } from '../../base/errors';
import { applyPlans } from '../../base/files/apply-plans';
import { isStale, planFolder } from '../../base/files/owned-folder';
import type { Finding } from '../../base/manifest/finding';
import { isSameSource, parsePackageReference, parseSource, type Source } from '../sources/source';
import { gather } from './gather';
import { generateModules } from './modules';
import { pipedFile } from './piped';
import { reconcile, recordedKinds } from './reconcile';
import { type ImportRecord, readRecord, RECORD_FILE, storedForm } from './record';
import { type Filter, type Selection, withoutSource, withSelection } from './selection';
import { schemaFiles, StoredSchemas } from './stored-schemas';

export interface ImportOptions {
  /** Sources to add to the recorded ones. Paths are relative to the working directory. */
  readonly sources?: readonly string[];
  /** @default 'imports' */
  readonly out?: string;
  /** Take only these API groups from `sources`. `*.example.org` stands for every group below that domain. */
  readonly groups?: readonly string[];
  /** Take only these kinds from `sources`. */
  readonly kinds?: readonly string[];
  /** The provider package that serves the managed kinds in `sources`. @default - the source, if it is a package */
  readonly package?: string;
  /** Whether descriptions become doc comments. @default - as recorded, or else true */
  readonly docs?: boolean;
  /** Recorded sources to drop. */
  readonly forget?: readonly string[];
  /** Remove the kinds and versions that the sources no longer have. */
  readonly prune?: boolean;
  /** Compare, and write nothing. */
  readonly check?: boolean;
  /** How long a server may stay silent. @default 30 */
  readonly timeoutSeconds?: number;
  readonly onProgress?: (stage: 'read' | 'generate', done: number, total: number) => void;
}

export interface ImportResult {
  /** `version` is that of the class without a suffix. */
  readonly kinds: readonly { group: string; kind: string; version: string; versions: readonly string[] }[];
  /** Whether the folder differed from what it should hold. */
  readonly stale: boolean;
  /** Relative to the folder. With `check`, what would have been done. */
  readonly files: Readonly<Record<'created' | 'changed' | 'removed', readonly string[]>>;
  readonly findings: readonly Finding[];
}

/** The current context may be another tomorrow, so its name is what gets recorded. */
async function resolveSource(text: string): Promise<Source> {
  const source = parseSource(text, '.');
  return source.type === 'cluster' && !source.context ? { ...source, context: (await connect()).context } : source;
}

function filterOf({ groups, kinds }: ImportOptions): Filter {
  const tidy = (names: readonly string[] = []): string[] | undefined =>
    names.length > 0 ? [...new Set(names)].sort() : undefined;
  return { groups: tidy(groups), kinds: tidy(kinds) };
}

/** The recorded sources as the options change them, and which of those the options name. */
async function select(record: ImportRecord, options: ImportOptions): Promise<[Selection[], Set<Selection>]> {
  const filter = filterOf(options);
  const only = (filter.groups ?? filter.kinds) ? [filter] : undefined;
  const sources = await Promise.all((options.sources ?? []).map(resolveSource));
  if (sources.length === 0 && (only || options.package)) {
    throw new InputError('--group, --kind and --package apply to the sources that are given with them. Name a source.');
  }
  if (sources.length + record.selections.length + record.kinds.size === 0) {
    const folder = options.out ?? 'imports';
    throw new InputError(`${folder} records no source yet. Name one, as in "crosswave import ./crds".`);
  }
  const reference = options.package && parsePackageReference(options.package).reference;
  let selections = [...record.selections];
  for (const text of options.forget ?? []) selections = withoutSource(selections, await resolveSource(text));
  for (const source of sources) selections = withSelection(selections, { source, only, package: reference });
  const given = selections.filter(({ source }) => sources.some((named) => isSameSource(named, source)));
  return [selections, new Set(given)];
}

/** Generates typed constructs from CRDs and XRDs: from the sources that the folder records, and from any new ones. */
export async function importTypes(options: ImportOptions = {}): Promise<ImportResult> {
  const { out: path = 'imports', timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, onProgress } = options;
  const out = resolve(path);
  const before = readRecord(out);
  const [selections, given] = await select(before, options);
  const gathered = await gather(selections, {
    out,
    given,
    filter: filterOf(options),
    timeoutSeconds,
    onProgress: (done, total) => onProgress?.('read', done, total),
  });

  const stored = new StoredSchemas(out);
  const docs = options.docs ?? before.docs;
  const { kinds, findings } = reconcile(gathered.found, before.kinds, stored, options.prune ?? false);
  const modules = generateModules(kinds, { ...before, docs }, stored, onProgress?.bind(undefined, 'generate'));
  const displaced = new Map([...modules].map(([group, module]) => [group, module.displaced]));

  const texts = Array.from(modules, ([group, { text }]): [string, string] => [`${group}.ts`, text]);
  const plan = planFolder({
    path,
    manifestName: RECORD_FILE,
    header: storedForm({ selections, docs, kinds: recordedKinds(kinds), displaced }, out),
    files: new Map([...texts, ...schemaFiles(kinds), ...pipedFile(gathered.piped)]),
  });
  if (!options.check) applyPlans([plan]);
  return {
    kinds: kinds.map(({ group, kind, version, schemas }) => ({ group, kind, version, versions: Object.keys(schemas) })),
    stale: isStale(plan) || plan.conflicts.length > 0,
    files: { created: plan.created, changed: plan.changed, removed: plan.removed },
    findings: [...gathered.findings, ...findings, ...plan.conflicts],
  };
}
