import { type JsonRecord, type KubeObject, listAt, recordAt, stringAt, valueAt } from '../../base/manifest/object';
import { type Attributes, NAMESPACE_NAME_LABEL, unknown } from './attributes';

/** Undefined where the input does not tell. */
type Answer = boolean | undefined;

interface Requirement {
  readonly key: string;
  readonly operator?: string;
  readonly values: readonly unknown[];
}

function requirementsOf(selector: unknown): Requirement[] {
  const labels = Object.entries(recordAt(selector, 'matchLabels'));
  return [
    ...labels.map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...listAt(selector, 'matchExpressions').map((expression) => ({
      key: stringAt(expression, 'key') ?? '',
      operator: stringAt(expression, 'operator'),
      values: listAt(expression, 'values'),
    })),
  ];
}

function meets(labels: JsonRecord, { key, operator, values }: Requirement): boolean {
  const value = valueAt(labels, key);
  if (operator === 'In' || operator === 'NotIn') return values.includes(value) === (operator === 'In');
  return (value !== undefined) === (operator === 'Exists');
}

export function selects(selector: unknown, object: KubeObject): boolean {
  return requirementsOf(selector).every((requirement) => meets(recordAt(object, 'metadata', 'labels'), requirement));
}

function namespaceMatches(selector: unknown, request: Attributes): Answer {
  const requirements = requirementsOf(selector);
  if (requirements.length === 0) return true;
  if (!request.namespace && !request.isNamespace) return request.resource === undefined ? undefined : true;
  const namespace = request.isNamespace
    ? (request.objects.object ?? request.objects.oldObject)
    : request.namespaceObject;
  if (namespace) return selects(selector, namespace);
  const byName = requirements.filter(({ key }) => key === NAMESPACE_NAME_LABEL);
  if (!byName.every((requirement) => meets({ [NAMESPACE_NAME_LABEL]: request.namespace }, requirement))) return false;
  return byName.length === requirements.length || undefined;
}

function objectMatches(selector: unknown, request: Attributes): boolean {
  if (requirementsOf(selector).length === 0) return true;
  return request.labelled.some((object) => selects(selector, object));
}

/** `*` is every resource but no subresource, and `pods/*` is `pods` with all of its own. */
function resourceMatches(pattern: unknown, request: Attributes): Answer {
  const [resource, subresource = ''] = String(pattern).split('/');
  if (subresource !== '*' && subresource !== request.subresource) return false;
  return resource === '*' || (request.resource === undefined ? undefined : resource === request.resource);
}

function some(answers: readonly Answer[]): Answer {
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
}

function ruleMatches(rule: unknown, request: Attributes, version: string): Answer {
  const lists = (field: string, value: string): boolean =>
    listAt(rule, field).some((listed) => listed === '*' || listed === value);
  if (!lists('apiGroups', request.group) || !lists('operations', request.operation)) return false;
  const names = listAt(rule, 'resourceNames');
  if (!lists('apiVersions', version) || (names.length > 0 && !names.includes(request.name))) return false;
  if (stringAt(rule, 'scope') === (request.namespace ? 'Cluster' : 'Namespaced')) return false;
  return some(listAt(rule, 'resources').map((pattern) => resourceMatches(pattern, request)));
}

/** Whether a policy's `matchConstraints`, or a binding's `matchResources`, take in a request, or why that is unknown. */
export function matches(criteria: unknown, request: Attributes): boolean | string {
  const isExact = stringAt(criteria, 'matchPolicy') === 'Exact';
  const versions = isExact || !request.versions?.includes(request.version) ? [request.version] : request.versions;
  const listedIn = (rules: readonly unknown[], among: readonly string[]): Answer =>
    some(rules.flatMap((rule) => among.map((version) => ruleMatches(rule, request, version))));

  const rules = listAt(criteria, 'resourceRules');
  const included = rules.length === 0 || listedIn(rules, versions);
  if (included === false) return false;
  const excluded = listedIn(listAt(criteria, 'excludeResourceRules'), versions);
  if (excluded || !objectMatches(valueAt(criteria, 'objectSelector'), request)) return false;
  const inNamespace = namespaceMatches(valueAt(criteria, 'namespaceSelector'), request);
  if (inNamespace === false) return false;

  if (rules.length > 0 && listedIn(rules, [request.version]) === false) {
    unknown('it would see the object in another version');
  }
  const dependsOnKind = included === undefined || excluded === undefined || (!inNamespace && !request.namespace);
  if (dependsOnKind) return `no CRD of ${request.kind} is in the input`;
  return inNamespace ?? `the labels of the Namespace "${request.namespace}" are not known`;
}
