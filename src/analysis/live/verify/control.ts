// The negative control: requests that the guardrails must refuse, beside a twin that they must admit.
import { groupOf, type KubeObject, recordAt, refOf, valueAt } from '../../../base/manifest/object';
import { admit } from '../../admission';
import { isManaged } from '../../render/settle/observed-object';
import { ApiError } from '../client';
import type { LiveCluster } from '../cluster';
import type { Declared } from '../declared';
import { Unmet } from '../wait';
import { type Canary, describe } from './canary';

const STRANGER = 'not-the-platforms';
const FIX = 'fix: Turn the guardrails on, out of warn-only mode, and sync the compositions chart.';

interface BadRequest {
  readonly what: string;
  readonly object: KubeObject;
}

function badRequests({ claim, composed }: Canary): BadRequest[] {
  const chooser = { ...recordAt(claim, 'spec'), crossplane: { compositionRef: { name: STRANGER } } };
  const resources = Object.values(composed).filter((object) => isManaged(object));
  return [
    { what: 'a claim that chooses its Composition', object: { ...claim, spec: chooser } },
    ...resources.slice(0, 1).map(({ apiVersion, kind, spec }) => ({
      what: 'a managed resource with another provider config',
      object: {
        ...{ apiVersion, kind, metadata: claim.metadata },
        spec: {
          forProvider: valueAt(spec, 'forProvider'),
          providerConfigRef: { ...recordAt(spec, 'providerConfigRef'), name: STRANGER },
        },
      },
    })),
  ];
}

export function controlOffline(canary: Canary, { objects, folder }: Declared): string {
  const user = { name: 'admin', groups: ['system:masters'] };
  const [denial] = admit({ object: canary.claim, user }, objects).denials;
  if (denial) throw new Unmet(`The policies in ${folder} refuse the good claim: ${denial.message}`);
  const requests = badRequests(canary);
  for (const { what, object } of requests) {
    if (admit({ object, user }, objects).denials.length > 0) continue;
    throw new Unmet(`The policies in ${folder} admit ${what}.\n${FIX}`);
  }
  return `The policies in ${folder} refuse ${requests.map(({ what }) => what).join(', and ')}.`;
}

/** Each is a dry run, so a request that is wrongly admitted stores nothing. */
export async function controlLive(canary: Canary, { objects }: Declared, cluster: LiveCluster): Promise<string> {
  await cluster.create(canary.claim, { dryRun: true });
  const requests = badRequests(canary);
  for (const { what, object } of requests) {
    try {
      await cluster.create(object, { dryRun: true });
    } catch (error) {
      // A refusal by RBAC or by the schema proves nothing of the guardrail.
      if (error instanceof ApiError && error.message.includes('ValidatingAdmissionPolicy')) continue;
      throw error;
    }
    throw new Unmet(`The cluster admits ${what}.\n${FIX}`);
  }
  // The others do not stop whoever may run this, so only their presence can be shown.
  for (const guardrail of objects.filter((object) => groupOf(object) === 'admissionregistration.k8s.io')) {
    if (!(await cluster.get(refOf(guardrail)))) throw new Unmet(`The cluster lacks ${describe(guardrail)}.\n${FIX}`);
  }
  return `The cluster refuses ${requests.map(({ what }) => what).join(', and ')}.`;
}
