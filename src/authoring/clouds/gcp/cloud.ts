import { replaceAll, text, truncateAscii } from '../../compose/operators';
import type { AccountFacts, Cloud } from '../cloud';

export interface GcpFacts extends AccountFacts {
  /** `<project>.svc.id.goog`, in which Workload Identity names a ServiceAccount. */
  readonly workloadPool: string;
}

export const gcp: Cloud = {
  name: 'gcp',
  facts: ['workloadPool'],
  namePrefix: (fact) => text`${fact('name')}-`,
  // A label holds at most 63 characters and no dot. No Kubernetes name has an underscore.
  tagValue: (name) => truncateAscii(replaceAll(name, '.', '_'), 63),
  defaults: () => ({}),
};
