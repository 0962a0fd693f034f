import type { Construct } from 'constructs';
import { ServiceAccount } from '../../../../imports/cloudplatform.gcp.m.upbound.io';
import { ClusterProviderConfig } from '../../../../imports/gcp.m.upbound.io';
import { Cluster, type ClusterProps } from '../../platform/cluster';
import { checkProp, matching } from '../../resource/props';
import { controllerName } from '../controller-name';
import { gcp, type GcpFacts } from './cloud';

export interface GkeClusterProps extends ClusterProps {
  /** The project's id, not its number or its display name. */
  readonly projectId: string;
  readonly region: string;
}

const PROJECT_ID = matching(
  /^[a-z][-a-z0-9]{4,28}[a-z0-9]$/,
  '6 to 30 lower-case letters, digits and dashes, starting with a letter',
  'acme-dev',
);
const REGION = matching(/^[a-z]+-[a-z]+\d+$/, 'a GCP region', 'europe-west4');

/** A GKE cluster, whose providers reach its project through Workload Identity. */
export class GkeCluster extends Cluster {
  constructor(scope: Construct, id: string, props: GkeClusterProps) {
    super(scope, id, props, ['projectId', 'region']);
    const project = checkProp(this, 'projectId', props.projectId, PROJECT_ID);
    const region = checkProp(this, 'region', props.region, REGION);

    const accountId = controllerName(this.name, 30);
    const facts: GcpFacts = { account: project, region, workloadPool: `${project}.svc.id.goog` };

    this.account = {
      cloud: gcp,
      facts,
      serviceAccountAnnotations: {
        'iam.gke.io/gcp-service-account': `${accountId}@${project}.iam.gserviceaccount.com`,
      },
      addConfig: (chart, name) =>
        new ClusterProviderConfig(chart, name, {
          spec: { projectID: project, credentials: { source: 'InjectedIdentity' } },
        }),
      addProbe: (chart, probeId, metadata) =>
        new ServiceAccount(chart, probeId, {
          metadata,
          lifecycle: 'observe',
          externalName: accountId,
          forProvider: {},
        }),
    };
  }
}
