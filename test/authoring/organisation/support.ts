import {
  AwsAccount,
  AzureSubscription,
  type Cluster,
  GcpProject,
  IamRoleApi,
  Platform,
  StaticSiteApi,
} from 'crosswave';
import { objectsOf } from 'crosswave/testing';
import { admit } from '../../../src/analysis/admission';
import { serviceAccountUser } from '../../../src/analysis/admission/user';
import { readHcl } from '../clouds/fixtures';

export const GKE_ISSUER = 'https://container.googleapis.com/v1/projects/acme-dev/locations/europe-west4/clusters/west';
export const PAYMENTS = '444455556666';
export const AZURE = {
  subscriptionId: '44444444-4444-4444-4444-444444444444',
  tenantId: '55555555-5555-5555-5555-555555555555',
  clientId: '66666666-6666-6666-6666-666666666666',
  resourceGroup: 'payments',
  region: 'northeurope',
};

export const onAws = (cluster, props = {}, id = 'payments') =>
  new AwsAccount(cluster, id, { accountId: PAYMENTS, region: 'eu-west-1', ...props });
export const onGcp = (cluster, props = {}, id = 'payments') =>
  new GcpProject(cluster, id, { projectId: 'acme-payments', projectNumber: '1234', region: 'europe-west1', ...props });
export const onAzure = (cluster, props = {}, id = 'payments') =>
  new AzureSubscription(cluster, id, { ...AZURE, ...props });

export const rolesApi = (scope, access = {}) =>
  new IamRoleApi<string>(Platform.of(scope), 'iam-role', { group: 'platform.acme.io', access });
export const sitesApi = (scope) => new StaticSiteApi(Platform.of(scope), 'site', { group: 'platform.acme.io' });

/** The blocks of the module of a further account or, with no name, of the cluster's own. */
export function moduleOf(cluster: Cluster, account?: string) {
  return readHcl(cluster.output()!.texts.get(`terraform/${account ? `accounts/${account}/` : ''}main.tf`)!);
}

export const policyIn = (main) => ({ policy: main['aws_iam_role_policy.controller'].policy });

export const CROSSPLANE = serviceAccountUser('crossplane-system', 'crossplane');
const TEAM = { name: 'ann', rules: [] };

/** The messages with which the cluster's admission policies refuse a request. */
export function refusals(cluster: Cluster, request: { object; oldObject?; operation?; user? }) {
  const { denials, notChecked } = admit({ user: TEAM, ...request }, objectsOf(cluster));
  if (notChecked.length > 0) throw new Error(JSON.stringify(notChecked));
  return denials.map(({ message }) => message);
}
