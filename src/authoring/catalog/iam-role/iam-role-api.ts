import type { Construct } from 'constructs';
import { CompositeApi, type Field, type ImplementationOptions, schema as s } from '../..';
import { type Access, type AccessTable, grantsIn, rejectUngranted, tableIn } from './access';
import { composeAws } from './aws';
import { composeAzure } from './azure';
import { composeGcp } from './gcp';
import { readAccess } from './read-access';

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

const COMPOSERS = { aws: composeAws, gcp: composeGcp, azure: composeAzure };

function implement(
  api: CompositeApi<Spec<string>, typeof STATUS>,
  table: AccessTable,
  options?: ImplementationOptions,
): void {
  for (const cloud of ['aws', 'gcp', 'azure'] as const) {
    api.compose(
      cloud,
      (composition, xr) => {
        rejectUngranted(composition, xr, table, cloud);
        // Each gets the scope of its own cloud.
        return { identity: COMPOSERS[cloud](composition as never, xr, table) };
      },
      options,
    );
  }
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
    const { table, mistakes } = readAccess(access);
    this.node.addValidation({ validate: () => mistakes });

    const api = this as unknown as CompositeApi<Spec<string>, typeof STATUS>;
    implement(api, tableIn(table));
    for (const environment of new Set(Object.values(table).flatMap((one) => Object.keys(one.environments ?? {})))) {
      implement(api, tableIn(table, environment), { name: environment, environments: [environment] });
    }
    this.restrict(({ environment }) =>
      Object.entries(tableIn(table, environment)).flatMap(([value, { tenants }]) =>
        tenants ? { field: 'access', value, tenants } : [],
      ),
    );
    this.needs({
      aws: ({ environment, tenants }) => ({ grants: grantsIn(tableIn(table, environment), 'aws', tenants) }),
      gcp: ({ environment, tenants }) => ({ grants: grantsIn(tableIn(table, environment), 'gcp', tenants) }),
      azure: ({ environment, tenants }) => ({ grants: grantsIn(tableIn(table, environment), 'azure', tenants) }),
    });
  }
}
