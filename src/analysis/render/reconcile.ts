import { type JsonRecord, type KubeObject, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { asComposed } from './composed';
import { withMachinery } from './composite';
import { AVAILABLE, SYNCED, withConditions } from './conditions';
import type { Condition, ConnectionDetails, ObservedState } from './function';
import type { ObjectIndex } from './object-index';
import type { Pipeline, PipelineOutput } from './pipeline';

/** What stays the same from one reconcile of an XR to the next. */
export interface Reconciler {
  readonly pipeline: Pipeline;
  readonly objects: ObjectIndex;
  readonly legacy: boolean;
}

export interface Reconciled extends Pick<PipelineOutput, 'warnings' | 'missing' | 'unrepeatable'> {
  readonly xr: KubeObject;
  /** In order of composition resource name. */
  readonly resources: ReadonlyMap<string, KubeObject>;
  readonly ready: boolean;
  /** The XR's own. Only a legacy XR publishes them. */
  readonly connectionDetails: ConnectionDetails;
}

const RESPONSIVE: Condition = { type: 'Responsive', status: 'True', reason: 'WatchCircuitClosed' };
const CREATING: Condition = { type: 'Ready', status: 'False', reason: 'Creating' };
/** The conditions that every reconcile sets, whatever the pipeline says. */
export const OWN_CONDITIONS: ReadonlySet<unknown> = new Set([RESPONSIVE.type, SYNCED.type, AVAILABLE.type]);
const NAMES_SHOWN = 3;

function listSome(names: readonly string[]): string {
  if (names.length < NAMES_SHOWN) return names.join(', ');
  const shown = names.slice(0, NAMES_SHOWN);
  const last = names.length > NAMES_SHOWN ? `${names.length - NAMES_SHOWN} more` : shown.pop();
  return `${shown.join(', ')}, and ${last}`;
}

function readyCondition({ desired }: PipelineOutput): Condition {
  if (desired.composite?.ready !== undefined) return desired.composite.ready ? AVAILABLE : CREATING;
  const unready = [...desired.resources].filter(([, { ready }]) => !ready).map(([name]) => name);
  return unready.length === 0 ? AVAILABLE : { ...CREATING, message: `Unready resources: ${listSome(unready.sort())}` };
}

export function withResourceRefs(xr: KubeObject, legacy: boolean, resources: Iterable<KubeObject>): KubeObject {
  const resourceRefs = [...resources]
    .map(({ apiVersion, kind, metadata }) => {
      const namespace = xr.metadata?.namespace ? undefined : metadata?.namespace;
      const name = metadata?.name;
      const reference = namespace ? { apiVersion, kind, name, namespace } : { apiVersion, kind, name };
      return { reference, key: `${apiVersion}${kind}${name ?? ''}${namespace ?? ''}` };
    })
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ reference }) => reference);
  return withMachinery(xr, legacy, { resourceRefs });
}

/** Status is applied server-side, so a field that the pipeline leaves out goes. Conditions stay. */
function statusOf(xr: KubeObject, output: PipelineOutput, ready: Condition): JsonRecord {
  const status = recordAt(output.desired.composite?.resource, 'status');
  const custom = output.conditions.filter(({ type }) => type !== RESPONSIVE.type);
  const existing = [...listAt(status, 'conditions'), ...listAt(xr, 'status', 'conditions')];
  const typed = existing.filter((condition) => stringAt(condition, 'type'));
  return { ...status, conditions: withConditions(typed, [RESPONSIVE, ...custom, SYNCED, ready]) };
}

/** One pass of Crossplane v2.3's composite reconciler. */
export function reconcile({ pipeline, objects, legacy }: Reconciler, observed: ObservedState): Reconciled {
  const xr = observed.composite.resource;
  const output = pipeline.run(observed, objects);
  const warnings = [...output.warnings];
  const warn = (message: string): void => void warnings.push(message);
  const resources = new Map(
    [...output.desired.resources]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, { resource }]) => {
        const live = observed.resources.get(name)?.resource;
        return [name, asComposed(resource, { xr, name, live, warn })];
      }),
  );
  const ready = readyCondition(output);
  return {
    xr: { ...withResourceRefs(xr, legacy, resources.values()), status: statusOf(xr, output, ready) },
    resources,
    ready: ready === AVAILABLE,
    connectionDetails: output.desired.composite?.connectionDetails ?? {},
    warnings,
    missing: output.missing,
    unrepeatable: output.unrepeatable,
  };
}
