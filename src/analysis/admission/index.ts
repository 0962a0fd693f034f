import { groupKindOf, type KubeObject } from '../../base/manifest/object';
import { groupBy } from '../gitops/collections';
import { SchemaRegistry } from '../schema/registry';
import { Admission } from './admission';
import type { AdmissionRequest, AdmissionResult } from './types';

export type { AccessRule, AdmissionRequest, AdmissionResult, AdmissionUser, PolicyMessage } from './types';

/**
 * What the ValidatingAdmissionPolicies among `from` say of a request. `from` also gives them their bindings, parameters
 * and Namespaces, and the CRDs and XRDs that name and default a kind. Neither RBAC nor the schema is checked here.
 */
export function admit(
  request: AdmissionRequest,
  from: readonly KubeObject[],
  schemas = SchemaRegistry.standard(),
): AdmissionResult {
  const byKind = groupBy(from, groupKindOf);
  return new Admission({ schemas: schemas.with(from), all: (kind) => byKind.get(kind) ?? [] }).admit(request);
}
