import { expect, test } from 'vitest';
import { escapeProperty, unescapeProperty } from '../../../src/base/manifest/cel-names';

test.each([
  { field: 'region', inRule: 'region' },
  { field: 'namespace', inRule: '__namespace__' },
  { field: 'namespaces', inRule: 'namespaces' },
  { field: 'acme.io/cost-centre', inRule: 'acme__dot__io__slash__cost__dash__centre' },
  { field: 'a_b', inRule: 'a_b' },
  { field: 'a__dash__b', inRule: 'a__underscores__dash__underscores__b' },
])('a rule spells $field as $inRule', ({ field, inRule }) => {
  expect(escapeProperty(field)).toBe(inRule);
  expect(unescapeProperty(inRule)).toBe(field);
});
