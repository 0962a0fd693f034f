import { ClusterProviderConfig, type ClusterProviderConfigSpecCredentials } from '../../../../imports/gcp.m.upbound.io';
import { suppress } from '../../../synth/suppress';
import { CloudAccount } from '../../accounts/cloud-account';
import type { Cluster } from '../../platform/cluster';
import { checkOptionalProp, checkProp, matching } from '../../resource/props';
import { block, type Block, code } from '../../terraform/hcl';
import { expecting } from '../../terraform/module';
import type { Account } from '../cloud';
import { providerWorkload } from '../controller-name';
import { SIGN_IN_FILES, TOKEN_FILE } from '../sign-in';
import { gcp, type GcpFacts } from './cloud';
import { controllerEmail, gcpAccount, PROJECT, REGION } from './identity';
import { type GcpController, gcpModule, mayActAsController } from './terraform';

export interface GcpProjectProps {
  /** The project's id, not its number or its display name. */
  readonly projectId: string;

  /**
   * From `gcloud projects describe --format 'value(projectNumber)'`, as a string.
   *
   * @default - a GKE cluster needs none; any other cluster must give it
   */
  readonly projectNumber?: string;

  /**
   * The region that compositions read as `scope.cluster.region`.
   *
   * @default - that of a GKE cluster; any other cluster must give one
   */
  readonly region?: string;
}

const PROJECT_NUMBER = matching(/^\d{1,19}$/, "the project's number, as a string", '123456789012');
const AUDIENCE = 'sts.googleapis.com';
const POOL = 'google_iam_workload_identity_pool.cluster';

interface SignIn extends Pick<Account, 'tokenAudience' | 'signInFiles'> {
  readonly credentials: ClusterProviderConfigSpecCredentials;
  readonly trust: readonly Block[];
}

function byImpersonation({ principal }: Account, email: string): SignIn {
  return {
    credentials: { source: 'ImpersonateServiceAccount', impersonateServiceAccount: { name: email } },
    trust: [mayActAsController('cluster', 'roles/iam.serviceAccountTokenCreator', `serviceAccount:${principal}`)],
  };
}

function poolFor({ cluster, facts, workload, accountId }: GcpController, number: string, issuer: string): Block[] {
  const project = facts.account;
  return [
    block(['data', 'google_project', 'this'], { project_id: project }),
    block(
      ['resource', 'google_iam_workload_identity_pool', 'cluster'],
      {
        project,
        workload_identity_pool_id: accountId,
        description: `The Crossplane providers of the cluster ${cluster}`,
      },
      expecting('data.google_project.this.number', number, `The projectNumber of ${project} is not ${number}.`),
    ),
    block(
      ['resource', 'google_iam_workload_identity_pool_provider', 'cluster'],
      {
        project,
        workload_identity_pool_id: code(`${POOL}.workload_identity_pool_id`),
        workload_identity_pool_provider_id: 'cluster',
        attribute_mapping: { 'google.subject': 'assertion.sub' },
        attribute_condition: `assertion.sub == '${workload.subject}'`,
      },
      block(['oidc'], { issuer_uri: issuer, allowed_audiences: [AUDIENCE] }),
    ),
    mayActAsController(
      'cluster',
      'roles/iam.workloadIdentityUser',
      code(`"principal://iam.googleapis.com/\${${POOL}.name}/subject/${workload.subject}"`),
    ),
  ];
}

/** The provider has no source for this, and takes Google's own description of it in the place of a key. */
function byFederation(controller: GcpController, email: string, number: string, issuer: string): SignIn {
  const file = `${controller.facts.account}.json`;
  const exchange = {
    type: 'external_account',
    audience: `//iam.googleapis.com/projects/${number}/locations/global/workloadIdentityPools/${controller.accountId}/providers/cluster`,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: 'https://sts.googleapis.com/v1/token',
    service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${email}:generateAccessToken`,
    credential_source: { file: TOKEN_FILE },
  };
  return {
    credentials: { source: 'Filesystem', fs: { path: `${SIGN_IN_FILES}/${file}` } },
    tokenAudience: AUDIENCE,
    signInFiles: { [file]: `${JSON.stringify(exchange, undefined, 2)}\n` },
    trust: poolFor(controller, number, issuer),
  };
}

/** A further GCP project. A GKE cluster reaches it by impersonation, and any other by Workload Identity Federation. */
export class GcpProject extends CloudAccount {
  constructor(cluster: Cluster, id: string, props: GcpProjectProps) {
    super(cluster, id, props, ['projectId', 'projectNumber', 'region']);
    this.useAccount((home) => {
      const own = home.cloud === gcp ? (home.facts as GcpFacts) : undefined;
      const project = checkProp(this, 'projectId', props.projectId, { ...PROJECT, example: 'acme-payments' });
      const region = checkProp(this, 'region', props.region ?? own?.region, REGION);
      const number = (own ? checkOptionalProp : checkProp)(this, 'projectNumber', props.projectNumber, PROJECT_NUMBER);

      const email = controllerEmail(cluster.name, project);
      const place = { account: project, region, workloadPool: own?.workloadPool };
      const { accountId, ...common } = gcpAccount(cluster.name, place, email);
      const workload = providerWorkload(cluster.name, 'gcp');
      const controller = { cluster: cluster.name, facts: common.facts, workload, accountId };
      const { credentials, trust, ...signIn } = own
        ? byImpersonation(home, email)
        : byFederation(controller, email, number ?? '', this.issuerOf(home));
      return {
        ...common,
        ...signIn,
        workload,
        terraform: (readDemand) => gcpModule(controller, trust, readDemand),
        addConfig: (scope, name) => {
          const config = new ClusterProviderConfig(scope, name, { spec: { projectID: project, credentials } });
          if (!own)
            suppress(
              config,
              'identity/static-credentials',
              "The file holds no key, only how to exchange the pod's token.",
            );
          return config;
        },
      };
    });
  }
}
