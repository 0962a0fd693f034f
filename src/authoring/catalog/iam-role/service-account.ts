import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { asString, type Input } from '../..';
import type { IamRoleClaim } from './access';

/** The Kubernetes ServiceAccount whose pods get the identity. `binding` is the annotations that say which. */
export function addServiceAccount(scope: Construct, xr: IamRoleClaim, binding: Record<string, Input<string>>): void {
  const annotations = Object.fromEntries(Object.entries(binding).map(([key, value]) => [key, asString(value)]));
  new ApiObject(scope, 'service-account', {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: asString(xr.spec.serviceAccountName), annotations },
  });
}
