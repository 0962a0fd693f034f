import { posix } from 'node:path';
import { groupOf, listAt, recordAt } from '../../base/manifest/object';
import type { ReadResult, SkippedFile } from '../../base/manifest/read';
import { compareText, sha256 } from '../../base/text';
import { folderOf, upwardsFrom } from '../gitops/folders';
import { matchesGlob } from '../gitops/glob';
import { canonical } from './fields';
import type { Draft } from './subject';
import type { ManualStep } from './types';
import type { Batch, Files } from './versions/batches';
import { CLUSTER_MARKER } from './versions/version';

const TERRAFORM = /\.(?:tf|tfvars)(?:\.json)?$/;
const PROGRAM = /\.(?:jsonnet|libsonnet|tpl|env|properties)$|(?:^|\/)(?:Chart\.yaml|Kustomization)$/;

function clusterIn(marker: string | undefined): string | undefined {
  return /"cluster": *"([^"]+)"/.exec(marker ?? '')?.[1];
}

/** Without comments, layout and punctuation, so that adding to a list removes nothing. */
function wordsOf(text = ''): string[] {
  return text.replace(/^[ \t]*#.*/gm, '').match(/"(?:[^"\\\n]|\\.)*"|[^\s",=()[\]{}]+/g) ?? [];
}

function hasMore(words: readonly string[], others: readonly string[]): boolean {
  const left = new Map<string, number>();
  for (const word of others) left.set(word, (left.get(word) ?? 0) + 1);
  return words.some((word) => left.set(word, (left.get(word) ?? 0) - 1).get(word) === -1);
}

/** Tells the files of plain data that a chart, a generator or a program may read, whatever their names. */
function dataReader(base: ReadResult, files: Files): (file: string) => boolean {
  const applications = base.manifests.filter(({ object }) => groupOf(object) === 'argoproj.io');
  const texts = [
    ...applications.map(({ object }) => JSON.stringify(object.spec ?? {})),
    ...[...files].flatMap(([file, text]) => (/\.(?:j|lib)sonnet$|(?:^|\/)kustomization[^/]*$/i.test(file) ? text : [])),
  ];
  const words = new Set(texts.flatMap((text) => text.replace(/\{\{[^{}]*\}\}/g, '*').split(/[^\w.*-]+/)));
  const named = [...words].filter((word) => /\.(?:ya?ml|json)$/.test(word));
  return (file) =>
    posix.basename(file) !== CLUSTER_MARKER &&
    (named.some((pattern) => matchesGlob(pattern, posix.basename(file))) ||
      upwardsFrom(folderOf({ file })).some((folder) => files.has(posix.join(folder, 'Chart.yaml'))));
}

/** The files of a batch that hold no plain manifests, or that Argo CD does not apply. */
export class OtherFiles {
  private readonly changed: readonly string[];

  constructor(private readonly batch: Batch) {
    const { base, head } = batch;
    const all = new Set([...base.keys(), ...head.keys()]);
    this.changed = [...all].filter((file) => (base.get(file) ?? '') !== (head.get(file) ?? '')).sort(compareText);
  }

  public clusterOf(file: string): string | undefined {
    const markers = upwardsFrom(folderOf({ file })).map((folder) => posix.join(folder, CLUSTER_MARKER));
    return markers.map((marker) => clusterIn(this.batch.head.get(marker) ?? this.batch.base.get(marker))).find(Boolean);
  }

  public isByHand(file: string): boolean {
    const [, top] = /^(.*?)(?<![^/])(?:bootstrap|terraform)\//.exec(file) ?? [];
    const isOurs =
      top !== undefined && [this.batch.base, this.batch.head].some((files) => files.has(top + CLUSTER_MARKER));
    return isOurs || TERRAFORM.test(file);
  }

  public *steps(): Iterable<ManualStep> {
    for (const file of this.changed.filter((each) => this.isByHand(each))) {
      const [before, after] = [wordsOf(this.batch.base.get(file)), wordsOf(this.batch.head.get(file))];
      const removes = hasMore(before, after);
      const step = { cluster: this.clusterOf(file), file };
      if (hasMore(after, before) || (!removes && String(before) !== String(after)))
        yield { ...step, when: 'before-merge' };
      if (removes) yield { ...step, when: 'after-removal' };
    }
  }

  /** Changes to what Helm, kustomize or Jsonnet would read, none of which the plan runs. */
  public *doubts(base: ReadResult, head: ReadResult): Iterable<Draft> {
    const [before, after] = [base, head].map(({ skipped }) => new Map(skipped.map((each) => [each.file, each])));
    const unreadable = new Set(base.findings.filter(({ severity }) => severity === 'error').map(({ file }) => file));
    const occupied = new Set(base.files.flatMap((file) => upwardsFrom(folderOf({ file }))));
    const isRead = dataReader(base, this.batch.base);
    for (const file of this.changed) {
      const sides = [before?.get(file), after?.get(file)];
      const isInput =
        PROGRAM.test(file) || sides.some((side) => side && (side.reason !== 'not-a-manifest' || isRead(file)));
      if (this.isByHand(file) || !occupied.has(folderOf({ file }))) continue;
      if (unreadable.has(file))
        yield this.doubt(file, 'The base of this file cannot be read, so what it held is not known.');
      else if (isInput && !isHarmless(sides[0], sides[1], this.batch.head)) {
        yield this.doubt(
          file,
          'It changes, and is input to Helm, kustomize or Jsonnet, which the plan does not run. Plan their output.',
        );
      }
    }
  }

  private doubt(file: string, reason: string): Draft {
    const evidence = [this.batch.base, this.batch.head].map((files) => sha256(files.get(file) ?? ''));
    const before = { apiVersion: '', kind: 'File', metadata: { name: file } };
    return {
      subject: { before, file, doubt: { reason, evidence }, flags: [] },
      action: 'unknown',
      reason,
      differences: [],
    };
  }
}

/** Reformatting, and a kustomization that lists more, or less only by files that are gone. */
function isHarmless(before: SkippedFile | undefined, after: SkippedFile | undefined, head: Files): boolean {
  if (!before || !after || before.reason === 'template' || before.documents.length === 0) return false;
  const [from = [], to = []] = [before, after].map(({ documents }) => documents.map(({ value }) => value));
  if (before.reason !== 'kustomization') return canonical(from) === canonical(to);
  const rest = ([document]: unknown[]): string => canonical({ ...recordAt(document), resources: undefined });
  const kept = new Set(listAt(to[0], 'resources'));
  const isAccountedFor = (entry: unknown): boolean =>
    kept.has(entry) ||
    (/^[^:]*\.(?:ya?ml|json)$/.test(String(entry)) && !head.has(posix.join(folderOf(after), String(entry))));
  return rest(from) === rest(to) && listAt(from[0], 'resources').every(isAccountedFor);
}
