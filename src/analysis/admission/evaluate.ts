import { groupKindOf, isRecord, type KubeObject, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { CelMap, type CelResult, type CelValue, compileCel, toCel, UNKNOWN_AUTHORIZER } from '../schema/cel/program';
import { CelError } from '../schema/cel/values';
import { type Attributes, unknown } from './attributes';
import { matches, selects } from './match';
import { askAuthorizer } from './user';

/** A validation that does not pass, or one of which that is unknown. */
export interface Outcome {
  readonly isKnown: boolean;
  readonly message: string;
}

/** Fields that a real request has, and one made from a manifest lacks. */
const SET_BY_SERVER = /: (?:uid|creationTimestamp|generation|resourceVersion|managedFields|options|extra|resource)$/;

/** The variables of one policy, for one request and one parameter. Each is worked out when it is first read. */
class Scope {
  private readonly results = new Map<string, CelResult>();

  constructor(
    private readonly policy: KubeObject,
    private readonly request: Attributes,
    private readonly params: () => KubeObject | undefined,
  ) {}

  public evaluate(expression: string): CelResult {
    const answer = askAuthorizer(expression, this.request.user);
    if (answer !== undefined) return { status: 'value', value: answer };
    const program = compileCel(expression);
    const variables = {};
    for (const name of program.reads) Object.defineProperty(variables, name, { get: () => this.read(name) });
    const result = program.evaluate(variables);
    if (result.status !== 'error' || !result.message.startsWith('no such key')) return result;
    return this.request.hasAllDefaults && !SET_BY_SERVER.test(result.message)
      ? result
      : { status: 'not-checked', message: `it reads a field that the API server may fill in (${result.message})` };
  }

  private read(name: string): CelValue {
    const { request } = this;
    switch (name) {
      case 'object':
      case 'oldObject':
        return request.reads.watch(toCel(request.objects[name]));
      case 'request':
        return toCel(request.toJson());
      case 'params':
        return toCel(this.params());
      case 'namespaceObject':
        if (!request.namespace) return null;
        return toCel(request.namespaceObject ?? unknown(`the Namespace "${request.namespace}" is not in the input`));
      case 'authorizer':
        return UNKNOWN_AUTHORIZER;
      case 'variables':
        return new CelMap(
          (key) => (typeof key === 'string' ? this.variable(key) : undefined),
          () => unknown('it loops over its variables'),
        );
      default:
        return unknown(`the variable ${name} is not known`);
    }
  }

  private variable(name: string): CelValue | undefined {
    const declared = listAt(this.policy, 'spec', 'variables').find((each) => stringAt(each, 'name') === name);
    if (!declared) return undefined;
    let result = this.results.get(name);
    if (!result) {
      this.results.set(name, { status: 'error', message: `the variable ${name} refers to itself` });
      this.results.set(name, (result = this.evaluate(stringAt(declared, 'expression') ?? '')));
    }
    if (result.status === 'value') return result.value;
    if (result.status === 'error') throw new CelError(result.message);
    return unknown(result.message);
  }
}

function denialOf(validation: unknown, scope: Scope): string {
  const expression = stringAt(validation, 'messageExpression');
  const result = expression ? scope.evaluate(expression) : undefined;
  const computed = result?.status === 'value' && typeof result.value === 'string' ? result.value.trim() : '';
  if (computed && !computed.includes('\n')) return computed;
  return stringAt(validation, 'message')?.trim() || `failed expression: ${stringAt(validation, 'expression')?.trim()}`;
}

function ignoresErrors(policy: KubeObject): boolean {
  return stringAt(policy, 'spec', 'failurePolicy') === 'Ignore';
}

function troubleIn(policy: KubeObject, expression: string, result: CelResult): Outcome[] {
  if (result.status === 'value') return [];
  if (result.status === 'not-checked') return [{ isKnown: false, message: result.message }];
  const message = `expression '${expression}' resulted in error: ${result.message}`;
  return ignoresErrors(policy) ? [] : [{ isKnown: true, message }];
}

/** False if a condition rules the request out, whatever the others do. Otherwise what went wrong in them. */
function conditionsOf(policy: KubeObject, scope: Scope): Outcome[] | false {
  const troubles: Outcome[] = [];
  for (const condition of listAt(policy, 'spec', 'matchConditions')) {
    const expression = stringAt(condition, 'expression') ?? '';
    const result = scope.evaluate(expression);
    if (result.status === 'value' && result.value === false) return false;
    if (result.status === 'error' && ignoresErrors(policy)) return false;
    troubles.push(...troubleIn(policy, expression, result));
  }
  return troubles;
}

function validate(policy: KubeObject, scope: Scope): Outcome[] {
  const troubles = conditionsOf(policy, scope);
  if (!troubles) return [];
  // A condition that is not checked may be false, and would then outweigh an error in another.
  const trouble = troubles.find(({ isKnown }) => !isKnown) ?? troubles[0];
  if (trouble) return [trouble];
  return listAt(policy, 'spec', 'validations').flatMap((validation) => {
    const expression = stringAt(validation, 'expression') ?? '';
    const result = scope.evaluate(expression);
    if (result.status !== 'value') return troubleIn(policy, expression, result);
    return result.value === true ? [] : { isKnown: true, message: denialOf(validation, scope) };
  });
}

/** The objects that a binding passes as `params`. Undefined if it passes none. */
function paramsOf(policy: KubeObject, binding: KubeObject, request: Attributes): readonly KubeObject[] | undefined {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((field) => stringAt(policy, 'spec', 'paramKind', field));
  const ref = valueAt(binding, 'spec', 'paramRef');
  if (!apiVersion || !kind || !isRecord(ref)) return undefined;
  request.reads.goBeyond = true;
  const isNamespaced = request.cluster.schemas.summary({ apiVersion, kind })?.scope !== 'Cluster';
  const namespace = stringAt(ref, 'namespace') ?? request.namespace;
  return request.cluster
    .all(groupKindOf({ apiVersion, kind }))
    .filter(({ metadata }) => !isNamespaced || (metadata?.namespace ?? '') === namespace)
    .filter((object) => (ref.name ? object.metadata?.name === ref.name : selects(ref.selector, object)));
}

function validateEach(policy: KubeObject, binding: KubeObject, request: Attributes): Outcome[] {
  const params = paramsOf(policy, binding, request) ?? [undefined];
  if (params.length > 0) return params.flatMap((param) => validate(policy, new Scope(policy, request, () => param)));

  // The cluster may hold a parameter that the input lacks.
  const missing = (): never => unknown(`its ${stringAt(policy, 'spec', 'paramKind', 'kind')} is not in the input`);
  const needsOne = stringAt(binding, 'spec', 'paramRef', 'parameterNotFoundAction') !== 'Allow';
  return needsOne || conditionsOf(policy, new Scope(policy, request, missing)) ? missing() : [];
}

/**
 * What one binding of a policy has against a request, or undefined if it does not match the request.
 * Throws `CelUnsupported` if none of it can be told.
 */
export function evaluateBinding(policy: KubeObject, binding: KubeObject, request: Attributes): Outcome[] | undefined {
  const byPolicy = matches(valueAt(policy, 'spec', 'matchConstraints'), request);
  const byBinding = byPolicy && matches(valueAt(binding, 'spec', 'matchResources'), request);
  if (!byBinding) return undefined;
  const outcomes = validateEach(policy, binding, request);
  // Whether a policy applies does not matter to a request that passes it.
  const doubt = [byPolicy, byBinding].find((answer) => typeof answer === 'string');
  return doubt !== undefined && outcomes.length > 0 ? unknown(doubt) : outcomes;
}
