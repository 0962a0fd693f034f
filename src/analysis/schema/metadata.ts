import type { Schema } from '../../base/manifest/kind-schema';
import { type FieldPath, type JsonRecord, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, follows, LABEL_VALUE, type NameRule } from './names';
import { PATH_SEGMENT, QUALIFIED_NAME } from './names';
import { SchemaNode } from './node';
import { type Problem, type ProblemKind, quote } from './problem';

const STRING: Schema = { type: 'string' };
const STRINGS: Schema = { type: 'object', additionalProperties: STRING };
const INTEGER: Schema = { type: 'integer' };
const TIME: Schema = { type: 'string', format: 'date-time' };
const BOOLEAN: Schema = { type: 'boolean' };

export const OBJECT_META = SchemaNode.of({
  type: 'object',
  properties: {
    ...{ name: STRING, generateName: STRING, namespace: STRING, labels: STRINGS, annotations: STRINGS },
    ...{ uid: STRING, resourceVersion: STRING, selfLink: STRING, generation: INTEGER },
    ...{ creationTimestamp: TIME, deletionTimestamp: TIME, deletionGracePeriodSeconds: INTEGER },
    finalizers: { type: 'array', items: STRING },
    managedFields: { type: 'array', items: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    ownerReferences: {
      type: 'array',
      items: {
        type: 'object',
        required: ['apiVersion', 'kind', 'name', 'uid'],
        properties: {
          ...{ apiVersion: STRING, kind: STRING, name: STRING, uid: STRING },
          ...{ controller: BOOLEAN, blockOwnerDeletion: BOOLEAN },
        },
      },
    },
  },
});

const MAX_ANNOTATION_BYTES = 256 * 1024;

/** Kinds whose names are not DNS subdomains. */
const NAME_RULES = new Map<string, NameRule>([
  ['Namespace', DNS_LABEL],
  ['Service', DNS_1035_LABEL],
  ['StatefulSet.apps', DNS_LABEL],
  // The controller appends 11 characters to name each Job, and a Job's name becomes a label value.
  ['CronJob.batch', { ...DNS_SUBDOMAIN, maxLength: 52 }],
  ['Job.batch', { ...DNS_SUBDOMAIN, maxLength: 63 }],
  ...[
    ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map((kind) => `${kind}.rbac.authorization.k8s.io`),
    ...['Event', 'PodDisruptionBudget.policy', 'APIService.apiregistration.k8s.io', 'IPAddress.networking.k8s.io'],
    'CertificateSigningRequest.certificates.k8s.io',
  ].map((kind) => [kind, PATH_SEGMENT] as const),
]);

export function nameRuleOf(groupKind: string): NameRule {
  return NAME_RULES.get(groupKind) ?? DNS_SUBDOMAIN;
}

/** `what` is the role of the text, such as `label key`. Text of another type is left to the schema. */
export function checkName(text: unknown, rule: NameRule, what: string, path: FieldPath, into: Problem[]): void {
  if (typeof text !== 'string' || follows(rule, text)) return;
  const kind = (['label', 'annotation'] satisfies ProblemKind[]).find((word) => what.startsWith(word)) ?? 'name';
  if (text.length > rule.maxLength) {
    const message = `The ${what} has ${text.length} characters, and may have at most ${rule.maxLength}.`;
    into.push({ kind, path, message, fix: `Shorten it by ${text.length - rule.maxLength} or more.` });
  } else into.push({ kind, path, message: `${quote(text)} is not a valid ${what}.`, fix: `Use ${rule.description}.` });
}

export function checkLabels(labels: JsonRecord, path: FieldPath, into: Problem[]): void {
  for (const key of Object.keys(labels)) {
    const place = [...path, key];
    checkName(key, QUALIFIED_NAME, 'label key', place, into);
    checkName(labels[key], LABEL_VALUE, 'label value', place, into);
  }
}

export function checkLabelsAndAnnotations(metadata: JsonRecord, path: FieldPath, into: Problem[]): void {
  checkLabels(recordAt(metadata, 'labels'), [...path, 'labels'], into);
  let bytes = 0;
  for (const [key, value] of Object.entries(recordAt(metadata, 'annotations'))) {
    checkName(key.toLowerCase(), QUALIFIED_NAME, 'annotation key', [...path, 'annotations', key], into);
    bytes += key.length + (typeof value === 'string' ? Buffer.byteLength(value) : 0);
  }
  if (bytes <= MAX_ANNOTATION_BYTES) return;
  const message = `The annotations take ${bytes} bytes, and may take at most ${MAX_ANNOTATION_BYTES}.`;
  into.push({ kind: 'annotation', path: [...path, 'annotations'], message, fix: 'Move large values to a ConfigMap.' });
}

export interface MetadataRules {
  readonly name: NameRule;
  readonly nameRequired: boolean;
  /** The API server ignores the namespace of a cluster-scoped object. */
  readonly namespaced: boolean;
}

/** What the API server asks of metadata beyond its types. */
export function checkMetadata(metadata: JsonRecord, rules: MetadataRules, path: FieldPath, into: Problem[]): void {
  const { name, namespace } = metadata;
  const prefix = stringAt(metadata, 'generateName');
  if (name != null && name !== '') checkName(name, rules.name, 'name', [...path, 'name'], into);
  else if (!prefix && rules.nameRequired) {
    into.push({ kind: 'name', path: [...path, 'name'], message: 'The object has no name.', fix: 'Set metadata.name.' });
  }
  if (prefix) checkName(prefix.replace(/(?<=.)-$/, 'a'), rules.name, 'name prefix', [...path, 'generateName'], into);
  if (rules.namespaced && namespace) checkName(namespace, DNS_LABEL, 'namespace', [...path, 'namespace'], into);
  checkLabelsAndAnnotations(metadata, path, into);
  listAt(metadata, 'finalizers').forEach((finalizer, index) => {
    checkName(finalizer, QUALIFIED_NAME, 'finalizer', [...path, 'finalizers', index], into);
  });
}
