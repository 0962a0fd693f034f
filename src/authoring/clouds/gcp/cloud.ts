import { replaceAll, truncateAscii } from '../../compose/operators';
import type { AccountFacts, Cloud } from '../cloud';

export interface GcpFacts extends AccountFacts {
  /** `<project>.svc.id.goog`, in which Workload Identity names a ServiceAccount. */
  readonly workloadPool: string;
  /** The start of every bucket's name that the cluster mints. A shorter name, such as a service account's, may cut it. */
  readonly namePrefix: string;
}

export const gcp: Cloud = {
  name: 'gcp',
  facts: ['workloadPool', 'namePrefix'],
  namePrefix: (fact) => fact('namePrefix'),
  // A label holds at most 63 characters and no dot. No Kubernetes name has an underscore.
  tagValue: (name) => truncateAscii(replaceAll(name, '.', '_'), 63),
  defaults: () => ({}),
};
