import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { toYaml } from '../../../src/base/manifest/write-yaml';
import { AWKWARD_STRINGS } from '../../support/awkward';

test.each(['on', 'no', 'y', '012345678901', '1e3', '=', '<<', '0X1F', '0B1', '0O17', '1_000', '~', '2024-01-01'])(
  'quotes %s as a value and as a key',
  (text) => expect(toYaml({ [text]: text })).toBe(`"${text}": "${text}"\n`),
);

test('keeps empty objects, empty lists and null', () => {
  expect(toYaml({ selector: {}, list: [], nothing: null })).toBe('list: []\nnothing: null\nselector: {}\n');
});

test('writes the same bytes whatever the order of keys', () => {
  const text = 'apiVersion: v1\nkind: A\nmetadata:\n  name: a\n  labels: {}\ndata: 1\n';
  expect(toYaml({ data: 1, metadata: { labels: {}, name: 'a' }, kind: 'A', apiVersion: 'v1' })).toBe(text);
});

test('writes text of several lines as a block', () => {
  expect(toYaml({ list: [{ script: 'a\n\n  b\n' }] })).toBe('list:\n  - script: |\n      a\n\n        b\n');
});

test('refuses a number that JSON cannot hold', () => {
  expect(() => toYaml({ size: NaN })).toThrow('NaN cannot be written');
});

test.each(['1.1', '1.2'] as const)('a YAML %s reader gets back what was written', (version) => {
  const piece = fc.oneof(fc.constantFrom(...AWKWARD_STRINGS, '\n', ' ', 'k'.repeat(1100)), fc.string());
  const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      text,
      number,
      fc.constantFrom(true, false, null),
      fc.array(tie('value'), { maxLength: 4 }),
      fc.dictionary(text, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const property = fc.property(value, (written) => {
    expect(parse(toYaml({ written }), { version })).toEqual({ written });
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
