import { expect } from 'vitest';
import { admit, type AdmissionRequest, type AdmissionUser } from '../../../src/analysis/admission';
import { groupsOf } from '../../../src/analysis/admission/user';
import type { KubeObject } from '../../../src/base/manifest/object';
import { type Api, ApiError, type Live } from './api';
import { waitFor } from './wait';

const RBAC = 'rbac.authorization.k8s.io';

export const impersonate = (api: Api, user: AdmissionUser) => api.as({ name: user.name, groups: groupsOf(user) });

/** Gives a user their `rules`, and waits until those hold. */
export async function grant(api: Api, id: string, { name, rules = [] }: AdmissionUser) {
  const base = { apiVersion: `${RBAC}/v1`, metadata: { name: `test:${id}` } };
  await api.apply({ ...base, kind: 'ClusterRole', rules });
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: base.metadata.name };
  await api.apply({ ...base, kind: 'ClusterRoleBinding', roleRef, subjects: [{ apiGroup: RBAC, kind: 'User', name }] });
  const [{ apiGroups, resources, verbs }] = rules as [(typeof rules)[number]];
  const resourceAttributes = { group: apiGroups[0], resource: resources[0], verb: verbs[0] };
  const body = { spec: { user: name, resourceAttributes } };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  await waitFor(`${name}'s rights`, async () => (await api.request('POST', path, { body })).status.allowed);
}

/** Sends a request as a dry run. Its `oldObject` must be stored already. */
export async function askServer(admin: Api, request: AdmissionRequest & { user: AdmissionUser }) {
  const { object, oldObject, operation, subresource } = request;
  const api = impersonate(admin, request.user);
  const warnings: string[] = [];
  const options = { dryRun: true, subresource, onWarning: (warning: string) => void warnings.push(warning) };
  try {
    if (operation === 'DELETE') await api.delete(object, options);
    else if (!oldObject) await api.create(object, options);
    else {
      const { uid, resourceVersion } = (await admin.get(object)).metadata;
      const value = { ...object, metadata: { ...object.metadata, uid, resourceVersion } } as Live;
      const fields = Object.entries(value).map(([field, part]) => ({ op: 'add', path: `/${field}`, value: part }));
      await api.patch(object, fields, options);
    }
    return { warnings: warnings.filter((warning) => warning.includes('ValidatingAdmissionPolicy')) };
  } catch (error) {
    if (!(error instanceof ApiError && error.message.includes('ValidatingAdmissionPolicy'))) throw error;
    return { denial: error.message, warnings: [] };
  }
}

/** The server and `admit` agree on the verdict, the policy, the binding and the words. Returns the server's answer. */
export async function expectSameVerdict(api: Api, request: Parameters<typeof askServer>[1], from: KubeObject[]) {
  const real = await askServer(api, request);
  const { denials, warnings, notChecked } = admit(request, from);
  expect(notChecked).toEqual([]);
  const [first] = denials;
  expect(real.denial?.replace(/^.*?(?=ValidatingAdmissionPolicy)/, '')).toBe(
    first &&
      `ValidatingAdmissionPolicy '${first.policy}' with binding '${first.binding}' denied request: ${first.message}`,
  );
  if (first) return real;
  expect(real.warnings.map((warning) => warning.replace(/\\(.)/g, '$1')).sort()).toEqual(
    warnings
      .map(({ policy, binding, message }) => `'${policy}' with binding '${binding}': ${message}`)
      .map((text) => `299 - "Validation failed for ValidatingAdmissionPolicy ${text}"`)
      .sort(),
  );
  return real;
}
