import type { CloudName } from '../../base/crossplane/managed';
import { aws, type AwsFacts } from './aws/cloud';
import { azure, type AzureFacts } from './azure/cloud';
import type { AccountFacts, Cloud, CommonFacts } from './cloud';
import { gcp, type GcpFacts } from './gcp/cloud';

export const CLOUDS: Readonly<Record<CloudName, Cloud>> = { aws, azure, gcp };

/** Which clusters an implementation of an API is for. */
export type Target = CloudName | 'any';

/** What `scope.cluster` holds. */
export type ClusterFacts<On extends Target> = CommonFacts &
  { aws: AwsFacts; azure: AzureFacts; gcp: GcpFacts; any: AccountFacts }[On];
