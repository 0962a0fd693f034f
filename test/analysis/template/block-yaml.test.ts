import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBlockYaml } from '../../../src/analysis/template/block-yaml';
import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';

const key = fc.constantFrom('a', 'b', 'a.b/c-d', 'constructor', 'toString');
const scalar = fc.constantFrom(
  'x',
  'no',
  'null',
  '012',
  '1e3',
  '1.10',
  '2024-01-01',
  '_',
  '""',
  '"a: #b"',
  '"\\"\\\\"',
);
const { lines } = fc.letrec<{ lines: string[]; entry: string[]; item: string[] }>((tie) => ({
  lines: fc.array(tie('entry'), { minLength: 1, maxLength: 3 }).map((entries) => entries.flat()),
  item: fc.oneof(
    scalar.map((value) => [`- ${value}`]),
    tie('lines').map((map) => map.map((line, index) => (index === 0 ? '- ' : '  ') + line)),
  ),
  entry: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(key, fc.option(scalar)).map(([name, value]) => [value === null ? `${name}:` : `${name}: ${value}`]),
    fc
      .tuple(key, fc.integer({ min: 1, max: 4 }), fc.oneof(tie('lines'), tie('item')))
      .map(([name, indent, block]) => [`${name}:`, ...block.map((line) => ' '.repeat(indent) + line)]),
  ),
}));
const documents = lines.map((all) => `${all.join('\n')}\n`);

test('reads indented blocks as the whole parser does', () => {
  fc.assert(
    fc.property(documents, (text) => void expect([readBlockYaml(text)]).toEqual(parseYamlDocuments(text))),
    { seed: 1, numRuns: 500 },
  );
});

test('reads a damaged text as the whole parser does, or not at all', () => {
  const marks = fc.constantFrom(
    '',
    ' ',
    '  ',
    '\n',
    '\n  ',
    '- ',
    ':',
    ': ',
    '"',
    '\\',
    ' #',
    '\t',
    '\r',
    'on',
    '\nn: 1\n',
    'é',
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), marks), { minLength: 1, maxLength: 2 });
  let read = 0;
  fc.assert(
    fc.property(documents, edits, (whole, changes) => {
      const text = changes.reduce((before, [place, cut, mark]) => {
        const at = place % (before.length + 1);
        return before.slice(0, at) + mark + before.slice(at + cut);
      }, whole);
      const document = readBlockYaml(text);
      if (document === undefined) return;
      read++;
      expect([document]).toEqual(parseYamlDocuments(text));
    }),
    { seed: 1, numRuns: 4000 },
  );
  expect(read).toBeGreaterThan(200);
});
