import { RELEASES } from '../../base/crossplane/releases';
import { type JsonRecord, listAt } from '../../base/manifest/object';
import type { TypeName } from '../delivery/delivery';
import type { ResolvedSettings } from '../platform/settings';
import { type Guardrail, literal, rule } from './policy';

const PROTECTION = '--enable-provider-deletion-protection';

/** The chart's values, with Crossplane told to keep each provider while resources of its kinds exist. */
export function withDeletionProtection({ helmValues, versions, guardrails }: ResolvedSettings): JsonRecord {
  const args = listAt(helmValues, 'args');
  // The flag came with v2.3, and an unknown one keeps Crossplane from starting. It has no warn-only mode.
  const minor = Number((versions.crossplane ?? RELEASES.crossplane.version).split('.')[1]);
  const isDecided = args.some((arg) => String(arg).startsWith(PROTECTION) || arg === '--enable-usages=false');
  return guardrails !== 'enforce' || minor < 3 || isDecided
    ? helmValues
    : { ...helmValues, args: [...args, PROTECTION] };
}

/**
 * Admission sees only how many resources use a config, not whose they are. So this covers the packages that are needed
 * as long as any does: the family, which Crossplane's own protection misses, and the provider of the probe.
 */
export function providerDeletion(config: TypeName, packages: readonly string[]): Guardrail {
  return {
    name: 'providers',
    rules: [rule(['DELETE'], ['pkg.crossplane.io'], ['providers'])],
    conditions: { 'serves-the-config': `oldObject.spec.package.matches(${literal(`/(${packages.join('|')})[:@]`)})` },
    forEach: { apiVersion: config.apiVersion, kind: config.kind },
    validations: [
      {
        expression: 'params.?status.?users.orValue(0) == 0',
        messageExpression: [
          "'The provider config ' + params.metadata.name + ' is still used by ' + string(params.status.users)",
          "' managed resource(s), which could not be deleted without this provider. '",
          "'Delete the claims first, then the other managed resources and the probe.'",
        ].join(' +\n'),
      },
    ],
  };
}
