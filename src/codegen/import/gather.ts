import { InputError } from '../../base/errors';
import { type Finding, formatFinding } from '../../base/manifest/finding';
import type { Manifest } from '../../base/manifest/read';
import type { ReadOptions, SourceContent } from '../sources/content';
import { readSource } from '../sources/read-source';
import { formatSource, type Source } from '../sources/source';
import { isDefinition, namesIn } from './definitions';
import { FoundKinds } from './found-kinds';
import { withPipedBefore } from './piped';
import type { FoundKind } from './reconcile';
import { type Filter, isSelected, requireMatches, type Selection } from './selection';

export interface GatherOptions extends ReadOptions {
  readonly out: string;
  /** The selections that this run names, and the filter that it gives them. */
  readonly given: ReadonlySet<Selection>;
  readonly filter: Filter;
}

export interface Gathered {
  readonly found: ReadonlyMap<string, FoundKind>;
  readonly findings: readonly Finding[];
  /** The usable definitions that came from standard input, now or before. */
  readonly piped: readonly Manifest[];
}

async function definitionsIn(source: Source, options: GatherOptions): Promise<SourceContent> {
  const content = await readSource(source, options.out, options);
  const manifests = content.manifests.filter(({ object }) => isDefinition(object));
  if (manifests.length > 0) return { ...content, manifests };
  const name = source.type === 'stdin' ? 'Standard input' : formatSource(source, '.');
  const causes = content.findings.map((finding) => formatFinding(finding));
  throw new InputError([`${name} holds no CRD or XRD that can be read. Check the source.`, ...causes].join('\n\n'));
}

async function definitionsInRecorded(source: Source, options: GatherOptions): Promise<SourceContent> {
  if (source.type === 'stdin') return { manifests: [], findings: [] };
  try {
    return await definitionsIn(source, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const drop = `To drop it, add --forget ${formatSource(source, '.')}`;
    throw new InputError(`${error.message}\nThat source is recorded from an earlier import. ${drop}`, { cause: error });
  }
}

/** Reads every selected source. A definition that cannot be used is a finding; a source that cannot be read throws. */
export async function gather(selections: readonly Selection[], options: GatherOptions): Promise<Gathered> {
  const found = new FoundKinds();
  const offered: Manifest[] = [];
  const piped: Manifest[] = [];
  for (const selection of selections) {
    const { source } = selection;
    const isGiven = options.given.has(selection);
    const content = await (isGiven ? definitionsIn : definitionsInRecorded)(source, options);
    if (isGiven) offered.push(...content.manifests);
    found.findings.push(...content.findings);
    const all = source.type === 'stdin' ? withPipedBefore(content.manifests, options.out) : content.manifests;
    for (const manifest of all.filter(({ object }) => namesIn(object).some((name) => isSelected(name, selection)))) {
      const usable = found.add(manifest, { ...selection, package: selection.package ?? content.package });
      if (usable && source.type === 'stdin') piped.push(manifest);
    }
  }
  requireMatches(
    options.filter,
    offered.flatMap(({ object }) => namesIn(object)),
  );
  return { found: found.kinds, findings: found.findings, piped };
}
