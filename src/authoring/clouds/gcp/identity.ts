import { ServiceAccount } from '../../../../imports/cloudplatform.gcp.m.upbound.io';
import { matching } from '../../resource/props';
import type { Account } from '../cloud';
import { controllerName, mintedPrefix } from '../controller-name';
import { PROJECT_ID } from './access';
import { gcp, type GcpFacts } from './cloud';

export const PROJECT = matching(
  PROJECT_ID,
  '6 to 30 lower-case letters, digits and dashes, starting with a letter',
  'acme-dev',
);
export const REGION = matching(/^[a-z]+-[a-z]+\d+$/, 'a GCP region', 'europe-west4');
export const EMAIL = /^([a-z][-a-z0-9]{4,28}[a-z0-9])@([a-z][-a-z0-9]{4,28}[a-z0-9])\.iam\.gserviceaccount\.com$/;

/** The service account that the module makes for a cluster's controller. */
export function controllerEmail(cluster: string, project: string): string {
  return `${controllerName(cluster, 30)}@${project}.iam.gserviceaccount.com`;
}

/** What a cluster has in a project, however it signs in there. A cluster outside GKE has no `workloadPool`. */
export function gcpAccount(
  cluster: string,
  place: Pick<GcpFacts, 'account' | 'region'> & Partial<Pick<GcpFacts, 'workloadPool'>>,
  email: string,
): Pick<Account, 'cloud' | 'exclusive' | 'addProbe'> & { readonly facts: GcpFacts; readonly accountId: string } {
  const [, accountId = '', home] = EMAIL.exec(email) ?? [];
  const namePrefix = mintedPrefix(cluster);
  return {
    cloud: gcp,
    // A composition that reads a missing fact is reported when it is offered.
    facts: { ...place, namePrefix } as GcpFacts,
    accountId,
    exclusive: [`the service account ${email}`, `the prefix ${namePrefix} in the project ${place.account}`],
    addProbe: (scope, id, metadata) =>
      new ServiceAccount(scope, id, {
        metadata,
        lifecycle: 'observe',
        externalName: accountId,
        forProvider: home === place.account ? {} : { project: home },
      }),
  };
}
