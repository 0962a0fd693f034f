import type { AccountFacts, Cloud } from '../cloud';

export interface AwsFacts extends AccountFacts {
  /** `aws`, `aws-cn` or `aws-us-gov`, as in an ARN. */
  readonly partition: string;
  /** The cluster's OIDC issuer URL. */
  readonly issuer: string;
  /** The issuer without `https://`, as a trust policy's condition keys spell it. */
  readonly oidcProvider: string;
  readonly oidcProviderArn: string;
  /** The start of every name that the cluster mints. It is never the start of another cluster's. */
  readonly namePrefix: string;
  /** The ARN of the boundary on every role and user that the cluster mints. */
  readonly permissionsBoundary: string;
}

export const aws: Cloud = {
  name: 'aws',
  facts: ['partition', 'issuer', 'oidcProvider', 'oidcProviderArn', 'namePrefix', 'permissionsBoundary'],
  namePrefix: (fact) => fact('namePrefix'),
  tagValue: (name) => name,
  defaults: ({ apiVersion, kind }, fact) =>
    apiVersion.startsWith('iam.') && (kind === 'Role' || kind === 'User')
      ? { permissionsBoundary: fact('permissionsBoundary') }
      : {},
};
