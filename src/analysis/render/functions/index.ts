import { parsePackage } from '../../../base/crossplane/packages';
import { groupOf, stringAt } from '../../../base/manifest/object';
import { CannotRun, type CompositionFunction } from '../function';
import type { ObjectIndex } from '../object-index';
import { autoReady } from './auto-ready';
import { environmentConfigs } from './environment-configs';
import { goTemplating } from './go-templating';
import { patchAndTransform } from './patch-and-transform';

const FUNCTIONS: readonly CompositionFunction[] = [goTemplating, patchAndTransform, autoReady, environmentConfigs];

function unknownFunction(what: string): never {
  const known = FUNCTIONS.map(({ name }) => name).join(', ');
  throw new CannotRun(
    `it calls ${what}. Only these run offline: ${known}. Use "crossplane composition render" for it.`,
  );
}

/** The function that a step calls: by its Function's package, else by its input's group, else by its name. */
export function functionOf(step: unknown, objects: ObjectIndex): CompositionFunction {
  const name = stringAt(step, 'functionRef', 'name') ?? '';
  const installed = objects.get({ apiVersion: 'pkg.crossplane.io/v1', kind: 'Function', name });
  const reference = stringAt(installed, 'spec', 'package');
  if (reference !== undefined) {
    return FUNCTIONS.find((each) => each.name === parsePackage(reference).name) ?? unknownFunction(reference);
  }
  const group = groupOf({ apiVersion: stringAt(step, 'input', 'apiVersion') ?? '' });
  // Crossplane names a package that it installs as a dependency ORGANISATION-REPOSITORY.
  const found = FUNCTIONS.find((each) => (group ? each.inputGroup === group : `-${name}`.endsWith(`-${each.name}`)));
  return found ?? unknownFunction(group ? `"${name}" with an input in ${group}` : `"${name}"`);
}
