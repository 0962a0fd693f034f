import { expect, test } from 'vitest';
import { block, call, code, toHcl } from '../../../src/authoring/terraform/hcl';

test.each([
  ['an interpolation', '${file("x")}', String.raw`"$$` + String.raw`{file(\"x\")}"`],
  ['a directive', '%{ if x }', '"%%{ if x }"'],
  ['what is already an escape', '$${x}', '"\\u0024\\u0024{x}"'],
  ['signs with no brace', '$5 100%', '"$5 100%"'],
  ['a line break and a backslash', 'a\n\\', '"a\\u000a\\\\"'],
  ['what is not ASCII', '\u00e9\u{1f600}', '"\\u00e9\\U0001f600"'],
])('%s stays text', (_, text, written) => {
  expect(toHcl([block(['locals'], { a: text })])).toBe(`locals {\n  a = ${written}\n}\n`);
});

test('aligns each run of one-line attributes, and quotes the keys that need it', () => {
  const map = call('merge', code('var.tags'), { for: 'x', 'a-b': true });
  const attributes = { a: 'b', longer: ['c'], absent: undefined, tall: map, z: {} };

  expect(toHcl([block(['resource', 'type', 'name'], attributes, block(['nested']))])).toBe(`resource "type" "name" {
  a      = "b"
  longer = ["c"]
  tall = merge(var.tags, {
    "for" = "x"
    "a-b" = true
  })
  z = {}

  nested {}
}
`);
});
