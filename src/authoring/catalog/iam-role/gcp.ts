import type { ApiObject } from 'cdk8s';
import { Usage } from 'crosswave/crossplane/protection';
import { ProjectIAMMember, ServiceAccount, ServiceAccountIAMMember } from 'crosswave/gcp/cloudplatform';
import { BucketIAMMember } from 'crosswave/gcp/storage';
import { type ComposeScope, type Ref, text } from '../..';
import { type AccessTable, grantId, type IamRoleClaim, wantedGrants } from './access';
import { addServiceAccount } from './service-account';

function reference({ apiVersion, kind, name }: ApiObject): {
  apiVersion: string;
  kind: string;
  resourceRef: { name: string };
} {
  return { apiVersion, kind, resourceRef: { name } };
}

/** A Google service account that the ServiceAccount uses through Workload Identity. Returns its email. */
export function composeGcp(scope: ComposeScope<'gcp'>, xr: IamRoleClaim, table: AccessTable): Ref<string> {
  const account = new ServiceAccount(scope, 'account', {
    forProvider: { description: text`IamRole ${xr.namespace}/${xr.name} on ${scope.cluster.name}` },
  });
  new ServiceAccountIAMMember(scope, 'workload-identity', {
    forProvider: {
      serviceAccountId: text`projects/${scope.cluster.account}/serviceAccounts/${account.atProvider.email}`,
      role: 'roles/iam.workloadIdentityUser',
      member: text`serviceAccount:${scope.cluster.workloadPool}[${xr.namespace}/${xr.spec.serviceAccountName}]`,
    },
  });

  const grants = Object.entries(table).map(([name, { gcp }]) => [name, gcp] as const);
  for (const { id, grant, isWanted } of wantedGrants(xr, table, grants, ({ role, bucket }) => grantId(role, bucket))) {
    scope.when(isWanted, () => {
      const { role, bucket } = grant;
      const member = text`serviceAccount:${account.atProvider.email}`;
      const binding =
        bucket === undefined
          ? new ProjectIAMMember(scope, id, { forProvider: { project: scope.cluster.account, role, member } })
          : new BucketIAMMember(scope, id, { forProvider: { bucket, role, member } });
      // If the account went first, GCP would rename the member to `deleted:…`, and the binding would stay for good.
      const order = new Usage(scope, `${id}-usage`, {
        spec: { of: reference(account), by: reference(binding), replayDeletion: true },
      });
      scope.readyOnceCreated(order);
    });
  }

  addServiceAccount(scope, xr, { 'iam.gke.io/gcp-service-account': account.atProvider.email });
  return account.atProvider.email;
}
