import { NO_NEW_CLAIM, PINNED_CONFIG } from '../../base/crossplane/organisation';
import { escapeProperty } from '../../base/manifest/cel-names';
import { groupKindOf } from '../../base/manifest/object';
import { configsByNamespace, goesByNamespace, isUsable, type Pin } from '../accounts/pins';
import type { Limit } from '../api/restrictions';
import { sortedGroups, sortedSet } from '../clouds/lists';
import type { Installation } from '../platform/needs';
import type { Tenant } from '../platform/tenant';
import { type Guardrail, literal, type Validation } from './policy';

// These go into the policies that every cluster has. A policy of their own would stay in force once it had left Git.

const NAMESPACE = "request.?namespace.orValue('')";
const IS_OLD = "request.operation != 'CREATE'";

const kindsOf = (installations: readonly Installation[]): string =>
  literal(sortedSet(installations.map(({ api }) => groupKindOf(api.KIND))));

function retirement(installations: readonly Installation[], tenants: readonly Tenant[]): Validation[] {
  const apis = installations.filter(({ retiring }) => retiring);
  const names = sortedSet(tenants.flatMap(({ retiring, name }) => (retiring ? name : [])));
  const ofApis = {
    expression: `${IS_OLD} || !(variables.api in ${kindsOf(apis)})`,
    messageExpression: `'The API ' + request.kind.kind + ${literal(` ${NO_NEW_CLAIM}`)}`,
  };
  const ofTenants = {
    expression: `${IS_OLD} || !(variables.tenant in ${literal(names)})`,
    messageExpression: `'The tenant ' + variables.tenant + ${literal(` ${NO_NEW_CLAIM}`)}`,
  };
  return [...(apis.length > 0 ? [ofApis] : []), ...(names.length > 0 ? [ofTenants] : [])];
}

const cloudOf = ([pin]: readonly Pin[]): string => pin?.account.cloud.name ?? '';

function accounts(installations: readonly Installation[]): Validation[] {
  const mapped = installations.filter(({ pins }) => goesByNamespace(pins));
  return sortedGroups(mapped, ({ pins }) => cloudOf(pins)).map((group) => {
    const [{ pins }] = group;
    const served = literal(Object.keys(configsByNamespace(pins)));
    const complaint = ` has no account on ${cloudOf(pins)}, so nothing can be provisioned for it there. Ask the platform team for one.`;
    return {
      expression: `${IS_OLD} || !(variables.api in ${kindsOf(group)}) ||\nvariables.tenant in ${served}`,
      messageExpression: `'The namespace ' + variables.tenant + ${literal(complaint)}`,
    };
  });
}

/** Admission sees an object as plain maps, so the escapes of a CRD's own rules would name no field. */
const optionalField = (name: string): string => (escapeProperty(name) === name ? `.?${name}` : `[?${literal(name)}]`);

/** A claim that already has the value can still be changed, and can lose its finalizer. */
function limit({ api }: Installation, { field, value, tenants, isList }: Limit): Validation {
  const holds = (root: string): string => {
    const given = root + ['spec', ...field.split('.')].map(optionalField).join('');
    return isList ? `${literal(value)} in ${given}.orValue([])` : `${given} == optional.of(${literal(value)})`;
  };
  return {
    expression: [
      `variables.api != ${literal(groupKindOf(api.KIND))}`,
      `variables.tenant in ${literal(tenants)}`,
      `!(${holds('object')})`,
      `request.operation == 'UPDATE' && ${holds('oldObject')}`,
    ].join(' ||\n'),
    messageExpression: `'The tenant ' + variables.tenant + ${literal(` may not have "${value}" in spec.${field}. Remove it, or ask the platform team for it.`)}`,
  };
}

/** The policy for claims, with who may make which. */
export function withTenancy(
  claims: Guardrail,
  installations: readonly Installation[],
  tenants: readonly Tenant[],
): Guardrail {
  const validations = [
    ...retirement(installations, tenants),
    ...accounts(installations),
    ...installations.flatMap((installation) => installation.limits.map((one) => limit(installation, one))),
  ];
  if (validations.length === 0) return claims;
  return {
    ...claims,
    variables: { ...claims.variables, api: "request.kind.kind + '.' + request.kind.group", tenant: NAMESPACE },
    validations: [...claims.validations, ...validations],
  };
}

/** The configs that one cloud's resources may use, by namespace. The platform's own may be in any account. */
function configsOn(pins: readonly Pin[], platformNamespaces: readonly string[]): [string, string[]][] {
  const all = pins.filter(isUsable).map(({ config }) => config);
  const tenants = Object.entries(configsByNamespace(pins)).map(([name, config]): [string, string[]] => [
    name,
    [config],
  ]);
  const byNamespace = new Map([...platformNamespaces.map((name): [string, string[]] => [name, all]), ...tenants]);
  return [...byNamespace].map(([name, configs]) => [`${cloudOf(pins)}/${name}`, configs]);
}

/** The policy for managed resources, with the same map from namespaces to configs that the Compositions hold. */
export function withAccounts(
  managed: Guardrail,
  pins: readonly Pin[],
  platformNamespaces: readonly string[],
): Guardrail {
  const clouds = sortedGroups(pins, (pin) => cloudOf([pin])).filter(goesByNamespace);
  if (clouds.length === 0) return managed;
  const rows = clouds
    .flatMap((group) => configsOn(group, sortedSet(['', ...platformNamespaces])))
    .filter(([, configs]) => configs.length > 0)
    .map(([key, configs]) => `\n  ${literal(key)}: ${literal(configs)}`);
  const { pinnedConfig: _single, usesPinnedConfig: _usesIt, ...variables } = managed.variables ?? {};
  return {
    ...managed,
    variables: {
      ...variables,
      clouds: `${literal(clouds.map(cloudOf))}.filter(cloud, request.kind.group.matches('(^|[.])' + cloud + '[.](m[.])?upbound[.]io$'))`,
      configsByNamespace: `{${rows.join(',')}\n}`,
      pinnedConfigs: `size(variables.clouds) == 0 ? ${literal([PINNED_CONFIG])} :\nvariables.configsByNamespace[?(variables.clouds[0] + '/' + ${NAMESPACE})].orValue([])`,
      usesPinnedConfig: [
        "object.spec.?providerConfigRef.?name.orValue('') in variables.pinnedConfigs",
        "(!variables.isNamespaced || object.spec.providerConfigRef.?kind.orValue('') in ['', 'ClusterProviderConfig'])",
      ].join(' &&\n'),
    },
    validations: managed.validations.map((validation) =>
      validation.expression.includes('variables.usesPinnedConfig')
        ? {
            expression: validation.expression,
            messageExpression: [
              "size(variables.pinnedConfigs) == 0 ? 'This namespace has no account in that cloud, so it can hold no managed resource of it.' :",
              "'A managed resource must use the pinned provider config of its namespace: ' + variables.pinnedConfigs.join(' or ') + '.'",
            ].join('\n'),
          }
        : validation,
    ),
  };
}
