import { isRecord, type JsonRecord, recordAt, stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { compact, mapAt, replaceKey, take } from '../files/draft';
import { type Draft, draftFrom, type Revision } from '../files/revision';
import { CONTROLLER_CONFIG, FUNCTION, nameOf, PROVIDER, RUNTIME_CONFIG } from '../kinds';
import type { Report } from '../report';

const OF_POD = 'nodeSelector nodeName imagePullSecrets affinity tolerations priorityClassName runtimeClassName volumes';
const OF_CONTAINER = 'image imagePullPolicy args env envFrom ports resources securityContext volumeMounts';
/** Annotations that tell a delivery tool about the object that bears them. */
const OF_TOOLS = /^(?:[\w.-]+\.)?(?:argoproj\.io|kubectl\.kubernetes\.io|fluxcd\.io|helm\.sh|crosswave\.io)\//;

function takeAll(record: JsonRecord, keys: string): JsonRecord {
  return Object.fromEntries(keys.split(' ').map((key) => [key, take(record, key)]));
}

/** Gives the fields that have no place in a DeploymentRuntimeConfig. */
function convert(draft: Draft, name: string, isAccountInGit: (name: unknown) => boolean): string[] {
  const [metadata, spec] = [mapAt(draft, 'metadata'), mapAt(draft, 'spec')];
  // v1 put a ControllerConfig's own labels and annotations on the Deployment and the ServiceAccount.
  const passed = Object.entries(recordAt(metadata, 'annotations')).filter(([key]) => !OF_TOOLS.test(key));
  const shared = {
    labels: isRecord(metadata.labels) ? { ...metadata.labels } : undefined,
    annotations: Object.fromEntries(passed),
  };
  const account = take(spec, 'serviceAccountName');
  const isOwnAccount = passed.length === 0 && isAccountInGit(account);
  const container = compact(takeAll(spec, OF_CONTAINER));
  const pod = compact({
    serviceAccountName: isOwnAccount ? account : undefined,
    securityContext: take(spec, 'podSecurityContext'),
    ...takeAll(spec, OF_POD),
  });
  const containers = (pod ?? container) && [{ name: 'package-runtime', ...container }];
  const template = compact({ metadata: take(spec, 'metadata'), spec: containers && { ...pod, containers } });
  const replicas = take(spec, 'replicas');
  const unknown = Object.keys(spec);
  const deployment =
    (template ?? replicas) !== undefined ? { replicas, selector: {}, template: template ?? {} } : undefined;
  Object.assign(
    spec,
    compact({
      deploymentTemplate: compact({ metadata: compact(shared), spec: deployment }),
      serviceAccountTemplate: isOwnAccount ? undefined : compact({ metadata: compact({ name: account, ...shared }) }),
    }),
  );
  Object.assign(draft, { apiVersion: 'pkg.crossplane.io/v1beta1', kind: 'DeploymentRuntimeConfig' });
  metadata.name = name;
  return unknown;
}

/** Turns each ControllerConfig into a DeploymentRuntimeConfig, and points the packages at it. */
export function convertControllerConfigs(revision: Revision, report: Report): void {
  const { tree } = revision;
  const namesOf = (kind: string): Set<unknown> => new Set(tree.all(kind).map(({ object }) => nameOf(object)));
  const accounts = namesOf('ServiceAccount');
  // The one named default applies to every package, and would give them all this one's identity.
  const taken = namesOf(RUNTIME_CONFIG).add('default');
  const renamed = new Map<string, string>();
  for (const manifest of tree.all(CONTROLLER_CONFIG)) {
    const old = nameOf(manifest.object);
    const name = taken.has(old) ? `${old}-controller` : old;
    const draft = draftFrom(manifest);
    const [unknown] = convert(draft, name, (account) => accounts.has(account));
    if (unknown) {
      const message = `A ControllerConfig has no field ${unknown}.`;
      report.add(manifest, {
        rule: 'not-converted',
        field: ['spec', unknown],
        message,
        fix: 'Mend or remove it, and run migrate again.',
      });
      continue;
    }
    renamed.set(old, name);
    revision.replace(manifest, draft, `becomes the DeploymentRuntimeConfig ${name}`);
  }
  for (const manifest of [...tree.all(PROVIDER), ...tree.all(FUNCTION)]) repoint(manifest, renamed, revision, report);
}

function repoint(manifest: Manifest, renamed: ReadonlyMap<string, string>, revision: Revision, report: Report): void {
  const old = stringAt(manifest.object, 'spec', 'controllerConfigRef', 'name');
  if (old === undefined) return;
  const name = renamed.get(old);
  const other = stringAt(manifest.object, 'spec', 'runtimeConfigRef', 'name') ?? 'default';
  const refuse = (message: string, fix: string): void =>
    report.add(manifest, { rule: 'not-converted', field: ['spec', 'controllerConfigRef'], message, fix });
  if (name === undefined) {
    return refuse(`No ControllerConfig ${old} was converted.`, 'Give migrate the file that holds it too.');
  }
  if (other !== 'default') {
    const fix = `Merge the DeploymentRuntimeConfig ${name} into ${other}, and remove controllerConfigRef.`;
    return refuse('It has both kinds of config, and v2 takes one.', fix);
  }
  const spec = mapAt(revision.edit(manifest, `uses the DeploymentRuntimeConfig ${name}`), 'spec');
  replaceKey(spec, 'controllerConfigRef', {
    runtimeConfigRef: Object.assign(mapAt(spec, 'controllerConfigRef'), { name }),
  });
}
