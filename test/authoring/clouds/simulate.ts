import { runSimulation } from '@cloud-copilot/iam-simulate';
import { ACCOUNT, IAM } from './fixtures';

export interface Policies {
  readonly policy: object;
  readonly boundary?: object;
}

/** What a published model of IAM says. It refuses a policy, an action or a kind of resource that IAM does not have. */
export async function isAllowed({ policy, boundary }: Policies, action: string, resource: string, context = {}) {
  const response = await runSimulation(
    {
      identityPolicies: [{ name: 'policy', policy }],
      permissionBoundaryPolicies: boundary && [{ name: 'boundary', policy: boundary }],
      serviceControlPolicies: [],
      resourceControlPolicies: [],
      request: {
        action,
        principal: `${IAM}:role/caller`,
        resource: { accountId: ACCOUNT, resource },
        contextVariables: context,
      },
    },
    {},
  );
  if (response.resultType === 'error') throw new Error(`${action} on ${resource}: ${JSON.stringify(response.errors)}`);
  return response.overallResult === 'Allowed';
}
