import { isRecord, type JsonRecord, type KubeObject, valueAt } from '../../../../base/manifest/object';
import { parseFieldPath } from '../../field-path';
import { type ConnectionDetails, FatalResult, type ObservedResource, within } from '../../function';
import { oneOf, required } from '../../input';
import { connectionSecret, toBase64 } from '../../secrets';
import { toJson } from './go-values';
import type { ConnectionDetail, SecretReference } from './input';
import { compilePatch, type Routes } from './patches';

const SOURCES: Readonly<Record<string, (detail: ConnectionDetail) => (live: ObservedResource) => unknown>> = {
  FromValue(detail) {
    const value = toBase64(required(detail.value, 'value'));
    return () => value;
  },
  FromConnectionSecretKey(detail) {
    const key = required(detail.fromConnectionSecretKey, 'fromConnectionSecretKey');
    return (live) => valueAt(live.connectionDetails, key);
  },
  FromFieldPath(detail) {
    const path = parseFieldPath(required(detail.fromFieldPath, 'fromFieldPath'));
    return (live) => {
      const value = valueAt(live.resource, ...path);
      return value === undefined ? undefined : toBase64(typeof value === 'string' ? value : toJson(value));
    };
  },
};

/** Gives the XR's connection details that one composed resource supplies so far. */
export function compileDetails(details: readonly ConnectionDetail[]): (live: ObservedResource) => ConnectionDetails {
  const readers = details.map((detail, index) =>
    within(`connectionDetails[${index}]`, () => ({
      read: oneOf(SOURCES, detail.type, 'type')(detail),
      name: required(detail.name || undefined, 'name'),
    })),
  );
  return (live) =>
    Object.fromEntries(
      readers
        .map(({ name, read }) => [name, read(live)] as const)
        .filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
    );
}

const REFERENCE_ROUTES: Routes = {
  FromCompositeFieldPath: ['composite', 'composed'],
  CombineFromComposite: ['composite', 'composed'],
};

function startingReference(xr: KubeObject, { name, namespace }: SecretReference): JsonRecord {
  const own = valueAt(xr, 'spec', 'writeConnectionSecretToRef');
  if (isRecord(own)) return own;
  if (name || namespace) return { name, namespace };
  return { name: `${xr.metadata?.name}-connection`, namespace: xr.metadata?.namespace };
}

/** The Secret that the function composes for an XR that cannot publish connection details itself. */
export function composeSecret(xr: KubeObject, details: ConnectionDetails, given: SecretReference = {}): KubeObject {
  let reference = startingReference(xr, given);
  for (const [index, each] of (given.patches ?? []).entries()) {
    reference = within(`writeConnectionSecretToRef.patches[${index}]`, () => {
      const patch = compilePatch(each, REFERENCE_ROUTES);
      const patched = patch.apply(xr, reference);
      if (!patched && (patch.required || patch.combines)) throw new FatalResult(`the XR has no ${patch.source}`);
      return patched ?? reference;
    });
  }
  return connectionSecret(reference, details);
}
