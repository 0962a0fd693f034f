import type { FieldPath } from '../../base/manifest/object';
import { append } from '../gitops/collections';
import type { TemplateTree } from '../template';
import { type Influence, TemplateDocument } from './document';
import { outlineOf } from './outline';
import { traceTemplate } from './trace';
import { type Carry, type ConfigSource, type Flow, type Place, type Source, XR } from './types';
import { distinct, type Guard } from './values';

const META = 'meta.gotemplating.fn.crossplane.io/';
const FETCHED = [['requiredResources'], ['extraResources'], ['context', 'apiextensions.crossplane.io/extra-resources']];
/** Documents are compared in pairs. No real template comes near this many of one name or kind. */
const MOST_COMPARED = 200;

function sourceOf({ origin }: Influence): Source[] {
  return origin.path ? [{ path: origin.path, picks: origin.picks }] : [];
}

function carriesOf(document: TemplateDocument): Carry[] {
  const carry = (field: string, to: (path: FieldPath) => FieldPath[], picks = false): Carry[] =>
    document.leavesIn([field]).flatMap((leaf) => {
      const sources = document.influencesOn([leaf]).flatMap(sourceOf);
      return to(leaf.path.slice(1)).flatMap((path) =>
        sources.map((from) => ({ to: path, from: { ...from, picks: picks || from.picks } })),
      );
    });
  if (!document.apiVersion?.startsWith(META)) {
    return document.nameGuards ? [] : carry('status', (path) => [[...XR, 'status', ...path]]);
  }
  if (document.kind === 'Context') return carry('data', (path) => [['context', ...path]]);
  return carry('requirements', (path) => FETCHED.map((root) => [...root, ...path.slice(0, 1)]), true);
}

function* pairsWithin(
  documents: readonly TemplateDocument[],
  keyOf: (document: TemplateDocument) => string | undefined,
): Iterable<readonly [TemplateDocument, TemplateDocument]> {
  const groups = new Map<string, TemplateDocument[]>();
  for (const later of documents) {
    const key = keyOf(later);
    if (key === undefined) continue;
    for (const earlier of groups.get(key)?.slice(-MOST_COMPARED) ?? []) yield [earlier, later];
    append(groups, key, later);
  }
}

/** Where one resource is written twice, once for each config, the conditions that choose between the two. */
function choicesBetween(a: TemplateDocument, b: TemplateDocument): readonly Guard[] {
  const opposed = b.guards.filter(({ control, arm }) =>
    a.guards.some((other) => other.control === control && other.arm !== arm),
  );
  const isOneResource = a.name === undefined || b.name === undefined ? opposed.length > 0 : a.name === b.name;
  if (!isOneResource || a.config === b.config) return [];
  return opposed.length > 0
    ? opposed
    : [...a.guards, ...b.guards].filter((guard) => a.guards.includes(guard) !== b.guards.includes(guard));
}

function configSourcesOf(documents: readonly TemplateDocument[], placeOf: (line: number) => Place): ConfigSource[] {
  const sources = documents.flatMap((resource) =>
    resource.configInfluences().flatMap((influence) =>
      sourceOf(influence).map((source) => ({
        ...source,
        resource,
        place: placeOf(influence.line),
        inBulk: influence.inBulk,
      })),
    ),
  );
  for (const [earlier, resource] of pairsWithin(documents, ({ kind, apiVersion }) => kind && `${apiVersion} ${kind}`)) {
    for (const { path } of choicesBetween(earlier, resource).flatMap(({ control }) => control.origins)) {
      if (path)
        sources.push({
          path,
          picks: true,
          resource,
          place: resource.placeOf(['spec', 'providerConfigRef']),
          inBulk: false,
        });
    }
  }
  return sources;
}

function repeatsAmong(documents: readonly TemplateDocument[]): TemplateDocument[] {
  const implies = (a: readonly Guard[] = [], b: readonly Guard[] = []): boolean =>
    b.every((guard) => a.includes(guard));
  const repeats = [...pairsWithin(documents, ({ name }) => name)].filter(
    ([{ nameGuards: a }, { nameGuards: b }]) => implies(a, b) || implies(b, a),
  );
  return [...new Set(repeats.map(([, later]) => later))];
}

/** What a template reads and writes, whatever the claim. */
export function templateFlow(tree: TemplateTree, placeOf: (line: number) => Place): Flow {
  const trace = traceTemplate(tree);
  const outline = outlineOf(trace.output);
  const documents = outline.documents.map((document) => new TemplateDocument(document, placeOf));
  const resources = documents.filter(({ apiVersion }) => !apiVersion?.startsWith(META));
  const named = resources.filter(({ nameGuards }) => nameGuards);
  return {
    syntaxErrors: [],
    abandoned: [],
    reads: trace.reads.map(({ line, ...read }) => ({ ...read, place: placeOf(line) })),
    resources: named,
    configSources: configSourcesOf(resources, placeOf),
    carries: documents.flatMap(carriesOf),
    repeats: repeatsAmong(named),
    randomSecrets: distinct(resources.flatMap((document) => document.randomSecretData())).flatMap((origin) =>
      origin.random === undefined ? [] : [{ call: origin.random, place: placeOf(origin.line) }],
    ),
    unquoted: trace.output.flatMap(({ content, line }) =>
      (typeof content === 'string' ? [] : content.options).flatMap((option) =>
        option.kind === 'request' && !option.escaped ? [{ path: option.path, place: placeOf(line) }] : [],
      ),
    ),
    looksUp: documents.some(({ kind }) => kind === 'ExtraResources'),
    isWhole: trace.isWhole && outline.isWhole && !resources.some((document) => document.mayHideConfig),
  };
}
