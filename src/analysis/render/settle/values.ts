import { type CloudName, cloudOfGroup, managedFacts } from '../../../base/crossplane/managed';
import type { Schema } from '../../../base/manifest/kind-schema';
import { groupOf, type JsonRecord, type KubeObject, stringAt } from '../../../base/manifest/object';
import { sha256 } from '../../../base/text';
import { derive } from '../../template/tape';
import { FIXED_TIME } from '../conditions';
import { stableUid } from '../uid';

/** The resource that values are made up for. */
export interface Subject {
  readonly kind: string;
  /** `Role.iam.aws`, for the namespaced and the legacy group alike. */
  readonly type: string;
  readonly cloud: CloudName | undefined;
  /** The first label of its API group. */
  readonly service: string;
  readonly externalName: string;
  /** Its name in the cloud. */
  readonly name: string;
  /** What its `forProvider` says of where it is. */
  readonly region?: string;
  readonly project?: string;
  readonly path?: string;
  readonly resourceGroup?: string;
}

const ACCOUNT = '123456789012';
const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';
/** Some kinds nest a dozen levels deep, and no Composition waits for a value down there. */
const DEEPEST = 6;

/** A provider defaults the external name to the object's. Where the cloud assigns it, two namespaces get two. */
export function subjectOf(object: KubeObject, knownExternalName: string | undefined): Subject {
  const group = groupOf(object);
  const { name = '', namespace, generateName } = object.metadata ?? {};
  const { naming } = managedFacts(object);
  const isUnique = generateName !== undefined || !namespace || (naming && !naming.field);
  const externalName = knownExternalName ?? (isUnique ? name : `${name}-${sha256(namespace).slice(0, 8)}`);
  const asked = (field: string): string | undefined => stringAt(object, 'spec', 'forProvider', field);
  return {
    kind: object.kind,
    type: `${object.kind}.${group.replace(/\.(?:m\.)?upbound\.io$/, '')}`,
    cloud: cloudOfGroup(group),
    service: group.split('.')[0] ?? '',
    externalName,
    name: (naming?.field && asked(naming.field)) ?? externalName,
    region: asked('region') ?? asked('location'),
    project: asked('project'),
    path: asked('path'),
    resourceGroup: asked('resourceGroupName'),
  };
}

const seedOf = ({ type, externalName }: Subject, field: string): string => `${type}\0${externalName}\0${field}`;

export const digestOf = (subject: Subject, field: string): string => sha256(seedOf(subject, field));

export const hostOf = (subject: Subject): string =>
  `${subject.kind.toLowerCase()}-${digestOf(subject, 'host').slice(0, 10)}.example.com`;

export function addressOf(subject: Subject): string {
  return `10.${Buffer.from(digestOf(subject, 'address').slice(0, 6), 'hex').join('.')}`;
}

const regionOf = ({ region }: Subject): string => region ?? 'us-east-1';
const projectOf = ({ project }: Subject): string => project ?? 'example-project';
const emailOf = (subject: Subject): string => `${subject.name}@${projectOf(subject)}.iam.gserviceaccount.com`;
const accountPath = (subject: Subject): string => `projects/${projectOf(subject)}/serviceAccounts/${emailOf(subject)}`;

function arnOf(subject: Subject): string {
  const { type, service, kind, name, path } = subject;
  if (type === 'Bucket.s3.aws') return `arn:aws:s3:::${name}`;
  const region = service === 'iam' ? '' : regionOf(subject);
  return `arn:aws:${service}:${region}:${ACCOUNT}:${kind.toLowerCase()}${(service === 'iam' && path) || '/'}${name}`;
}

function azureIdOf({ type, service, kind, name, resourceGroup }: Subject): string {
  const groups = `/subscriptions/${SUBSCRIPTION}/resourceGroups`;
  if (type === 'ResourceGroup.azure') return `${groups}/${name}`;
  return `${groups}/${resourceGroup ?? 'example'}/providers/Microsoft.${service}/${kind}/${name}`;
}

type MakeString = (subject: Subject, field: string) => string;

/** Top-level fields with a form of their own, by `type field` or `cloud field`. */
const PARTICULAR: Readonly<Record<string, MakeString>> = {
  'AccessKey.iam.aws id': (subject) => `AKIA${digestOf(subject, 'id').slice(0, 16).toUpperCase()}`,
  'Policy.iam.aws id': arnOf,
  'aws arn': arnOf,
  'ServiceAccount.cloudplatform.gcp email': emailOf,
  'ServiceAccount.cloudplatform.gcp member': (subject) => `serviceAccount:${emailOf(subject)}`,
  'ServiceAccount.cloudplatform.gcp id': accountPath,
  'ServiceAccount.cloudplatform.gcp name': accountPath,
  'Bucket.storage.gcp url': ({ name }) => `gs://${name}`,
  'gcp project': projectOf,
  'azure id': azureIdOf,
  'azure tenantId': () => SUBSCRIPTION,
};

/** By the field's path, in order. The first that matches counts. */
const BY_NAME: readonly (readonly [RegExp, MakeString])[] = [
  [/^id$/, ({ externalName }) => externalName],
  [/^name$/, ({ name }) => name],
  [/^arn$/, arnOf],
  [/(?:\.arn|Arns?)$/, (subject, field) => `${arnOf(subject)}/${field}`],
  [/(?:^|\.)(?:account|owner)Id$/, () => ACCOUNT],
  [/(?:^|\.)(?:client|principal|object)Id$/, (subject, field) => stableUid(seedOf(subject, field))],
  [/(?:^|\.)(?:region|location)$|Region$/, regionOf],
  [/(?:url|uri|issuer|selfLink)$/i, (subject) => `https://${hostOf(subject)}`],
  [/(?:\bip|Ip|[iI]pAddress)$/, addressOf],
  [/(?:endpoint|address|host|hostname|domain|domainName|dnsName|fqdn)$/i, hostOf],
  [/email$/i, (subject) => `admin@${hostOf(subject)}`],
  [/(?:Date|Time|Timestamp|At)$/, () => FIXED_TIME],
  [/(?:^p|\.p|P)olicy$|Json$/, () => '{}'],
  // Templates decode these.
  [/(?:\.data|Data)$/, (subject, field) => Buffer.from(digestOf(subject, field), 'hex').toString('base64')],
];

function stringFor([path, subject]: readonly [readonly string[], Subject]): string {
  const field = path.join('.');
  const make =
    PARTICULAR[`${subject.type} ${field}`] ??
    PARTICULAR[`${subject.cloud} ${field}`] ??
    BY_NAME.find(([pattern]) => pattern.test(field))?.[1];
  return make?.(subject, field) ?? `${path.at(-1)?.toLowerCase()}-${digestOf(subject, field).slice(0, 12)}`;
}

export function madeUpString(path: readonly string[], subject: Subject): string {
  return derive('made up', [path, subject], stringFor);
}

function madeUpValue(schema: Schema, path: readonly string[], subject: Subject): unknown {
  if (schema.default !== undefined) return schema.default;
  if (schema.enum) return schema.enum[0];
  switch (schema.type) {
    case 'string':
      return schema.format === 'date-time' ? FIXED_TIME : madeUpString(path, subject);
    case 'integer':
    case 'number':
      return schema.minimum ?? (/(?:^p|P)ort$/.test(path.at(-1) ?? '') ? 443 : 1);
    case 'boolean':
      return false;
    case 'array':
      return [schema.items && madeUpValue(schema.items, path, subject)].filter((item) => item !== undefined);
    default:
      return schema.type === 'object' ? madeUpFields(schema, subject, path) : undefined;
  }
}

const WITHOUT_SCHEMA: Schema = { properties: { id: { type: 'string' }, arn: { type: 'string' } } };

/** A value for each field of an object's schema. It depends on the subject's kind and external name, not on the run. */
export function madeUpFields(schema: Schema | undefined, subject: Subject, path: readonly string[] = []): JsonRecord {
  const fields = path.length < DEEPEST ? Object.entries((schema ?? WITHOUT_SCHEMA).properties ?? {}) : [];
  return Object.fromEntries(
    fields
      .filter(([field]) => path.length > 0 || !['conditions', 'claimConditionTypes'].includes(field))
      .map(([field, member]) => [field, madeUpValue(member, [...path, field], subject)] as const)
      .filter(([, value]) => value !== undefined),
  );
}
