import { describeRef } from '../../../base/manifest/object';
import { groupBy } from '../../gitops/collections';
import type { GraphApplication, GraphCluster } from '../types';
import { type Arrow, type Box, type Card, details, type Picture } from './picture';

const GATES: Readonly<Record<GraphApplication['gate'], string>> = {
  waits: 'Later waves wait until it is healthy.',
  none: 'None: later waves do not wait for it.',
  unknown: "Unknown: Argo CD's health checks are not in the input.",
};

export function stageOf({ wave, hook }: GraphApplication): string {
  return hook ? `${hook}, wave ${wave}` : `wave ${wave}`;
}

export function sourceNames({ sources }: GraphApplication): string[] {
  return sources.map(({ chart, path, repository }) => (chart ? `chart ${chart}` : (path ?? repository)));
}

/** Whether roots wait for each other, as Components that are applied side by side do. */
export function areInWaves(roots: readonly GraphApplication[]): boolean {
  return (
    roots.every(({ gate, children }) => gate === 'waits' && !children.length) && new Set(roots.map(stageOf)).size > 1
  );
}

function cardOf(application: GraphApplication, isRoot: boolean): Card {
  const { name, file, gate, destination, sources, objects, unknown } = application;
  const byWave = Array.from(
    groupBy(objects, ({ wave }) => wave),
    ([wave, members]) => [`Deploys in its wave ${wave}`, members.map(describeRef)] as const,
  );
  return {
    lines: [name, ...sourceNames(application), ...(unknown.length > 0 ? ['contents unknown'] : [])],
    tone: isRoot ? 'top' : 'plain',
    isDashed: unknown.length > 0,
    details: details({
      Application: isRoot ? 'A root' : `In ${stageOf(application)}`,
      Gate: isRoot ? undefined : GATES[gate],
      Destination: destination,
      Sources: sources.map(({ repository, chart, path }) => `${repository} ${chart ?? path ?? ''}`),
      'Not known': unknown,
      ...Object.fromEntries(byWave),
      File: file,
    }),
  };
}

/** What the next wave waits for. */
function gateAfter(wave: readonly GraphApplication[]): Pick<Arrow, 'label' | 'isDashed'> {
  const open = wave.filter(({ gate }) => gate !== 'waits');
  if (open.length === 0) return { label: 'once healthy', isDashed: false };
  if (open.some(({ gate }) => gate === 'unknown')) return { label: 'gate unknown', isDashed: true };
  if (open.length === wave.length) return { label: 'does not wait', isDashed: true };
  return { label: `waits for ${wave.length - open.length} of ${wave.length}`, isDashed: true };
}

/** Each Application's children, as a chain of waves. */
export function clusterPicture({ name, applications }: GraphCluster): Picture {
  const boxes: Box[] = [];
  const arrows: Arrow[] = [];
  const addWaves = (siblings: readonly GraphApplication[], first?: Omit<Arrow, 'to'>): void => {
    let next = first;
    for (const [title, wave] of groupBy(siblings, stageOf)) {
      const to = boxes.push({ title, cards: wave.map((child) => cardOf(child, false)) }) - 1;
      if (next) arrows.push({ ...next, to });
      for (const child of wave) addChildren(child, to);
      next = { from: to, ...gateAfter(wave) };
    }
  };
  const addChildren = (parent: GraphApplication, home: number): void => {
    const label = boxes[home]?.cards.length === 1 ? 'syncs' : `${parent.name} syncs`;
    addWaves(parent.children, { from: home, label, isDashed: false });
  };
  if (areInWaves(applications)) addWaves(applications);
  else for (const root of applications) addChildren(root, boxes.push({ cards: [cardOf(root, true)] }) - 1);
  return { title: name, subtitle: 'install order', direction: 'TB', boxes, arrows, notes: [] };
}
