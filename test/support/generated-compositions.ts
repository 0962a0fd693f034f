import { createHash } from 'node:crypto';
import fc from 'fast-check';
import * as cw from 'crosswave';
import { EnvironmentConfig } from 'crosswave/crossplane/apiextensions';
import { CustomResource } from 'crosswave/resource';
import { AWKWARD_STRINGS } from './awkward';
import { composed } from './compose';

// Random symbolic values, each with what plain JavaScript makes of it for a given claim.

const { schema: s } = cw;
const SPEC = {
  a: s.string(),
  maybe: s.string({ optional: true }),
  n: s.number(),
  on: s.boolean(),
  list: s.array(s.string(), { unique: true }),
  map: s.map(s.string()),
  'odd-parent': s.object({ 'odd.key': s.string({ optional: true }) }, { optional: true }),
};

interface Term {
  readonly symbolic: (spec: any) => any;
  readonly plain: (spec: any) => any;
}

const term = (symbolic: Term['symbolic'], plain = symbolic): Term => ({ symbolic, plain });
const apply = (symbolic, plain) => (parts: Term[]) =>
  term(
    (spec) => symbolic(...parts.map((part) => part.symbolic(spec))),
    (spec) => plain(...parts.map((part) => part.plain(spec))),
  );

const string = fc.oneof(fc.constantFrom(...AWKWARD_STRINGS), fc.string({ maxLength: 6 }));
const number = fc.constantFrom(0, 1, -1, 1_000_000, 9007199254740991, 0.1, 1234567.5, 1e-7, 1e21);
const constant = (values: fc.Arbitrary<unknown>) => values.map((value) => term(() => value));
const optional = fc.constantFrom(
  term((spec) => spec.maybe),
  term(
    (spec) => spec['odd-parent']['odd.key'],
    (spec) => spec['odd-parent']?.['odd.key'],
  ),
);
const ifOn = ({ symbolic, plain }: Term) =>
  term(
    (spec) => cw.choose(spec.on, symbolic(spec), undefined),
    (spec) => (spec.on ? plain(spec) : undefined),
  );
const defined = (entries) => Object.fromEntries(entries.filter(([, value]) => value !== undefined));

const { data } = fc.letrec<Record<string, Term>>((tie) => ({
  string: fc.oneof(
    { maxDepth: 3 },
    constant(string),
    fc.constant(term((spec) => spec.a)),
    fc.tuple(tie('string'), tie('scalar')).map(
      apply(
        (a, b) => cw.text`${a}%-${b}`,
        (a, b) => `${a}%-${b}`,
      ),
    ),
    fc.tuple(tie('absent'), tie('string')).map(apply(cw.orElse, (a, b) => a ?? b)),
    fc.tuple(tie('string')).map(
      apply(
        (a) => cw.hash(a, 9),
        (a) => createHash('sha256').update(a).digest('hex').slice(0, 9),
      ),
    ),
    fc.tuple(tie('string')).map(
      apply(
        (a) => cw.truncate(a, 2),
        (a) => [...a].slice(0, 2).join(''),
      ),
    ),
    fc.tuple(tie('string')).map(apply(cw.lowerCase, (a) => a.toLowerCase())),
    fc.tuple(tie('boolean'), tie('string'), tie('string')).map(apply(cw.choose, (test, a, b) => (test ? a : b))),
    fc
      .tuple(fc.constant(term((spec) => spec.map)), tie('string'), tie('string'))
      .map(apply(cw.lookup, (map, key, other) => (Object.hasOwn(map, key) ? map[key] : other))),
  ),
  absent: fc.oneof(optional, fc.oneof(constant(string), fc.constant(term((spec) => spec.a))).map(ifOn)),
  number: fc.oneof(constant(number), fc.constant(term((spec) => spec.n))),
  boolean: fc.oneof(
    { maxDepth: 3 },
    fc.constant(term((spec) => spec.on)),
    fc.tuple(tie('absent')).map(apply(cw.isSet, (a) => a !== undefined)),
    fc.tuple(fc.oneof(tie('absent'), tie('string')), tie('string')).map(apply(cw.equals, (a, b) => a === b)),
    fc.tuple(tie('number'), tie('number')).map(apply(cw.equals, (a, b) => a === b)),
    fc.tuple(tie('number'), tie('number')).map(apply(cw.greaterThan, (a, b) => a > b)),
    fc
      .tuple(fc.constant(term((spec) => spec.list)), tie('string'))
      .map(apply(cw.includes, (list, a) => list.includes(a))),
    fc.tuple(tie('boolean'), tie('boolean')).map(
      apply(
        (a, b) => cw.anyOf(a, cw.not(b)),
        (a, b) => a || !b,
      ),
    ),
  ),
  scalar: fc.oneof(tie('string'), tie('number'), tie('boolean')),
  data: fc.oneof(
    { maxDepth: 3 },
    tie('scalar'),
    tie('absent'),
    fc
      .tuple(tie('scalar'))
      .map(
        apply(
          (a) => [a, { a }],
          (a) => [a, { a }],
        ),
      )
      .map(ifOn),
    fc.constantFrom(
      term((spec) => spec.list),
      term((spec) => spec.map),
      term(() => null),
    ),
    fc.constant(
      term(
        (spec) => cw.mapList(spec.list, (item) => ({ item })),
        (spec) => spec.list.map((item) => ({ item })),
      ),
    ),
    fc.array(tie('data'), { maxLength: 3 }).map(
      apply(
        (...items) => items,
        (...items) => items.filter((item) => item !== undefined),
      ),
    ),
    fc.uniqueArray(fc.tuple(string, tie('data')), { maxLength: 3, selector: ([key]) => key }).map((entries) => {
      const zip = (...values) => defined(entries.map(([key], index) => [key, values[index]]));
      return apply(zip, zip)(entries.map(([, value]) => value));
    }),
  ),
}));

const claimSpec = fc.record(
  {
    a: string,
    maybe: string,
    n: number,
    on: fc.boolean(),
    list: fc.uniqueArray(string, { maxLength: 3 }),
    map: fc.dictionary(string, string, { maxKeys: 3, noNullPrototype: true }),
    'odd-parent': fc.record({ 'odd.key': string }, { requiredKeys: [], noNullPrototype: true }),
  },
  { requiredKeys: ['a', 'n', 'on', 'list', 'map'], noNullPrototype: true },
);

const HOLDER = {
  ...EnvironmentConfig.KIND,
  apiVersion: 'test.example.com/v1',
  kind: 'Holder',
  scope: 'Namespaced',
} as const;

/** Compositions that write random values as YAML, in a JSON document and in a loop, with claims for each. */
export function generatedCompositions(count: number, seed: number) {
  const cases = fc.sample(
    fc.tuple(fc.array(data, { minLength: 4, maxLength: 4 }), fc.array(claimSpec, { minLength: 5, maxLength: 5 })),
    { numRuns: count, seed },
  );
  return cases.map(([terms, specs]) => {
    const valuesOf = (side: keyof Term, spec) => defined(terms.map((one, index) => [`v${index}`, one[side](spec)]));
    const api = composed({ spec: SPEC }, (scope, xr) => {
      const fresh = new Proxy({}, { get: (_, field) => xr.spec[field] });
      new CustomResource(scope, 'holder', HOLDER, {
        values: valuesOf('symbolic', fresh),
        json: cw.json(valuesOf('symbolic', fresh)),
      });
      scope.forEach(xr.spec.map, (value, key) => new CustomResource(scope, 'entry', HOLDER, { key, value }));
    });
    return { api, specs, expected: (spec) => valuesOf('plain', spec) };
  });
}
