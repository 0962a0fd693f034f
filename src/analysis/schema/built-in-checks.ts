import { isDeepStrictEqual } from 'node:util';
import {
  type FieldPath,
  isRecord,
  type JsonRecord,
  listAt,
  recordAt,
  stringAt,
  valueAt,
} from '../../base/manifest/object';
import { checkLabels, checkLabelsAndAnnotations, checkName } from './metadata';
import { DATA_KEY, DNS_LABEL, DNS_SUBDOMAIN, PATH_SEGMENT } from './names';
import { type Problem, type ProblemKind, quote } from './problem';
import { parseQuantity } from './units';

// The API server validates built-in kinds in Go, not by their schemas. These are the checks that manifests commonly fail.

/** A place in an object, from which to read and report. */
class Place {
  constructor(
    public readonly value: unknown,
    public readonly path: FieldPath,
    public readonly problems: Problem[],
  ) {}

  public at(...steps: FieldPath): Place {
    return new Place(valueAt(this.value, ...steps), [...this.path, ...steps], this.problems);
  }

  public items(...steps: FieldPath): Place[] {
    return listAt(this.value, ...steps).map((_, index) => this.at(...steps, index));
  }

  public get isSet(): boolean {
    return Array.isArray(this.value) ? this.value.length > 0 : this.value != null && this.value !== '';
  }

  public report(kind: ProblemKind, message: string, fix: string): void {
    this.problems.push({ kind, path: this.path, message, fix });
  }

  public require(field: string, when = ''): void {
    const place = this.at(field);
    if (place.isSet || this.problems.some(({ path }) => isDeepStrictEqual(path, place.path))) return;
    place.report('required', `"${field}" is required${when && ` ${when}`}.`, `Set "${field}".`);
  }

  public between(least: number, most = Infinity): void {
    if (typeof this.value !== 'number' || (this.value >= least && this.value <= most)) return;
    const range = most === Infinity ? `at least ${least}` : `between ${least} and ${most}`;
    this.report('bounds', `${this.value} is not ${range}.`, `Make it ${range}.`);
  }

  public oneOf(allowed: readonly string[]): void {
    if (typeof this.value !== 'string' || allowed.includes(this.value)) return;
    this.report('enum', `${quote(this.value)} is not allowed.`, `Use ${allowed.map(quote).join(' or ')}.`);
  }
}

const LAST_PORT = 65535;

/** Returns the names. */
function checkItemNames(items: readonly Place[], what: string): ReadonlySet<unknown> {
  const names = new Set<unknown>();
  for (const name of items.map((item) => item.at('name')).filter(({ value }) => value !== undefined)) {
    checkName(name.value, DNS_LABEL, `${what} name`, name.path, name.problems);
    if (names.has(name.value)) name.report('duplicate', `Another ${what} has this name.`, 'Rename one of them.');
    names.add(name.value);
  }
  return names;
}

function amountOf({ value }: Place): bigint | undefined {
  return typeof value === 'string' || typeof value === 'number' ? parseQuantity(String(value)) : undefined;
}

function checkContainer(container: Place, volumes: ReadonlySet<unknown>): void {
  container.require('image');
  for (const port of container.items('ports')) port.at('containerPort').between(1, LAST_PORT);
  for (const variable of container.items('env')) {
    variable.require('name');
    if (!variable.at('value').isSet || !variable.at('valueFrom').isSet) continue;
    variable.report('combination', 'It has both value and valueFrom.', 'Keep one of them.');
  }
  for (const name of container.items('volumeMounts').map((mount) => mount.at('name'))) {
    if (typeof name.value !== 'string' || volumes.has(name.value)) continue;
    name.report('rule', `The pod has no volume ${quote(name.value)}.`, 'Add it under volumes, or correct the name.');
  }
  for (const field of ['limits', 'requests']) {
    for (const resource of Object.keys(recordAt(container.value, 'resources', field))) {
      const amount = container.at('resources', field, resource);
      amount.between(0);
      if (/^(?:cpu|memory|ephemeral-storage|hugepages-.+|.+\/.+)$/.test(resource)) continue;
      amount.report('name', `There is no resource ${quote(resource)}.`, 'Use cpu, memory or a name with a domain.');
    }
  }
  for (const resource of Object.keys(recordAt(container.value, 'resources', 'requests'))) {
    const request = container.at('resources', 'requests', resource);
    const [wanted = 0n, limit] = [request, container.at('resources', 'limits', resource)].map(amountOf);
    if (limit === undefined || wanted <= limit) continue;
    request.report('bounds', `The request for ${resource} is more than its limit.`, 'Lower it, or raise the limit.');
  }
}

function checkPod(spec: Place, otherVolumes: readonly unknown[] = []): void {
  spec.require('containers');
  const containers = [...spec.items('initContainers'), ...spec.items('containers')];
  checkItemNames(containers, 'container');
  const volumes = new Set([...checkItemNames(spec.items('volumes'), 'volume'), ...otherVolumes]);
  for (const container of containers) checkContainer(container, volumes);
  checkLabels(recordAt(spec.value, 'nodeSelector'), [...spec.path, 'nodeSelector'], spec.problems);
  const account = spec.at('serviceAccountName');
  if (account.isSet) checkName(account.value, DNS_SUBDOMAIN, 'ServiceAccount name', account.path, spec.problems);
}

function checkTemplate(spec: Place, restartPolicies: readonly string[]): void {
  const template = spec.at('template');
  checkLabelsAndAnnotations(recordAt(template.value, 'metadata'), [...template.path, 'metadata'], spec.problems);
  const claims = spec.items('volumeClaimTemplates').map((claim) => claim.at('metadata', 'name').value);
  checkPod(template.at('spec'), claims);
  template.at('spec', 'restartPolicy').oneOf(restartPolicies);
}

function checkWorkload(object: Place): void {
  const spec = object.at('spec');
  checkTemplate(spec, ['Always']);
  spec.at('replicas').between(0);
  spec.require('selector');
  const selector = spec.at('selector');
  const wanted = Object.entries(recordAt(selector.value, 'matchLabels'));
  if (isRecord(selector.value) && wanted.length === 0 && !selector.at('matchExpressions').isSet) {
    selector.report('rule', 'An empty selector would select every pod.', "Set matchLabels to the template's labels.");
  }
  for (const [key, value] of wanted) {
    if (valueAt(spec.value, 'template', 'metadata', 'labels', key) === value) continue;
    const fix = 'Give spec.template.metadata.labels the same label.';
    selector.at('matchLabels', key).report('rule', 'The selector does not match the labels of the template.', fix);
  }
}

function checkJob(spec: Place): void {
  checkTemplate(spec, ['Never', 'OnFailure']);
  spec.at('template', 'spec').require('restartPolicy', 'in a Job');
}

function checkService(object: Place): void {
  const spec = object.at('spec');
  const ports = spec.items('ports');
  const isHeadless = [spec.at('clusterIP').value, spec.at('clusterIPs', 0).value].includes('None');
  if (spec.at('type').value === 'ExternalName') spec.require('externalName');
  else if (!isHeadless) spec.require('ports');
  checkItemNames(
    ports.filter((port) => port.at('name').isSet),
    'port',
  );
  for (const port of ports) {
    port.at('port').between(1, LAST_PORT);
    port.at('targetPort').between(0, LAST_PORT);
    if (ports.length > 1) port.require('name', 'when there are several ports');
  }
  checkLabels(recordAt(spec.value, 'selector'), [...spec.path, 'selector'], spec.problems);
}

const MOST_DATA_BYTES = 1024 * 1024;

/** `encodings` gives each field that holds data. Returns the keys. */
function checkData(object: Place, encodings: Readonly<Record<string, BufferEncoding>>): ReadonlySet<string> {
  const sizes = new Map<string, number>();
  for (const [field, encoding] of Object.entries(encodings)) {
    for (const [key, value] of Object.entries(recordAt(object.value, field))) {
      checkName(key, DATA_KEY, 'key', [field, key], object.problems);
      sizes.set(key, typeof value === 'string' ? Buffer.byteLength(value, encoding) : 0);
    }
  }
  const bytes = [...sizes.values()].reduce((a, b) => a + b, 0);
  if (bytes > MOST_DATA_BYTES) {
    object.at('data').report('bounds', `The data takes ${bytes} bytes, and may take at most 1 MiB.`, 'Split it.');
  }
  return new Set(sizes.keys());
}

const SECRET_KEYS = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);

function checkSecret(object: Place): void {
  const keys = checkData(object, { data: 'base64', stringData: 'utf8' });
  const type = stringAt(object.value, 'type') ?? '';
  for (const key of SECRET_KEYS.get(type) ?? [])
    if (!keys.has(key)) object.at('data').require(key, `in a ${type} Secret`);
}

function checkRole(object: Place): void {
  for (const rule of object.items('rules')) {
    rule.require('verbs');
    if (!rule.at('nonResourceURLs').isSet) ['apiGroups', 'resources'].forEach((field) => rule.require(field));
    else if (object.at('kind').value === 'Role' || rule.at('apiGroups').isSet || rule.at('resources').isSet) {
      const fix = 'Give the URLs a rule of their own, in a ClusterRole.';
      rule.report('combination', 'A rule for nonResourceURLs can be neither namespaced nor about resources.', fix);
    }
  }
}

const RBAC = 'rbac.authorization.k8s.io';

function checkBinding(object: Place): void {
  const isNamespaced = object.at('kind').value === 'RoleBinding';
  object.at('roleRef', 'kind').oneOf(isNamespaced ? ['Role', 'ClusterRole'] : ['ClusterRole']);
  object.at('roleRef', 'apiGroup').oneOf([RBAC, '']);
  checkName(object.at('roleRef', 'name').value, PATH_SEGMENT, 'role name', ['roleRef', 'name'], object.problems);
  for (const subject of object.items('subjects')) {
    const isAccount = subject.at('kind').value === 'ServiceAccount';
    subject.at('kind').oneOf(['ServiceAccount', 'User', 'Group']);
    subject.at('apiGroup').oneOf(isAccount ? [''] : [RBAC, '']);
    subject.require('name');
    if (!isAccount) continue;
    checkName(
      subject.at('name').value,
      DNS_SUBDOMAIN,
      'ServiceAccount name',
      [...subject.path, 'name'],
      object.problems,
    );
    if (!isNamespaced) subject.require('namespace', 'of a ServiceAccount');
  }
}

const CHECKS = new Map<string, (object: Place) => void>([
  ['ConfigMap', (object) => checkData(object, { data: 'utf8', binaryData: 'base64' })],
  ['Secret', checkSecret],
  ['Service', checkService],
  ['Pod', (object) => checkPod(object.at('spec'))],
  ['Job.batch', (object) => checkJob(object.at('spec'))],
  ['CronJob.batch', (object) => checkJob(object.at('spec', 'jobTemplate', 'spec'))],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => [`${kind}.apps`, checkWorkload] as const),
  ...['Role', 'ClusterRole'].map((kind) => [`${kind}.${RBAC}`, checkRole] as const),
  ...['RoleBinding', 'ClusterRoleBinding'].map((kind) => [`${kind}.${RBAC}`, checkBinding] as const),
]);

const IMMUTABLE = new Map<string, readonly FieldPath[]>([
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map(
    (kind) => [`${kind}.apps`, [['spec', 'selector']]] as const,
  ),
  ...['RoleBinding', 'ClusterRoleBinding'].map(
    (kind) =>
      [
        `${kind}.${RBAC}`,
        [
          ['roleRef', 'kind'],
          ['roleRef', 'name'],
        ],
      ] as const,
  ),
]);

export function checkBuiltIn(groupKind: string, object: JsonRecord, old: unknown, into: Problem[]): void {
  const root = new Place(object, [], into);
  CHECKS.get(groupKind)?.(root);
  for (const path of old ? (IMMUTABLE.get(groupKind) ?? []) : []) {
    if (isDeepStrictEqual(valueAt(object, ...path), valueAt(old, ...path))) continue;
    root.at(...path).report('transition', 'The field is immutable.', 'Keep the old value or make a new object.');
  }
}
