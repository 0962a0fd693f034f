import type { SchemaRegistry } from '../../schema/registry';
import { isEqualFilled } from '../../template/tape';
import { PipelineError } from '../errors';
import type { ObservedResource, ObservedState } from '../function';
import { givenDetails } from '../observed';
import { reconcile, type Reconciled, type Reconciler } from '../reconcile';
import { connectionSecretRef } from '../secrets';
import type { RenderOptions } from '../types';
import { madeUpDetails } from './connection-details';
import { isManaged, madeUpObject } from './observed-object';

const MOST_ROUNDS = 100;
/** Most XRs are at rest by then, so shapes are compared only afterwards. */
const USUAL_ROUNDS = 4;
/** A value takes a round or two for each resource that it passes through, so only a long run of changes means no end. */
const MOST_ROUNDS_WITH_ONE_SHAPE = 20;

export interface Settled {
  readonly last: Reconciled;
  /** What the last reconcile saw. */
  readonly observed: ObservedState;
  /** The resources that were observed and not desired in any round, which Crossplane deletes at once. */
  readonly dropped: ReadonlySet<string>;
}

export interface SettleOptions extends Pick<RenderOptions, 'connectionDetails'> {
  /**
   * For a caller that wants only what is composed, by a pipeline that reads nothing that a reconcile writes to the XR.
   * It saves the last reconcile, which could change nothing else.
   */
  readonly resourcesOnly?: boolean;
}

/** Which resources and fields there are, and whether the XR is ready, without the values. */
function shapeOf({ xr, resources, ready }: Reconciled): string {
  return (
    JSON.stringify([xr.status, Object.fromEntries(resources)], (_, value: unknown) =>
      typeof value === 'object' ? value : 0,
    ) + ready
  );
}

/** Stands in for the API server and the controllers between two reconciles. */
class Cluster {
  private readonly applied = new Map<string, unknown>();

  constructor(
    private readonly reconciler: Reconciler,
    private readonly schemas: SchemaRegistry,
    private readonly options: Pick<RenderOptions, 'connectionDetails'>,
  ) {}

  public apply(result: Reconciled, before: ObservedState): ObservedState {
    const resources = new Map<string, ObservedResource>();
    for (const [name, desired] of result.resources) {
      const live = before.resources.get(name);
      if (live && isEqualFilled(desired, this.applied.get(name))) {
        resources.set(name, live);
        continue;
      }
      const { resource, isNew } = madeUpObject(desired, live?.resource, this.schemas.find(desired));
      const known = isNew ? {} : (live?.connectionDetails ?? {});
      const madeUp =
        connectionSecretRef(resource) && madeUpDetails(resource, this.reconciler.pipeline.connectionKeys());
      resources.set(name, {
        resource,
        connectionDetails: { ...madeUp, ...known, ...givenDetails(this.options, name) },
      });
      this.applied.set(name, desired);
    }
    const publishes = this.reconciler.legacy && connectionSecretRef(result.xr);
    return {
      composite: { resource: result.xr, connectionDetails: publishes ? result.connectionDetails : {} },
      resources,
    };
  }

  public warnings({ resources }: Reconciled): string[] {
    return [...resources.values()]
      .filter((resource) => isManaged(resource) && !this.schemas.find(resource))
      .map(
        ({ apiVersion, kind }) =>
          `the input has no CRD for ${kind} in ${apiVersion}, so little of its status is made up`,
      );
  }
}

/** Reconciles again and again, with made-up observed values for whatever was applied, until nothing changes. */
export function settle(
  reconciler: Reconciler,
  start: ObservedState,
  schemas: SchemaRegistry,
  options: SettleOptions,
): Settled {
  const cluster = new Cluster(reconciler, schemas, options);
  const dropped = new Set<string>();
  const unrepeatable: string[] = [];
  let [observed, shape, roundsWithShape] = [start, '', 0];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const last = reconcile(reconciler, observed);
    for (const name of observed.resources.keys()) if (!last.resources.has(name)) dropped.add(name);
    unrepeatable.push(...last.unrepeatable);
    const next = cluster.apply(last, observed);
    const isAtRest = options.resourcesOnly
      ? isEqualFilled(next.resources, observed.resources)
      : isEqualFilled(next, observed);
    const nextShape = isAtRest || round < USUAL_ROUNDS ? '' : shapeOf(last);
    roundsWithShape = nextShape && nextShape === shape ? roundsWithShape + 1 : 0;
    if (isAtRest || roundsWithShape >= MOST_ROUNDS_WITH_ONE_SHAPE) {
      const restless = isAtRest ? [] : ['some values change on every reconcile'];
      const warnings = [...last.warnings, ...cluster.warnings(last), ...restless];
      return { last: { ...last, warnings, unrepeatable }, observed, dropped };
    }
    [observed, shape] = [next, nextShape];
  }
  const culprits = dropped.size > 0 ? ` These are deleted along the way: ${[...dropped].join(', ')}.` : '';
  throw new PipelineError(start.composite.resource, {
    rule: 'render/never-settles',
    message: `Composition ${reconciler.pipeline.name} still adds or removes resources or fields after ${MOST_ROUNDS} reconciles.${culprits}`,
    fix: 'Compose a resource whether or not it is observed, and do not make one for each that is.',
  });
}
