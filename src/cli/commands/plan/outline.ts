import { groupBy } from '../../../analysis/gitops/collections';
import { APPROVALS_FILE } from '../../../analysis/plan/approvals';
import { type Action, ACTIONS, type Change, type FieldChange, type Plan } from '../../../analysis/plan/types';
import { cloudOfGroup, isProviderOwnKind } from '../../../base/crossplane/managed';
import { describeRef, groupOf, type ObjectRef } from '../../../base/manifest/object';
import { count, printable } from '../../../base/text';

/** One change, or the same change on several clusters, in words that every format shares. */
export interface Item {
  readonly action: Action;
  readonly title: string;
  /** Sentences, with the flags apart so that they can stand out. */
  readonly lines: readonly string[];
  readonly flags: readonly string[];
  /** Each starts with `-`, `+` or a space. */
  readonly diff: readonly string[];
  readonly approval?: { readonly id: string; readonly isGiven: boolean };
}

const MOST_NAMED = 3;
const MOST_DIFF_LINES = 24;
const LONGEST_LINE = 200;

function some(names: readonly string[], most = MOST_NAMED): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

function on(clusters: readonly (string | undefined)[]): string {
  const names = [...new Set(clusters)].filter((name) => name !== undefined);
  if (names.length < 2) return names[0] === undefined ? '' : ` on ${names[0]}`;
  return ` on ${names.length} clusters (${some(names)})`;
}

function fieldLines({ path, before, after }: FieldChange, index: number, all: readonly FieldChange[]): string[] {
  const isSequel = all[index - 1]?.path === path;
  const hasLines = [before, after].some((value) => typeof value === 'string' && /\n|^\s/.test(value));
  const isText = hasLines || isSequel || all[index + 1]?.path === path;
  const side = (sign: string, value: unknown): string[] => {
    if (value === undefined) return [];
    if (isText && typeof value === 'string') return value ? value.split('\n').map((line) => `${sign}   ${line}`) : [];
    return [`${sign} ${path}: ${JSON.stringify(value)}`];
  };
  return [...(isText ? [isSequel ? '    …' : `  ${path}:`] : []), ...side('-', before), ...side('+', after)];
}

function diffOf({ action, fields }: Change): string[] {
  const lines = fields.filter(({ path }) => action !== 'create' || !path.startsWith('metadata.')).flatMap(fieldLines);
  const rest = lines.length - MOST_DIFF_LINES;
  return [
    ...lines
      .slice(0, MOST_DIFF_LINES)
      .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line)),
    ...(rest > 0 ? [`  … ${count(rest, 'more line')}, which --format json has`] : []),
  ];
}

function titleOf({ object, composedBy, hypothetical }: Change): string {
  const claim = composedBy ?? object;
  // One is made up in a tenant's namespace where the Composition tells tenants apart.
  const where = claim.namespace && claim.namespace !== 'default' ? ` in ${claim.namespace}` : '';
  const whose =
    hypothetical && claim.kind !== 'Composition'
      ? `a hypothetical ${claim.kind}${where}`
      : describeRef({ ...claim, apiVersion: '' });
  return composedBy ? `${object.kind} "${composedBy.resource}" of ${whose}` : whose;
}

function pruningOf(doomed: readonly ObjectRef[], own?: ObjectRef): string {
  const names = doomed.map((each) => (own && describeRef(each) === describeRef(own) ? 'it' : describeRef(each)));
  return `Pruning it later would destroy ${some(names, 10) || 'nothing in the cloud'}.`;
}

function itemOf(first: Change, alike: readonly Change[]): Item {
  const { action, reason, externalName, wouldDestroy, hypothetical, cluster, file } = first;
  const valuesOf = (change: Change): string => JSON.stringify([change.fields, change.externalName, change.flags]);
  const isRoutine = action === 'create' || action === 'update';
  const lines = [
    !isRoutine && reason,
    hypothetical && 'No known claim shows this. One that was made with kubectl might.',
    wouldDestroy && pruningOf(wouldDestroy, first.object),
    externalName && !hypothetical && `In the cloud: ${externalName}`,
    alike.some((other) => valuesOf(other) !== valuesOf(first)) &&
      `The values are those of ${cluster}. Other clusters have their own.`,
  ];
  const isGiven = alike.every(({ approval }) => approval === 'given');
  return {
    action,
    title: printable(
      titleOf(first) +
        (on(alike.map((each) => each.cluster)) || (file && first.object.name !== file ? ` in ${file}` : '')),
    ),
    lines: lines.filter((line) => typeof line === 'string').map(printable),
    flags: first.flags.map(({ code, message }) => printable(`${code}: ${message}`)),
    diff: diffOf(first).map(printable),
    approval: first.approval && { id: first.group, isGiven },
  };
}

/** All that a disabled cluster leaves is one item, in which the cloud's resources come first. */
function remainsOf(cluster: string, leftovers: readonly Change[]): Item {
  const all = leftovers.flatMap(({ wouldDestroy = [] }) => wouldDestroy);
  const inCloud = all.filter((each) => cloudOfGroup(groupOf(each)) && !isProviderOwnKind(each.kind));
  const doomed = new Map([...inCloud, ...all].map((each) => [JSON.stringify(each), each]));
  const lines = ['All of it stays in the cluster and is still reconciled.', pruningOf([...doomed.values()])];
  const title = printable(`${count(leftovers.length, 'object')} on ${cluster}`);
  return { action: 'leftover', title, lines: lines.map(printable), flags: [], diff: [] };
}

/** The worst first, and within an action whatever needs approval or has a flag. */
export function itemsOf({ changes, flags: ofClusters }: Plan): Item[] {
  const disabled = new Set(
    ofClusters
      .filter(({ code }) => code === 'cluster-disabled')
      .flatMap(({ cluster }) => [cluster, `${cluster} (hub)`]),
  );
  const remains = groupBy(changes, ({ action, approval, cluster }) =>
    action === 'leftover' && !approval && disabled.has(cluster) ? cluster : undefined,
  );
  const items = [
    ...[...groupBy(remains.get(undefined) ?? [], ({ group }) => group).values()].flatMap((alike) =>
      alike[0] ? itemOf(alike[0], alike) : [],
    ),
    ...[...remains].flatMap(([cluster, leftovers]) => (cluster === undefined ? [] : remainsOf(cluster, leftovers))),
  ];
  const rank = ({ action, approval, flags }: Item): number =>
    (approval ? 0 : 100) + ACTIONS.indexOf(action) * 2 + (flags.length > 0 ? 0 : 1);
  return items.sort((a, b) => rank(a) - rank(b));
}

export function flagsOf({ flags }: Plan): string[] {
  const alike = groupBy(flags, ({ code, message }) => `${code}\n${message}`);
  return [...alike.values()].map((all) =>
    printable(`${all[0]?.code}${on(all.map(({ cluster }) => cluster))}: ${all[0]?.message}`),
  );
}

const WHEN = {
  'before-merge': 'By hand, before the merge: apply what is added to',
  'after-removal': 'By hand, after the resources are gone: apply what is removed from',
};

export function stepsOf({ steps }: Plan): { heading: string; files: string[] }[] {
  return Object.entries(WHEN).flatMap(([when, heading]) => {
    const due = steps.filter((step) => step.when === when);
    const byFile = groupBy(due, ({ cluster, file }) =>
      file.startsWith(`${cluster}/`) ? file.slice(file.indexOf('/') + 1) : file,
    );
    const files = Array.from(byFile, ([file, alike]) => printable(file + on(alike.map(({ cluster }) => cluster))));
    return files.length > 0 ? { heading, files } : [];
  });
}

const COUNTED: Readonly<Record<Action, string>> = {
  destroy: 'to destroy',
  replace: 'to replace',
  unknown: 'unknown',
  orphan: 'to orphan',
  leftover: 'left over',
  update: 'to update',
  create: 'to create',
};

export function summaryOf({ changes, steps }: Plan): string {
  const byAction = groupBy(changes, ({ action }) => action);
  const parts = ACTIONS.flatMap((action) =>
    byAction.has(action) ? `${byAction.get(action)?.length} ${COUNTED[action]}` : [],
  );
  if (steps.length > 0) parts.push(`${count(steps.length, 'step')} by hand`);
  return `Plan: ${parts.join(', ') || 'no changes'}.`;
}

export function verdictOf({ changes }: Plan): string | undefined {
  const waiting = changes.filter(({ approval }) => approval === 'needed').length;
  if (waiting === 0) return undefined;
  return `${count(waiting, 'change needs', 'changes need')} approval. Pass each id to --allow, or add it to ${APPROVALS_FILE}.`;
}
