import { SYNC_WAVE } from '../../../../base/manifest/argocd';
import { APPLY_ORDER, isComponent } from '../../../../base/manifest/component-operator';
import { describeRef, type FieldPath, refOf, valueAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { type Parting, partingOf, type Placement, titleOf, type Unit } from '../../../gitops';
import { isArgoCd } from '../../../gitops/argocd/application';
import type { Violation } from '../../rule';
import type { ClusterView } from '../../view';

/** Something that an object cannot do without. */
export interface Need {
  readonly user: Placement;
  /** Such as `the Function "kcl"`. */
  readonly what: string;
  /** Any one of these is enough. */
  readonly suppliers: readonly Placement[];
  /** Whether the user's wave cannot end without it: its apply fails, or a health check waits. */
  readonly blocks: boolean;
}

export const WAVE_FIELD: FieldPath = ['metadata', 'annotations', SYNC_WAVE];

export function describe({ object }: Manifest): string {
  return describeRef(refOf(object));
}

/** What a unit does that has no manifest: installing a chart, or creating its namespace before all else. */
export function actOf(unit: Unit, phase: number): Placement {
  return { ...unit.placement, unit, phase, wave: 0, waves: [...unit.placement.waves, 0] };
}

export function placementsOf(cluster: ClusterView, manifests: readonly Manifest[]): Placement[] {
  return manifests.flatMap((manifest) => cluster.deployment.placementOf(manifest) ?? []);
}

export interface Timing extends Parting {
  readonly supplier: Placement;
}

/** How the earliest supplier stands to the user. Undefined if one comes before it, or waves do not relate the two. */
export function timingOf({ user, suppliers }: Pick<Need, 'user' | 'suppliers'>): Timing | undefined {
  let best: Timing | undefined;
  for (const supplier of suppliers) {
    const parting = partingOf(supplier, user);
    if (!parting || parting.order < 0) return undefined;
    if (!best || parting.order < best.order) best = { ...parting, supplier };
  }
  return best;
}

function stageOf({ phase, wave }: Placement): string {
  return phase === 0 ? `wave ${wave}` : `a ${phase < 0 ? 'PreSync' : 'PostSync'} hook`;
}

/** The unit that leads to `placement`, and whose own object is `step`. */
function unitAt(step: Placement, { unit }: Placement): Unit | undefined {
  return !unit || unit.placement === step ? unit : unitAt(step, unit.placement);
}

function position(step: Placement, end: Placement): string {
  const unit = unitAt(step, end);
  if (!unit) return stageOf(step);
  return step.awaits ? titleOf(unit) : `${titleOf(unit)}, in ${stageOf(step)}`;
}

/** Whatever their waves, Argo CD moves an Application's Namespaces and CRDs ahead of its objects that use them. */
export function isMovedAhead({ user, suppliers }: Pick<Need, 'user' | 'suppliers'>): boolean {
  return suppliers.some(({ unit }) => unit === user.unit);
}

/** Reports a need that is met only in a later wave. */
export function* lateness(need: Need): Iterable<Violation> {
  const timing = timingOf(need);
  if (!timing || timing.order === 0) return;
  const { user, what, blocks } = need;
  if (timing.first.awaits?.has(timing.second)) {
    const [needy, needed] = [position(timing.second, user), position(timing.first, timing.supplier)];
    yield {
      object: user.manifest,
      severity: blocks ? 'error' : 'warning',
      message: `It comes with ${needy}, but needs ${what}, which comes with ${needed}. That one waits for this one.`,
      fix: 'Turn the dependency round.',
    };
    return;
  }
  // Of a root and a plain object beside it, nothing shows that one sync applies both.
  if (!timing.first.unit && isArgoCd(timing.first.manifest.object, 'Application') !== !!user.unit) return;
  const statesWave = ({ manifest }: Placement): boolean => valueAt(manifest.object, ...WAVE_FIELD) !== undefined;
  if (!timing.isOneSync && !(statesWave(timing.first) && statesWave(timing.second))) return;
  // An Application that nothing waits for lets the later wave through, and may catch up on a retry.
  const isStuck = blocks && unitAt(timing.second, user)?.gated !== false;
  const outcome = isStuck
    ? 'On a new cluster that wave never starts, because the earlier one never ends.'
    : 'On a new cluster it fails until then.';
  const doubt = timing.isOneSync ? '' : ' That holds if one Application syncs both folders.';
  const isOperator = !!user.unit && isComponent(user.unit.manifest.object);
  const field = isOperator ? ['metadata', 'annotations', APPLY_ORDER] : WAVE_FIELD;
  yield {
    object: user.manifest,
    field: timing.second === user ? field : undefined,
    ...(isOperator && { fix: 'Move it to a Component that depends on the one with what it needs.' }),
    severity: isStuck && timing.isOneSync ? 'error' : 'warning',
    message:
      `It comes with ${position(timing.second, user)}, but needs ${what}, ` +
      `which comes with ${position(timing.first, timing.supplier)}. ${outcome}${doubt}`,
  };
}

/**
 * Reports that something is absent. In part of a platform that is worth a word only if `hasPeers`: others of its sort
 * are there, so this is where it would be.
 */
export function* absence(cluster: ClusterView, hasPeers: boolean, violation: Violation): Iterable<Violation> {
  if (cluster.complete) yield violation;
  else if (hasPeers) yield { ...violation, severity: 'warning' };
}
