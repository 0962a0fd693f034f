import { groupKindOf } from '../../../base/manifest/object';
import { groupBy } from '../../gitops/collections';
import type { GraphApi, GraphReference, GraphResource } from '../types';
import { type Arrow, type Card, details, type Picture, someOf } from './picture';

const LIFECYCLES: Readonly<Record<NonNullable<GraphResource['lifecycle']>, string>> = {
  manage: 'manage: the cloud resource is deleted with the claim.',
  retain: 'retain: the cloud resource outlives the claim.',
  observe: 'observe: the cloud resource is only read.',
  varies: 'It depends on the claim.',
  unknown: 'Unknown, since the resource was not rendered.',
};

const COMPOSED: Readonly<Record<GraphResource['composed'], { short?: string; long: string }>> = {
  always: { long: 'For every claim that was tried.' },
  sometimes: { short: 'for some claims', long: 'Only for some claims.' },
  unknown: { short: 'not rendered', long: 'The Composition has it, and no claim that was tried reached it.' },
};

export function kindOf({ apiVersion = '', kind }: GraphResource): string {
  return kind ? groupKindOf({ apiVersion, kind }) : 'kind unknown';
}

/** Such as `retain, for some claims`. */
export function traitsOf({ lifecycle, composed }: GraphResource): string {
  const life = lifecycle === 'varies' ? 'lifecycle varies' : lifecycle !== 'unknown' && lifecycle;
  return [life, COMPOSED[composed].short].filter(Boolean).join(', ');
}

export function describeReference({ to, by, field }: GraphReference): string {
  if (!field) return `waits for ${to}`;
  return `${field} ${{ value: 'comes from', name: 'names', selector: 'selects' }[by]} ${to}`;
}

export function subtitleOf({ composition, clusters }: GraphApi): string {
  return [composition, clusters.length > 0 && `on ${someOf(clusters, 2)}`].filter(Boolean).join(' ');
}

function resourceCard(resource: GraphResource, { resources }: GraphApi): Card {
  const { name, apiVersion, kind, lifecycle, composed, references } = resource;
  return {
    lines: [name, kindOf(resource).replace(/(?:\.m)?\.upbound\.io$/, ''), ...[traitsOf(resource)].filter(Boolean)],
    // If any claim can have it deleted, it is coloured so.
    tone: lifecycle === 'varies' ? 'manage' : !lifecycle || lifecycle === 'unknown' ? 'plain' : lifecycle,
    isDashed: composed !== 'always',
    details: details({
      Kind: kind && `${kind} in ${apiVersion ?? 'an unknown API'}`,
      Lifecycle: lifecycle && LIFECYCLES[lifecycle],
      Composed: COMPOSED[composed].long,
      References: references.map(describeReference),
      'Used by': resources.flatMap((other) => (other.references.some(({ to }) => to === name) ? other.name : [])),
    }),
  };
}

function apiCard({ apiVersion, kind, composition, functions, clusters, unknown, file }: GraphApi): Card {
  return {
    lines: [kind, apiVersion],
    tone: 'top',
    isDashed: unknown.length > 0,
    details: details({
      API: apiVersion,
      Composition: composition,
      Functions: functions,
      'Not known': unknown,
      Clusters: clusters,
      File: file,
    }),
  };
}

/** `spec.forProvider.bucket` gives `bucket`, and `metadata.annotations["a/b"]` gives `annotations`. */
function shortField({ field }: GraphReference): string {
  const steps = field?.replace(/\[(?:\d+|".*")\]/g, '').split('.') ?? ['waits'];
  return steps.findLast((step) => !/^resource(?:Ref|Selector)$/.test(step)) ?? '';
}

/** Arrows run from a resource to those that refer to it. Those that refer to none hang on the API. */
export function apiPicture(api: GraphApi): Picture {
  const indexOf = new Map(api.resources.map(({ name }, index) => [name, index + 1]));
  const arrows = api.resources.flatMap(({ references }, index): Arrow[] => {
    const to = index + 1;
    if (references.length === 0) return [{ from: 0, to, label: '', isDashed: true }];
    return Array.from(
      groupBy(references, (reference) => indexOf.get(reference.to) ?? 0),
      ([from, fields]) => ({ from, to, label: someOf([...new Set(fields.map(shortField))], 1), isDashed: false }),
    );
  });
  const cards = [apiCard(api), ...api.resources.map((resource) => resourceCard(resource, api))];
  const boxes = cards.map((card) => ({ cards: [card] }));
  return { title: api.kind, subtitle: subtitleOf(api), direction: 'LR', boxes, arrows, notes: api.unknown };
}
