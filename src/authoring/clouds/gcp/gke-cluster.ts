import type { Construct } from 'constructs';
import { ClusterProviderConfig } from '../../../../imports/gcp.m.upbound.io';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkOptionalProp, checkProp, matching } from '../../resource/props';
import { providerWorkload } from '../controller-name';
import { checkGroup } from '../read-needs';
import { issuerUrl } from '../sign-in';
import { controllerEmail, EMAIL, gcpAccount, PROJECT, REGION } from './identity';
import { DENY_EXCEPTION_FILE, denyException, gkeModule } from './terraform';

export interface GkeClusterProps extends ClusterProps {
  /** The project's id, not its number or its display name. */
  readonly projectId: string;
  readonly region: string;

  /**
   * `https://container.googleapis.com/v1/projects/<project>/locations/<location>/clusters/<name>`, for an account in
   * another cloud to trust.
   *
   * @default - the cluster reaches only GCP
   */
  readonly oidcIssuer?: string;

  /**
   * A service account that the controller already has.
   *
   * @default - synth writes a Terraform module that makes one
   */
  readonly existingIdentity?: { readonly email: string };
}

const ISSUER = issuerUrl('https://container.googleapis.com/v1/projects/acme-dev/locations/europe-west4/clusters/dev');

/** A GKE cluster, whose providers reach its project through Workload Identity. */
export class GkeCluster extends Cluster {
  constructor(scope: Construct, id: string, props: GkeClusterProps) {
    super(scope, id, props, ['projectId', 'region', 'oidcIssuer', 'existingIdentity']);
    const project = checkProp(this, 'projectId', props.projectId, PROJECT);
    const region = checkProp(this, 'region', props.region, REGION);
    const existing = checkGroup(this, 'existingIdentity', props.existingIdentity, ['email']);

    const ours = controllerEmail(this.name, project);
    const email = existing
      ? checkProp(this, 'existingIdentity.email', existing.email, matching(EMAIL, "a service account's email", ours))
      : ours;
    const workload = providerWorkload(this.name, 'gcp');
    const place = { account: project, region, workloadPool: `${project}.svc.id.goog` };
    const { accountId, ...common } = gcpAccount(this.name, place, email);
    const controller = { cluster: this.name, facts: common.facts, workload, accountId };

    this.useAccount({
      ...common,
      workload,
      issuer: checkOptionalProp(this, 'oidcIssuer', props.oidcIssuer, ISSUER),
      principal: email,
      texts: [[DENY_EXCEPTION_FILE, `${denyException(email)}\n`]],
      nextStep: `If your organisation denies IAM policy changes, have it except the principal in \`${DENY_EXCEPTION_FILE}\`.`,
      terraform: existing ? undefined : (readDemand) => gkeModule(controller, readDemand),
      serviceAccountAnnotations: { 'iam.gke.io/gcp-service-account': email },
      addConfig: (chart, name) =>
        new ClusterProviderConfig(chart, name, {
          spec: { projectID: project, credentials: { source: 'InjectedIdentity' } },
        }),
    });
  }
}
