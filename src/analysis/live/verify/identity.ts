// The ServiceAccount that a claim binds to a cloud identity, and a pod that proves it.
import { groupKindOf, type KubeObject, listAt, recordAt, refOf, stringAt } from '../../../base/manifest/object';
import { annotationOf } from '../state';
import { Unmet, waitUntil } from '../wait';
import { type Canary, describe } from './canary';
import type { Trial } from './trial';

interface Mechanism {
  readonly annotation: string;
  readonly image: string;
  /** Gets a token, and prints whose it is. It never prints the token. */
  readonly whoAmI: string;
  /** What that prints for an identity. A node's own identity would answer too. */
  readonly expected: (identity: string) => string;
  readonly podLabels?: Readonly<Record<string, string>>;
}

const MECHANISMS: readonly Mechanism[] = [
  {
    annotation: 'eks.amazonaws.com/role-arn',
    image: 'public.ecr.aws/aws-cli/aws-cli:2.22.0',
    whoAmI: 'aws sts get-caller-identity --query Arn --output text',
    expected: (arn) => arn.replace(/^arn:([\w-]+):iam::(\d+):role\/(?:.*\/)?(.+)$/, 'arn:$1:sts::$2:assumed-role/$3/'),
  },
  {
    annotation: 'iam.gke.io/gcp-service-account',
    image: 'gcr.io/google.com/cloudsdktool/google-cloud-cli:500.0.0-slim',
    whoAmI: "gcloud auth print-access-token >/dev/null && gcloud auth list --format='value(account)'",
    expected: (email) => email,
  },
  {
    annotation: 'azure.workload.identity/client-id',
    image: 'mcr.microsoft.com/azure-cli:2.67.0',
    whoAmI:
      'az login --service-principal --allow-no-subscriptions -u "$AZURE_CLIENT_ID" -t "$AZURE_TENANT_ID" ' +
      '--federated-token "$(cat "$AZURE_FEDERATED_TOKEN_FILE")" --query "[0].user.name" --output tsv',
    expected: (clientId) => clientId,
    podLabels: { 'azure.workload.identity/use': 'true' },
  },
];

export interface Binding {
  /** The ServiceAccount's composition resource name. */
  readonly id: string;
  readonly mechanism: Mechanism;
}

export function bindingOf({ composed }: Canary): Binding | undefined {
  return Object.entries(composed).flatMap(([id, object]) =>
    MECHANISMS.filter(
      ({ annotation }) => groupKindOf(object) === 'ServiceAccount' && annotationOf(object, annotation),
    ).map((mechanism) => ({ id, mechanism })),
  )[0];
}

async function boundAccount(trial: Trial, { id, mechanism }: Binding): Promise<[KubeObject, string]> {
  let bound: [KubeObject, string] | undefined;
  await trial.waitFor(({ composed, resources }) => {
    const account = composed.get(id);
    const identity = account && annotationOf(account, mechanism.annotation);
    if (!account || !identity) return `a ServiceAccount with the annotation ${mechanism.annotation}.`;
    const isMinted = (resource: KubeObject): boolean =>
      Object.values(recordAt(resource, 'status', 'atProvider')).includes(identity);
    if (!resources.some(isMinted)) return `${describe(account)} to carry what was minted. It has ${identity}.`;
    bound = [account, identity];
    return undefined;
  });
  return bound as [KubeObject, string];
}

export async function bind(trial: Trial, binding: Binding): Promise<string> {
  const [account, identity] = await boundAccount(trial, binding);
  return `${describe(account)} carries ${identity}.`;
}

function podFor(account: KubeObject, { mechanism }: Binding, trial: Trial, image: string | undefined): KubeObject {
  const { name, namespace } = trial.canary.claim.metadata ?? {};
  // A new identity takes a while to spread through the cloud. The pod gives up first, to leave its reason.
  const giveUp = Math.ceil(trial.patience.seconds * 0.7);
  const script = `until { ${mechanism.whoAmI}; } >/dev/termination-log 2>&1; do [ $SECONDS -lt ${giveUp} ] || exit 1; sleep 5; done`;
  const size = { cpu: '500m', memory: '512Mi' };
  const container = {
    name: 'whoami',
    image: image ?? mechanism.image,
    command: ['bash', '-c', script],
    env: [{ name: 'HOME', value: '/tmp' }],
    resources: { requests: size, limits: size },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels: mechanism.podLabels },
    spec: {
      serviceAccountName: account.metadata?.name,
      restartPolicy: 'Never',
      securityContext: { runAsNonRoot: true, runAsUser: 65532, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [container],
    },
  };
}

export async function assume(trial: Trial, binding: Binding, image: string | undefined): Promise<string> {
  const [account, identity] = await boundAccount(trial, binding);
  const pod = podFor(account, binding, trial, image);
  await trial.make(pod);
  await waitUntil(async () => {
    const status = recordAt(await trial.cluster.get(refOf(pod)), 'status');
    const [container] = listAt(status, 'containerStatuses');
    if (status.phase !== 'Succeeded' && status.phase !== 'Failed') {
      const reason = stringAt(container, 'state', 'waiting', 'reason') ?? stringAt(status, 'phase');
      return `${describe(pod)} to finish. It is in ${reason}.`;
    }
    const said = stringAt(container, 'state', 'terminated', 'message')?.trim() ?? '';
    if (status.phase === 'Succeeded' && said.includes(binding.mechanism.expected(identity))) return undefined;
    const fix = "fix: Compare the identity's trust with this cluster's issuer, and check that workload identity is on.";
    throw new Unmet(
      `A pod of ${describe(account)} could not act as ${identity}. It says: ${said || 'nothing'}\n${fix}`,
    );
  }, trial.patience);
  await trial.remove([pod]);
  return `A pod of ${describe(account)} acted as ${identity}.`;
}
