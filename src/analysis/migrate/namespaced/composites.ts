import { groupKindOf, type KubeObject, listAt, stringAt, valueAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { groupBy } from '../../gitops/collections';
import { Renderer } from '../../render';
import { xrdScope } from '../../schema/definition';
import { cloneDraft } from '../files/draft';
import type { Draft } from '../files/revision';
import { COMPOSITION, compositeTypeOf, controllerOf, kindsOfXrd, FUNCTION, nameOf, recordsAt, XRD } from '../kinds';
import { isError } from '../report';
import { overridesFor, rendered, renderOld, stop } from './adoption';
import { heirOf, namespacedXr, namespacedXrd, successorType } from './api';
import { cautionAbout, cautionAboutLinks, cautionAboutUsages } from './cautions';
import { composingInputOf, NamespacedComposition, namespacedName, withholdSecrets } from './composition';
import { type Context, isPaused, unlessStopped } from './context';
import { type HandOver, LET_GO, type Stage } from './phases';
import { addRow, BY_CLAIM, BY_NAME, BY_NAMESPACED_NAME, hasRow, type Overrides, removeTable } from './table';

/** A claim, or an XR without one, that is handed over. */
interface Move {
  readonly old: Manifest;
  readonly isClaim: boolean;
  readonly next: Draft;
  readonly overrides: Overrides;
}

/** An old Composition and its successor, which an earlier run may have written. */
interface Pair {
  readonly old: Manifest;
  readonly next: KubeObject;
  readonly existing?: Manifest;
  readonly moves: Move[];
}

const mapValues = <A, B>(record: Readonly<Record<string, A>>, change: (value: A) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

const keyOf = ({ metadata }: KubeObject): string => `${metadata?.namespace}/${metadata?.name}`;

/** With the rights that its resources had, which the step keep of an earlier run may have taken. */
function asBeforeKeep({ object }: Manifest): KubeObject {
  const copy = structuredClone(object);
  removeTable(composingInputOf(copy));
  return copy;
}

function letGo({ old, moves }: Pair, stage: Stage): void {
  const literalOf = ({ old: { object }, isClaim }: Move): string => (isClaim ? keyOf(object) : nameOf(object));
  const fresh = moves.filter((move) => !hasRow(composingInputOf(old.object), literalOf(move)));
  if (fresh.length === 0) return;
  const input = composingInputOf(
    stage.revision.edit(old, stage.says({ keep: 'only observes, and never deletes, for each XR that is handed over' })),
  );
  for (const move of fresh)
    addRow(
      input,
      move.isClaim ? BY_CLAIM : BY_NAME,
      literalOf(move),
      mapValues(move.overrides, () => LET_GO),
    );
}

function takeOver({ old, next, existing, moves }: Pair, stage: Stage): void {
  const { revision } = stage;
  if (existing && moves.length === 0) return;
  const shared = { 'take-control': moves.length > 0 && 'manages what it has adopted' };
  const draft = existing
    ? revision.edit(existing, stage.says({ adopt: 'adopts more', ...shared }))
    : (cloneDraft(next) as Draft);
  const hasSecrets =
    !existing && moves.length > 0 && withholdSecrets(stage.reached('remove-old') ? cloneDraft(draft) : draft);
  if (!existing)
    revision.addAfter(
      old,
      draft,
      stage.says({ adopt: 'is new', ...shared, 'remove-old': hasSecrets && 'writes the connection Secrets' }),
    );
  for (const move of moves) {
    const observing = mapValues(move.overrides, (each) => ({ ...each, managementPolicies: LET_GO.managementPolicies }));
    addRow(
      composingInputOf(draft),
      BY_NAMESPACED_NAME,
      keyOf(move.next),
      stage.reached('take-control') ? move.overrides : observing,
    );
    revision.addAfter(move.old, move.next, stage.says({ adopt: 'is new, and only observes' }));
    if (stage.reached('remove-old')) revision.remove(move.old, 'goes, and its cloud resources stay');
  }
}

/** One legacy XRD with its Compositions, claims and XRs. */
class Api {
  private readonly kinds: ReturnType<typeof kindsOfXrd>;
  private readonly xrd: KubeObject;
  private readonly pairs = new Map<string, Pair>();
  private renderers?: readonly [old: Renderer, next: Renderer];

  constructor(
    private readonly old: Manifest,
    private readonly compositions: readonly Manifest[],
    private readonly context: Context,
  ) {
    this.kinds = kindsOfXrd(old.object);
    const hasSecret =
      compositions.some(({ object }) =>
        recordsAt(composingInputOf(object), 'resources').some((each) => each.connectionDetails),
      ) || this.users().some(({ object }) => valueAt(object, 'spec', 'writeConnectionSecretToRef'));
    const xrd = namespacedXrd(old, context.groupFor(stringAt(old.object, 'spec', 'group') ?? ''), hasSecret);
    this.xrd = context.find(xrd)?.object ?? xrd;
  }

  /** Undefined if no Composition of it can be rewritten. */
  public handOver(): HandOver | undefined {
    for (const composition of this.compositions) this.pair(composition);
    if (this.pairs.size === 0) return undefined;
    for (const user of this.users()) unlessStopped(user, this.context, () => this.move(user));
    return (stage) => {
      for (const pair of this.pairs.values()) letGo(pair, stage);
      if (!stage.reached('adopt')) return;
      if (!this.context.find(this.xrd)) stage.revision.addAfter(this.old, this.xrd, stage.says({ adopt: 'is new' }));
      for (const pair of this.pairs.values()) takeOver(pair, stage);
    };
  }

  private users(): Manifest[] {
    const { tree } = this.context;
    const unclaimed = tree
      .all(this.kinds.xr)
      .filter(({ object }) => !valueAt(object, 'spec', 'claimRef') && !controllerOf(object));
    return [...tree.all(this.kinds.claim ?? ''), ...unclaimed];
  }

  private pair(old: Manifest): void {
    const { context } = this;
    const name = nameOf(old.object);
    const existing = context.find({ ...old.object, metadata: { name: namespacedName(name) } });
    if (existing) return void this.pairs.set(name, { old, next: existing.object, existing, moves: [] });
    const type = successorType(compositeTypeOf(old.object), this.xrd);
    const secretKeys = listAt(this.old.object, 'spec', 'connectionSecretKeys');
    const { draft, problems } = new NamespacedComposition(heirOf(old), { ...type, secretKeys }, context.schemas);
    const errors = problems.filter(isError);
    for (const problem of errors.length > 0 ? errors : problems) context.report.add(old, problem);
    if (errors.length === 0) this.pairs.set(name, { old, next: draft, moves: [] });
  }

  private move(user: Manifest): void {
    const { context } = this;
    const { object } = user;
    const isClaim = groupKindOf(object) === this.kinds.claim;
    const namespace = isClaim ? object.metadata?.namespace : context.namespace;
    if (!namespace) stop('It names no namespace.', 'Write the namespace that it runs in.');
    if (context.find(namespacedXr(user, this.xrd, namespace))) return;
    const running = context.exported.running(object, this.kinds.xr);
    const paused = running && [running.xr, ...running.composed].find(isPaused);
    if (paused) {
      stop(
        `Its ${paused.kind} ${nameOf(paused)} is paused, and would not let go.`,
        'Remove the annotation crossplane.io/paused first.',
      );
    }
    const policy =
      stringAt(running?.xr, 'spec', 'compositionUpdatePolicy') ??
      stringAt(object, 'spec', 'compositionUpdatePolicy') ??
      stringAt(this.old.object, 'spec', 'defaultCompositionUpdatePolicy');
    if (policy === 'Manual' || valueAt(object, 'spec', 'compositionRevisionSelector')) {
      stop(
        'It stays on a revision of its Composition, so it would not get the step that keeps its resources.',
        'Let it follow the latest revision first.',
      );
    }
    const [oldRenderer, nextRenderer] = (this.renderers ??= this.makeRenderers());
    const old = renderOld(oldRenderer, object, isClaim, running);
    const chosen = old[0]?.composition ?? '';
    const pair = this.pairs.get(chosen);
    if (!pair) stop(`Its Composition ${chosen} cannot be rewritten.`, 'See what is reported for that.');

    const next = namespacedXr(user, this.xrd, namespace, this.compositions.length > 1 ? chosen : undefined);
    const observed = running?.xr.status ? [{ ...next, status: running.xr.status }] : [];
    const names = recordsAt(composingInputOf(pair.old.object), 'resources').map(({ name }) => String(name));
    const composed = rendered(nextRenderer, { xr: next, observed });
    const overrides = overridesFor({ names, old, running, next: composed }, context.schemas);
    cautionAbout(user, Object.values(composed.resources), context);
    cautionAboutLinks(user, composed.resources, namespace, context);
    cautionAboutUsages([object, ...old.flatMap(({ xr, resources }) => [xr, ...Object.values(resources)])], context);
    pair.moves.push({ old: user, isClaim, next, overrides });
    const pinned = Object.entries(overrides).flatMap(([name, each]) =>
      Object.keys(each.forProvider ?? {}).map((key) => `${key} of "${name}"`),
    );
    if (pinned.length === 0) return;
    context.report.add(user, {
      rule: 'behaves-differently',
      message: `The new XR would compose another ${pinned.join(', ')}. The present values are fixed in the Composition's table.`,
      fix: 'To let such a field follow the XR again, remove it from the table.',
    });
  }

  private makeRenderers(): [Renderer, Renderer] {
    const { tree, schemas } = this.context;
    const shared = [...tree.all(FUNCTION), ...tree.all('EnvironmentConfig.apiextensions.crossplane.io')].map(
      ({ object }) => object,
    );
    return [
      new Renderer([...shared, this.old.object, ...this.compositions.map(asBeforeKeep)], schemas),
      new Renderer([...shared, this.xrd, ...[...this.pairs.values()].map(({ next }) => next)], schemas),
    ];
  }
}

/** For each legacy XRD that can be moved. The old XRD and its Compositions stay: deleting those deletes every XR. */
export function handOverApis(context: Context): Map<Manifest, HandOver> {
  const { tree, report } = context;
  const byKind = groupBy(tree.all(COMPOSITION), ({ object }) => groupKindOf(compositeTypeOf(object)));
  const handOvers = new Map<Manifest, HandOver>();
  for (const xrd of tree.all(XRD).filter(({ object }) => xrdScope(object) === 'LegacyCluster')) {
    const compositions = byKind.get(kindsOfXrd(xrd.object).xr) ?? [];
    if (compositions.length === 0) {
      report.add(xrd, {
        rule: 'not-handed-over',
        message: 'No Composition for it is in the input.',
        fix: 'Give migrate those too.',
      });
      continue;
    }
    const areSound = compositions.every((composition) => unlessStopped(composition, context, () => true));
    const handOver = areSound && unlessStopped(xrd, context, () => new Api(xrd, compositions, context).handOver());
    if (handOver) handOvers.set(xrd, handOver);
  }
  return handOvers;
}
