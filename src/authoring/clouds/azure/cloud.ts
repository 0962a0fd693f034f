import { text } from '../../compose/operators';
import type { AccountFacts, Cloud } from '../cloud';

export interface AzureFacts extends AccountFacts {
  /** The cluster's OIDC issuer URL. */
  readonly issuer: string;
  readonly tenantId: string;
  /** The resource group that holds the cluster's identities. */
  readonly resourceGroup: string;
}

export const azure: Cloud = {
  name: 'azure',
  facts: ['issuer', 'tenantId', 'resourceGroup'],
  namePrefix: (fact) => text`${fact('name')}-`,
  tagValue: (name) => name,
  defaults: () => ({}),
};
