import { expect, test } from 'vitest';
import { Mask } from '../../../src/analysis/render/mask';
import { parseTemplate } from '../../../src/analysis/template';

const secret = (fields: object) => ({ apiVersion: 'v1', kind: 'Secret', ...fields });

test('hides the values of a Secret, even inside another object', () => {
  const object = { data: { a: 'plain' }, manifest: secret({ data: { a: 'eA==' }, stringData: { b: 'y' } }) };
  expect(new Mask([]).value(object)).toEqual({
    data: { a: 'plain' },
    manifest: secret({ data: { a: '(hidden)' }, stringData: { b: '(hidden)' } }),
  });
});

test.each([
  { form: 'plain text', text: 'db://u:hunter"22@host', masked: 'db://u:(hidden)@host' },
  { form: 'base64', text: btoa('hunter"22'), masked: '(hidden)' },
  { form: 'JSON', text: JSON.stringify({ p: 'hunter"22' }), masked: '{"p":"(hidden)"}' },
  { form: 'a short value alone', text: '1234', masked: '(hidden)' },
  { form: 'a short value by chance', text: 'id-123456', masked: 'id-123456' },
  { form: 'a value that is no secret', text: 'eu-west-1', masked: 'eu-west-1' },
])('given a Secret, turns $form into $masked', ({ text, masked }) => {
  const given = secret({ data: { password: btoa('hunter"22') }, stringData: { pin: '1234', region: 'eu-west-1' } });
  const claim = { apiVersion: 'a/v1', kind: 'Store', spec: { region: 'eu-west-1', password: 'hunter"22' } };
  expect(new Mask([given, claim]).value([text])).toEqual([masked]);
});

test('hides a value that a template put in JSON', () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { password: 'a&b<"c">' } };
  const { text } = parseTemplate('{{ toJson . }}').execute({ password: secret.stringData.password });
  expect(new Mask([secret]).text(text)).toBe('{"password":"(hidden)"}');
});
