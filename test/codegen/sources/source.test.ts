import { expect, test } from 'vitest';
import { nextUrl } from '../../../src/codegen/sources/http';
import { formatSource, isSameSource, parseSource } from '../../../src/codegen/sources/source';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const parse = (text: string) => parseSource(text, '/repo');

test.each([
  ['-', '-'],
  ['./-', './-'],
  ['crds/', './crds'],
  ['..', '..'],
  ['..crds', './..crds'],
  ['charts/v1.2/a:b', './charts/v1.2/a:b'],
  ['https://example.org/crds.yaml?ref_type=tags', 'https://example.org/crds.yaml?ref_type=tags'],
  ['github:acme/widgets@v1', 'github:acme/widgets@v1'],
  ['github:acme/widgets@api%2Fv1/config/crd/', 'github:acme/widgets@api%2Fv1/config/crd'],
  ['example.org/acme/provider:v1.0.0', 'oci://example.org/acme/provider:v1.0.0'],
  [`localhost:5000/provider:v1@${DIGEST}`, `oci://localhost:5000/provider:v1@${DIGEST}`],
  ['cluster:arn:aws:eks:eu-central-1:1:cluster/a', 'cluster:arn:aws:eks:eu-central-1:1:cluster/a'],
])('%s is recorded as %s, and read back', (given, recorded) => {
  expect(formatSource(parse(given), '/repo')).toBe(recorded);
  expect(parse(recorded)).toEqual(parse(given));
});

test.each([
  ['http://example.org/crds.yaml', /not encrypted/],
  ['https://me:hunter2@example.org/crds.yaml', /holds a credential/],
  ['https://example.org/crds.yaml?token=hunter2', /holds a credential/],
  ['https://example.org/crds.yaml?X-Amz-Signature=hunter2', /holds a credential/],
  ['github:acme/widgets/config', /the tag is not/],
  ['oci://example.org/provider', /tag or digest/],
  ['oci://acme/provider:v1', /with a registry/],
])('%s is refused, and no secret is repeated', (given, error) => {
  expect(() => parse(given)).toThrow(error);
  expect(() => parse(given)).not.toThrow(/hunter2/);
});

test.each([
  ['example.org/provider:v1', `example.org/provider@${DIGEST}`, true],
  ['example.org/provider:v1', 'example.org/provider-s3:v1', false],
  ['github:a/b@v1/crds', 'github:a/b@v2/crds', true],
  ['github:a/b@v1/crds', 'github:a/b@v1/more', false],
])('%s is replaced by %s: %s', (a, b, same) => {
  expect(isSameSource(parse(a), parse(b))).toBe(same);
});

test('a redirect may not leave https', () => {
  const from = new URL('https://example.org/a');

  expect(nextUrl('/b', from).href).toBe('https://example.org/b');
  expect(() => nextUrl('http://example.org/b', from)).toThrow(/not https/);
});
