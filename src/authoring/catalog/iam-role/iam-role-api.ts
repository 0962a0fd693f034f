import type { Construct } from 'constructs';
import { CompositeApi, type Field, schema as s } from '../..';
import { type Access, type AccessTable, grantsIn, rejectUngranted } from './access';
import { composeAws } from './aws';
import { composeAzure } from './azure';
import { composeGcp } from './gcp';

export interface IamRoleApiProps<Name extends string> {
  /** A domain of yours, such as `platform.acme.io`. */
  readonly group: string;

  /** What each name grants. A claim asks for access by these names, and can get nothing else. */
  readonly access: Readonly<Record<Name, Access>>;

  /** @default 'v1alpha1' */
  readonly version?: string;
}

type Spec<Name> = {
  serviceAccountName: Field<string, string, 'required'>;
  access: Field<readonly Name[], readonly Name[], 'defaulted'>;
};

const STATUS = {
  identity: s.string({ description: "The role's ARN, the Google service account's email, or the Azure client id." }),
};

function specFor<Name extends string>(names: readonly Name[]): Spec<Name> {
  return {
    serviceAccountName: s.string({
      description: 'The Kubernetes ServiceAccount to create. Only its pods can use the identity.',
      pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$',
      maxLength: 63,
      // A composed object keeps its first name.
      immutable: true,
      rules: [{ rule: "self != 'default'", message: 'every pod that names no ServiceAccount would get the identity' }],
    }),
    access: s.array(names.length > 0 ? s.enum(names) : (s.string() as Field<Name, Name>), {
      description: "What the identity may do, by the platform's names.",
      unique: true,
      default: [],
      maxItems: names.length === 0 ? 0 : undefined,
    }),
  };
}

const isObject = (value: unknown): value is object => typeof value === 'object' && !!value && !Array.isArray(value);

/** Synth runs without the type checker, so the shape is checked here. `needs` checks each grant's fields. */
function mistakesIn(name: string, access: unknown): string[] {
  if (!/^[a-z0-9][-a-z0-9]{0,62}$/.test(name)) {
    return [`The access name "${name}" must be at most 63 lower-case letters, digits and dashes.`];
  }
  if (!isObject(access)) return [`The access "${name}" must be an object with a list of grants for each cloud.`];
  return Object.entries(access).flatMap(([cloud, grants = []]: [string, unknown]) => {
    if (!['aws', 'azure', 'gcp'].includes(cloud)) {
      return [`The access "${name}" names the cloud "${cloud}". The clouds are aws, azure and gcp.`];
    }
    const isGrant = (grant: unknown): boolean =>
      isObject(grant) && (cloud === 'aws' || ('role' in grant && typeof grant.role === 'string'));
    if (Array.isArray(grants) && grants.every(isGrant)) return [];
    return [`The access "${name}" needs a list of ${cloud === 'aws' ? 'statements' : 'roles'} for ${cloud}.`];
  });
}

/** The kind `IamRole`: a cloud identity that one Kubernetes ServiceAccount can use, on AWS, GCP or Azure. */
export class IamRoleApi<Name extends string = string> extends CompositeApi<Spec<Name>, typeof STATUS> {
  constructor(scope: Construct, id: string, { access, version = 'v1alpha1', ...props }: IamRoleApiProps<Name>) {
    super(scope, id, {
      ...props,
      version,
      kind: 'IamRole',
      description: 'A cloud identity for one Kubernetes ServiceAccount.',
      spec: specFor(Object.keys(access ?? {}).sort() as Name[]),
      status: STATUS,
      columns: [{ name: 'IDENTITY', jsonPath: '.status.identity' }],
    });
    const entries = Object.entries<Access>(isObject(access) ? access : {});
    const table: AccessTable = Object.fromEntries(entries.filter((entry) => mistakesIn(...entry).length === 0));
    const mistakes = isObject(access)
      ? entries.flatMap((entry) => mistakesIn(...entry))
      : ['The prop `access` must be an object that says what each access name grants.'];
    this.node.addValidation({ validate: () => mistakes });

    const api = this as unknown as CompositeApi<Spec<string>, typeof STATUS>;
    api.compose('aws', (composition, xr) => {
      rejectUngranted(composition, xr, table, 'aws');
      return { identity: composeAws(composition, xr, table) };
    });
    api.compose('gcp', (composition, xr) => {
      rejectUngranted(composition, xr, table, 'gcp');
      return { identity: composeGcp(composition, xr, table) };
    });
    api.compose('azure', (composition, xr) => {
      rejectUngranted(composition, xr, table, 'azure');
      return { identity: composeAzure(composition, xr, table) };
    });
    this.needs({
      aws: { grants: grantsIn(table, 'aws') },
      gcp: { grants: grantsIn(table, 'gcp') },
      azure: { grants: grantsIn(table, 'azure') },
    });
  }
}
