import { cloudOfGroup, EXTERNAL_NAME, managedFacts } from '../../base/crossplane/managed';
import { groupOf } from '../../base/manifest/object';
import { ManagedResource } from '../resource/managed-resource';
import type { Program } from './compile';
import { chosenNameOf, dependantsOf, memberAt, withTheirWaiters } from './dependants';
import { dict, type Entries, memberOf, withMembers } from './desired';
import { BOOLEAN, call, type Expression, literal, read, STRING } from './expression';
import type { Composed } from './model';

// A `compose` function runs once, before any cluster is known. These turn what it described into what one cluster needs.

/** The facts that they read: the claim's provider config, and the adoptions by claim and then by resource. */
export const CONFIG_FACT = 'providerConfig';
export const ADOPTIONS_FACT = 'adoptions';
/** In an adoption, the start of the key for a field of `forProvider`. */
export const SETTING = 'forProvider.';

const NOTHING = dict([]);

function withMemberAt(entries: Entries, [name = '', ...rest]: readonly string[], value: Expression): Entries {
  if (rest.length === 0) return withMembers(entries, { [name]: value });
  const inner = memberOf(entries, name);
  return withMembers(entries, { [name]: dict(withMemberAt(inner?.op === 'dict' ? inner.entries : [], rest, value)) });
}

/** Has each of a cloud's resources use the config of the claim's namespace. */
export function withConfigByNamespace(program: Program): Program {
  const config = read({ from: 'cluster' }, [CONFIG_FACT], STRING);
  const desired = [...program.desired].map(([resource, entries]): [Composed, Entries] => {
    const isPinned = resource.object instanceof ManagedResource && cloudOfGroup(groupOf(resource.object));
    return [resource, isPinned ? withMemberAt(entries, ['spec', 'providerConfigRef', 'name'], config) : entries];
  });
  return { ...program, desired: new Map(desired) };
}

/** Rewrites expressions. What is shared stays shared, since a named value is known by its identity. */
function replacing(replacements: Map<Expression, Expression>): (entries: Entries) => Entries {
  const inEntries = (entries: Entries): Entries => entries.map(([key, value]) => [visit(key), visit(value)]);
  const rebuild = (expression: Expression): Expression => {
    switch (expression.op) {
      case 'read':
      case 'literal':
        return expression;
      case 'list':
        return { ...expression, items: expression.items.map(visit) };
      case 'dict':
        return dict(inEntries(expression.entries));
      case 'text':
        return { ...expression, parts: expression.parts.map(visit) };
      case 'call':
        return { ...expression, args: expression.args.map(visit) };
      case 'named':
      case 'isSet':
        return { ...expression, value: visit(expression.value) };
      case 'orElse':
        return { ...expression, value: visit(expression.value), fallback: visit(expression.fallback) };
      case 'onlyIf':
        return { ...expression, test: visit(expression.test), value: visit(expression.value) };
      case 'map':
        return { ...expression, list: visit(expression.list), body: visit(expression.body) };
    }
  };
  function visit(expression: Expression): Expression {
    const result = replacements.get(expression) ?? rebuild(expression);
    replacements.set(expression, result);
    return result;
  }
  return inEntries;
}

/** What the claim's adoption of one resource says. It is empty for a claim that adopts nothing there. */
function adoptionOf({ api }: Program, { id, name }: Composed): Expression {
  const of = (field: string): Expression => read({ from: 'claim' }, ['metadata', field], STRING);
  const claim: Expression =
    api.scope === 'Cluster' ? of('name') : { op: 'text', parts: [of('namespace'), literal('/'), of('name')] };
  const table = read({ from: 'cluster' }, [ADOPTIONS_FACT], {});
  return { op: 'named', hint: `${id} adoption`, value: call('dig', {}, claim, name, NOTHING, table) };
}

function adoptedOr(adoption: Expression, key: string, otherwise?: Expression, schema = {}): Expression {
  const test = call('hasKey', BOOLEAN, adoption, literal(key));
  const value: Expression = { op: 'onlyIf', test, value: call('get', schema, adoption, literal(key)) };
  return otherwise ? { op: 'orElse', value, fallback: otherwise } : value;
}

function bound(entries: Entries, adoption: Expression, settings: readonly string[], chosen?: Expression): Entries {
  const paths: [string, string[]][] = [
    ['externalName', ['metadata', 'annotations', EXTERNAL_NAME]],
    ['managementPolicies', ['spec', 'managementPolicies']],
    ...settings.map((field): [string, string[]] => [SETTING + field, ['spec', 'forProvider', field]]),
  ];
  if (memberAt(entries, 'spec', 'deletionPolicy')) paths.push(['deletionPolicy', ['spec', 'deletionPolicy']]);
  return paths.reduce((result, [key, path]) => {
    const given = memberAt(entries, ...path);
    return given && given === chosen ? result : withMemberAt(result, path, adoptedOr(adoption, key, given));
  }, entries);
}

/** Lets claims adopt these resources, each with the fields of `forProvider` that an adoption may replace. */
export function withAdoptions(program: Program, adoptable: ReadonlyMap<Composed, readonly string[]>): Program {
  const desired = new Map(program.desired);
  const names = new Map<Expression, Expression>();
  const adoptions = new Map([...adoptable.keys()].map((resource) => [resource, adoptionOf(program, resource)]));
  const holds = new Map<Composed, Expression[]>();

  for (const [resource, adoption] of adoptions) {
    const entries = desired.get(resource) ?? [];
    const chosen = chosenNameOf(resource, entries);
    const field = managedFacts(resource.object).naming?.field;
    const key = field ? SETTING + field : 'externalName';
    // So that whatever uses its `cloudName` follows.
    if (chosen) names.set(chosen, { ...chosen, value: adoptedOr(adoption, key, chosen.value, STRING) });
    names.set(adoption, adoption);
    desired.set(resource, bound(entries, adoption, adoptable.get(resource) ?? [], chosen));

    // A setting such as encryption is a resource of its own, and would change what is only to be observed.
    const isObserved = call('eq', BOOLEAN, call('get', STRING, adoption, literal('lifecycle')), literal('observe'));
    for (const held of withTheirWaiters(dependantsOf(resource, program), program)) {
      holds.set(held, [...(holds.get(held) ?? []), isObserved]);
    }
  }

  const rewrite = replacing(names);
  const conditions = [...holds].map(([held, tests]): [Composed, Expression] => {
    const isFree = call(
      'not',
      BOOLEAN,
      tests.reduce((a, b) => call('or', BOOLEAN, a, b)),
    );
    const own = adoptions.get(held);
    return [held, own ? call('or', BOOLEAN, call('hasKey', BOOLEAN, own, literal('externalName')), isFree) : isFree];
  });
  return {
    ...program,
    desired: new Map([...desired].map(([resource, entries]) => [resource, rewrite(entries)])),
    status: rewrite(program.status),
    conditions: new Map(conditions),
  };
}
