import type { Construct } from 'constructs';
import { ServiceAccount } from '../../../../imports/cloudplatform.gcp.m.upbound.io';
import { ClusterProviderConfig } from '../../../../imports/gcp.m.upbound.io';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkProp, matching } from '../../resource/props';
import { controllerName, mintedPrefix, providerWorkload } from '../controller-name';
import { checkGroup } from '../read-needs';
import { PROJECT_ID } from './access';
import { gcp, type GcpFacts } from './cloud';
import { DENY_EXCEPTION_FILE, denyException, gcpModule } from './terraform';

export interface GkeClusterProps extends ClusterProps {
  /** The project's id, not its number or its display name. */
  readonly projectId: string;
  readonly region: string;

  /**
   * A service account that the controller already has.
   *
   * @default - synth writes a Terraform module that makes one
   */
  readonly existingIdentity?: { readonly email: string };
}

const PROJECT = matching(
  PROJECT_ID,
  '6 to 30 lower-case letters, digits and dashes, starting with a letter',
  'acme-dev',
);
const REGION = matching(/^[a-z]+-[a-z]+\d+$/, 'a GCP region', 'europe-west4');
const EMAIL = /^([a-z][-a-z0-9]{4,28}[a-z0-9])@([a-z][-a-z0-9]{4,28}[a-z0-9])\.iam\.gserviceaccount\.com$/;

/** A GKE cluster, whose providers reach its project through Workload Identity. */
export class GkeCluster extends Cluster {
  constructor(scope: Construct, id: string, props: GkeClusterProps) {
    super(scope, id, props, ['projectId', 'region', 'existingIdentity']);
    const project = checkProp(this, 'projectId', props.projectId, PROJECT);
    const region = checkProp(this, 'region', props.region, REGION);
    const existing = checkGroup(this, 'existingIdentity', props.existingIdentity, ['email']);

    const ours = `${controllerName(this.name, 30)}@${project}.iam.gserviceaccount.com`;
    const email = existing
      ? checkProp(this, 'existingIdentity.email', existing.email, matching(EMAIL, "a service account's email", ours))
      : ours;
    const [, accountId = '', home] = EMAIL.exec(email) ?? [];
    const workload = providerWorkload(this.name, 'gcp');
    const namePrefix = mintedPrefix(this.name);
    const facts: GcpFacts = { account: project, region, workloadPool: `${project}.svc.id.goog`, namePrefix };
    const controller = { cluster: this.name, facts, workload, accountId };

    this.useAccount({
      cloud: gcp,
      facts,
      workload,
      exclusive: [`the service account ${email}`, `the prefix ${namePrefix} in the project ${project}`],
      texts: [[DENY_EXCEPTION_FILE, `${denyException(email)}\n`]],
      terraform: existing ? undefined : (readDemand) => gcpModule(controller, readDemand),
      serviceAccountAnnotations: { 'iam.gke.io/gcp-service-account': email },
      addConfig: (chart, name) =>
        new ClusterProviderConfig(chart, name, {
          spec: { projectID: project, credentials: { source: 'InjectedIdentity' } },
        }),
      addProbe: (chart, probeId, metadata) =>
        new ServiceAccount(chart, probeId, {
          metadata,
          lifecycle: 'observe',
          externalName: accountId,
          forProvider: home === project ? {} : { project: home },
        }),
    });
  }
}
