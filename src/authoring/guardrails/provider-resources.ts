import { PINNED_CONFIG } from '../../base/crossplane/organisation';
import { groupOf } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import type { TypeName } from '../delivery/delivery';
import { type Guardrail, literal, rule } from './policy';

const WRITES = ['CREATE', 'UPDATE', 'DELETE'] as const;
const USUAL_DOMAINS = ['crossplane.io', 'upbound.io'];

/** Where a cluster's busiest kinds are. Leaving them out spares the API server, and keeps a broken policy from them. */
const BUSY_GROUPS = ['', 'apps', 'batch', 'coordination.k8s.io', 'discovery.k8s.io', 'events.k8s.io'];

/**
 * The domains under which providers have their API groups. A provider keeps its configs in a resource's group or in the
 * one above.
 */
export function providerDomains(managedKinds: readonly TypeName[]): string[] {
  const domains = managedKinds
    .map(groupOf)
    .filter((group) => !USUAL_DOMAINS.some((domain) => group.endsWith(`.${domain}`)))
    .map((group) => group.replace(/^[^.]+\.(?=.+\.)/, ''));
  return [...new Set([...USUAL_DOMAINS, ...domains])].sort(compareText);
}

/** A policy's `apiGroups` take no pattern. Listing groups would leave out whatever is activated by hand. */
function isUnder(domains: readonly string[]): string {
  return `${literal(domains.map((domain) => `.${domain}`))}.exists(domain, ('.' + request.kind.group).endsWith(domain))`;
}

export function managedResources(domains: readonly string[], writer: Record<string, string>): Guardrail {
  return {
    name: 'managed-resources',
    rules: [rule(WRITES, ['*'])],
    exclude: [rule(WRITES, BUSY_GROUPS)],
    conditions: {
      'of-a-provider': isUnder(domains),
      managed: "(request.operation == 'DELETE' ? oldObject : object).?spec.?forProvider.hasValue()",
    },
    variables: {
      ...writer,
      pinnedConfig: literal(PINNED_CONFIG),
      // An object that is older than the policy must still be able to lose its finalizer.
      keepsItsConfig: [
        "request.operation == 'DELETE'",
        "request.operation == 'UPDATE' && object.spec.?providerConfigRef == oldObject.spec.?providerConfigRef",
      ].join(' ||\n'),
      isNamespaced: "request.?namespace.orValue('') != ''",
      usesPinnedConfig: [
        "object.spec.?providerConfigRef.?name.orValue('') == variables.pinnedConfig",
        "(!variables.isNamespaced || object.spec.providerConfigRef.?kind.orValue('') in ['', 'ClusterProviderConfig'])",
      ].join(' &&\n'),
    },
    validations: [
      {
        expression: 'variables.mayWrite',
        message:
          "A managed resource acts with the controller's cloud credentials, so only the platform may write one. " +
          'Make or change a claim instead, or ask the platform team.',
      },
      {
        expression: 'variables.keepsItsConfig || variables.usesPinnedConfig',
        messageExpression: [
          "'A managed resource must use the pinned provider config. Set spec.providerConfigRef to {'",
          "(variables.isNamespaced ? 'kind: ClusterProviderConfig, ' : '') + 'name: ' + variables.pinnedConfig + '}.'",
        ].join(' +\n'),
      },
    ],
  };
}

export function providerConfigs(domains: readonly string[], writer: Record<string, string>): Guardrail {
  return {
    name: 'provider-configs',
    rules: [rule(WRITES, ['*'], ['clusterproviderconfigs', 'providerconfigs'])],
    conditions: { 'of-a-provider': isUnder(domains) },
    variables: writer,
    validations: [
      {
        expression: 'variables.mayWrite',
        message:
          'A provider config decides which cloud credentials are used, so only the platform may write one. ' +
          'A claim needs none. For another account, ask the platform team.',
      },
    ],
  };
}
