import type { ApiObject } from 'cdk8s';
import { isProviderOwnKind } from '../../base/crossplane/managed';
import { groupKindOf, groupOf, type JsonRecord } from '../../base/manifest/object';
import type { Builder } from './builder';
import { call, type Expression, isObserved, isOptional, literal, read, readsOf, STRING } from './expression';
import type { Composed } from './model';
import { stop } from './recording';
import { toExpression } from './reference';

export type Entries = readonly (readonly [key: Expression, value: Expression])[];

export const RESOURCE_NAME = 'gotemplating.fn.crossplane.io/composition-resource-name';
export const READY = 'gotemplating.fn.crossplane.io/ready';

/** The built-in kinds that function-auto-ready can judge. The others never report `Ready`. */
const JUDGED = new Set(
  (
    'ConfigMap Namespace PersistentVolumeClaim Pod Secret Service ServiceAccount DaemonSet.apps Deployment.apps ' +
    'ReplicaSet.apps StatefulSet.apps CronJob.batch Job.batch HorizontalPodAutoscaler.autoscaling Ingress.networking.k8s.io'
  ).split(' '),
);

function neverReportsReady(object: ApiObject, { schemas }: Builder): boolean {
  if (JUDGED.has(groupKindOf(object))) return false;
  const definition = schemas.find(object);
  if (!definition) return !groupOf(object).includes('.');
  return definition.origin === 'built-in' || isProviderOwnKind(object.kind) || !definition.schema.properties?.status;
}

export function entriesOf(expression: Expression | undefined, what: string): Entries {
  if (!expression) return [];
  if (expression.op === 'dict' && expression.entries.every(([key]) => key.op === 'literal')) return expression.entries;
  return stop(
    'compose/wrong-type',
    `The keys of ${what} cannot come from a reference: through them a claim could steer Crossplane.`,
    'Write the keys out. Their values can be references.',
  );
}

export function memberOf(entries: Entries, name: string): Expression | undefined {
  return entries.find(([key]) => key.op === 'literal' && key.value === name)?.[1];
}

/** The entries with these members set. One that is undefined is removed. */
export function withMembers(entries: Entries, members: Readonly<Record<string, Expression | undefined>>): Entries {
  const kept = entries.filter(([key]) => key.op !== 'literal' || !Object.hasOwn(members, String(key.value)));
  return [
    ...kept,
    ...Object.entries(members).flatMap(([name, value]) => (value ? [[literal(name), value] as const] : [])),
  ];
}

export function dict(entries: Entries): Expression {
  return { op: 'dict', entries };
}

function encoded(value: Expression): Expression {
  const base64 = call(
    'b64enc',
    STRING,
    value.op === 'read' && value.schema.type === 'string' ? value : { op: 'text', parts: [value] },
  );
  if (!isOptional(value)) return base64;
  if (value.op === 'onlyIf') return { ...value, value: encoded(value.value) };
  const present = value.op === 'read' ? encoded({ ...value, optional: false }) : call('b64enc', STRING, value);
  return { op: 'onlyIf', test: { op: 'isSet', value }, value: present };
}

function isConnectionDetail(value: Expression): boolean {
  return value.op === 'read' && value.root.from === 'connection';
}

/** `stringData` cannot be observed again, so a value in it could not be held. */
function asSecret(entries: Entries): Entries {
  const data = entriesOf(memberOf(entries, 'data'), "a Secret's data");
  const plain = entriesOf(memberOf(entries, 'stringData'), "a Secret's data");
  const all = [
    ...data.map(([key, value]) => [key, isConnectionDetail(value) ? encoded(value) : value] as const),
    ...plain.map(([key, value]) => [key, encoded(value)] as const),
  ];
  return withMembers(entries, { stringData: undefined, data: dict(all) });
}

export function requireNoSecret(value: Expression, where: string): void {
  if (!readsOf(value).some((found) => isObserved(found) && found.root.from === 'connection')) return;
  stop(
    'compose/secret-exposed',
    `A connection detail is written to ${where}, where whoever can read that sees it.`,
    'Put it in `scope.secret(…)`, and refer to that Secret by name.',
  );
}

/** What the template writes for one resource. */
export function desiredOf(resource: Composed, json: JsonRecord, builder: Builder): Entries {
  const { object, id, name } = resource;
  let entries = entriesOf(toExpression(json), 'an object');
  const isSecret = groupKindOf(object) === 'Secret';
  if (isSecret) entries = asSecret(entries);
  requireNoSecret(dict(isSecret ? withMembers(entries, { data: undefined }) : entries), `"${id}"`);

  const metadata = entriesOf(memberOf(entries, 'metadata'), 'metadata');
  const exists: Expression = { op: 'isSet', value: read({ from: 'observed', resource: object }, [], {}) };
  const isReadyOnceObserved = builder.readyOnceObserved.has(object) || neverReportsReady(object, builder);
  const annotations = withMembers(entriesOf(memberOf(metadata, 'annotations'), 'metadata.annotations'), {
    [RESOURCE_NAME]: name,
    ...(isReadyOnceObserved && { [READY]: { op: 'onlyIf', test: exists, value: literal('True') } }),
  });
  return withMembers(entries, { metadata: dict(withMembers(metadata, { annotations: dict(annotations) })) });
}

/** A provider publishes connection details only to a Secret that the resource names. */
export function withConnectionSecret(entries: Entries, name: Expression): Entries {
  const spec = entriesOf(memberOf(entries, 'spec'), 'spec');
  if (memberOf(spec, 'writeConnectionSecretToRef')) return entries;
  return withMembers(entries, {
    spec: dict(withMembers(spec, { writeConnectionSecretToRef: dict(withMembers([], { name })) })),
  });
}
