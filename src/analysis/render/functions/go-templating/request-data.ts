import { type JsonRecord, setKey } from '../../../../base/manifest/object';
import type { ConnectionDetails, FunctionRequest, Requirement } from '../../function';

interface AnyResource {
  readonly resource: JsonRecord;
  readonly ready?: boolean;
  readonly connectionDetails?: ConnectionDetails;
}

/** Protobuf's JSON leaves out a map that is empty. */
function mapField<T>(entries: Iterable<readonly [string, T]>, encode: (value: T) => unknown): JsonRecord | undefined {
  let encoded: JsonRecord | undefined;
  for (const [name, value] of entries) setKey((encoded ??= {}), name, encode(value));
  return encoded;
}

function resourceData({ resource, ready, connectionDetails = {} }: AnyResource): JsonRecord {
  return {
    resource,
    connectionDetails: mapField(Object.entries(connectionDetails), String),
    ready: ready === undefined ? undefined : ready ? 'READY_TRUE' : 'READY_FALSE',
  };
}

function stateData(state: { composite?: AnyResource; resources: ReadonlyMap<string, AnyResource> }): JsonRecord {
  return {
    composite: state.composite && resourceData(state.composite),
    resources: mapField(state.resources, resourceData),
  };
}

export function requirementsData(required: Iterable<readonly [string, Requirement]>): JsonRecord | undefined {
  return mapField(required, ({ matches }) =>
    matches.length > 0 ? { items: matches.map((resource) => ({ resource })) } : {},
  );
}

/** The dot of a template: the request as protobuf's JSON spells it. The engine skips what is undefined. */
export function requestData(
  { observed, desired, context, required, credentials }: FunctionRequest,
  input: JsonRecord,
): JsonRecord {
  const requiredResources = requirementsData(required);
  return {
    meta: {},
    observed: stateData(observed),
    desired: stateData(desired),
    input,
    context,
    requiredResources,
    extraResources: requirementsData([...required].filter(([, { selector }]) => selector.extra)) ?? requiredResources,
    credentials: mapField(credentials, (data) => ({
      credentialData: { data: mapField(Object.entries(data), String) },
    })),
  };
}
