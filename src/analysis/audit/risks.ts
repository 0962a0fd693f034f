import { cloudOfGroup, managedFacts } from '../../base/crossplane/managed';
import type { AuditCategory, AuditRisk, AuditVerb } from './types';

export const VERBS: readonly AuditVerb[] = ['create', 'change', 'delete'];

/** The gravest first. */
export const RISKS: readonly AuditRisk[] = [
  'mints-identity',
  'deletes-data',
  'makes-public',
  'chooses-credentials',
  'unknown',
];

export const CLOUD_RISKS = RISKS.slice(0, 3);

export type RisksByVerb = Readonly<Record<AuditVerb, readonly AuditRisk[]>>;

/** By service, the start of a kind or its plural. Granting rights to an identity counts as minting one. */
const IDENTITY: Readonly<Record<string, RegExp>> = {
  'iam.aws': /^(?!accountalias|servercertificate)/,
  'eks.aws': /^(?:podidentityassociation|access|identityproviderconfig|clusterauth)/,
  'ssoadmin.aws': /^/,
  'identitystore.aws': /^/,
  'rolesanywhere.aws': /^/,
  'iam.gcp': /^/,
  'cloudplatform.gcp': /^serviceaccount|iam(?:member|binding|polic|customrole)/,
  'storage.gcp': /^hmackey/,
  'managedidentity.azure': /^/,
  'authorization.azure': /role/,
};

const PUBLIC: Readonly<Record<string, RegExp>> = {
  's3.aws': /^(?:bucket(?:polic|acl|publicaccess|ownership|website|object(?!lock))|object)/,
  's3control.aws': /polic|publicaccess/,
  'rds.aws': /^(?:cluster)?(?:instance|snapshot)s?$/,
  'ecr.aws': /polic/,
  'ec2.aws': /^(?:amilaunchpermission|snapshotcreatevolumepermission)/,
  'storage.gcp': /iam|acl|accesscontrol/,
  'bigquery.gcp': /iam|^dataset/,
  'sql.gcp': /^databaseinstance/,
  'storage.azure': /^(?:account|container)/,
};

/** Expires or overwrites data that another resource holds. */
const EXPIRY = /^(?:bucketlifecycleconfiguration|lifecyclepolic|managementpolic)/;

function onWrite(risks: readonly AuditRisk[], onDelete: readonly AuditRisk[] = []): RisksByVerb {
  return { create: risks, change: risks, delete: onDelete };
}

export function sortRisks(risks: Iterable<AuditRisk>): AuditRisk[] {
  const present = new Set(risks);
  return RISKS.filter((risk) => present.has(risk));
}

/** `word` is the kind or, if `isKind` is false, a plural or `*`. */
export function risksOfManaged(group: string, word: string, isKind: boolean): RisksByVerb {
  const service = group.replace(/\.(?:m\.)?upbound\.io$/, '');
  const lower = word.toLowerCase();
  const matches = (table: Readonly<Record<string, RegExp>>): boolean =>
    Object.hasOwn(table, service) && (word === '*' || table[service]?.test(lower) === true);
  const holdsData = managedFacts({ apiVersion: `${group}/v1`, kind: word }).data === 'holds';
  const when = (applies: boolean, risk: AuditRisk): AuditRisk[] => (applies ? [risk] : []);
  const doubt = when(!isKind || !cloudOfGroup(group), 'unknown');
  return onWrite(
    [
      ...when(matches(IDENTITY) || /\.azuread$/.test(service), 'mints-identity'),
      ...when(EXPIRY.test(lower), 'deletes-data'),
      ...when(matches(PUBLIC), 'makes-public'),
      ...doubt,
    ],
    [...when(holdsData, 'deletes-data'), ...when(lower.includes('publicaccessblock'), 'makes-public'), ...doubt],
  );
}

/** Whoever writes a Composition or a package chooses what the controller does. Deleting a definition deletes its objects. */
export function risksOfPlatformKind(category: AuditCategory, kind: string): RisksByVerb {
  if (category === 'provider-config') return onWrite(['chooses-credentials']);
  if (kind.endsWith('ResourceDefinition') || kind.startsWith('Configuration')) {
    return onWrite(kind.startsWith('Managed') ? [] : CLOUD_RISKS, ['deletes-data']);
  }
  if (kind === 'EnvironmentConfig') return onWrite(['unknown']);
  return onWrite(kind === 'ManagedResourceActivationPolicy' ? [] : CLOUD_RISKS);
}

/** A claim does what its composed resources do. Changing it can take one of them away. */
export function risksOfClaim(composed: readonly RisksByVerb[], isWhole: boolean): RisksByVerb {
  const of = (...verbs: AuditVerb[]): AuditRisk[] =>
    sortRisks([
      ...composed.flatMap((risks) => verbs.flatMap((verb) => risks[verb])),
      ...(isWhole ? [] : RISKS.slice(-1)),
    ]);
  return { create: of('create'), change: of(...VERBS), delete: of('delete') };
}

/** The least gravity of a cloud risk that is taken directly. It outweighs all else together. */
export const REACHES_CLOUD = 100;

/** Higher is graver. What a Composition bounds ranks below the same risk taken directly. */
export function gravity(risks: readonly AuditRisk[], category?: AuditCategory): number {
  const weight = risks.reduce((sum, risk) => sum + 2 ** (RISKS.length - RISKS.indexOf(risk)), 0);
  const isDirect = category !== 'claim';
  return (
    weight + (isDirect ? 1 : 0) + (isDirect && risks.some((risk) => CLOUD_RISKS.includes(risk)) ? REACHES_CLOUD : 0)
  );
}
