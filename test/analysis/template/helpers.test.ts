import { describe, expect, test } from 'vitest';
import { parseTemplate } from '../../../src/analysis/template';

const items = (...names: string[]) => ({ items: names.map((name) => ({ resource: { name } })) });
const REQUEST = {
  observed: { composite: { resource: { spec: { size: 3 } } } },
  requiredResources: { both: items('new'), none: {} },
  extraResources: { both: items('old'), old: items('a', 'b') },
  context: { 'apiextensions.crossplane.io/extra-resources': { kept: items('c') } },
  credentials: { db: { credentialData: { data: { pw: btoa('hi') } } } },
};
const run = (source: string, data: object = REQUEST) => parseTemplate(source).execute(data);
const names = (list: string) => `{{ range ${list} }}{{ .resource.name }};{{ end }}`;

describe("function-go-templating's own functions", () => {
  test.each([
    ['{{ (getCompositeResource .).spec.size }} {{ typeOf (getCompositeResource .).spec.size }}', '3 int64'],
    ['{{ $_ := set (getCompositeResource .).spec "size" 9 }}{{ .observed.composite.resource.spec.size }}', '3'],
    ['{{ getCompositeResource dict }} {{ getCompositeResource dict | toJson }}', 'map[] null'],
    [names('getExtraResources . "both"'), 'new;'],
    [names('getExtraResources . "old"'), 'a;b;'],
    ['{{ getExtraResources . "none" | toJson }} {{ getExtraResources . "gone" | len }}', 'null 0'],
    [names('getExtraResourcesFromContext . "kept"'), 'c;'],
    ['{{ getExtraResourcesFromContext . "old" | toJson }}', 'null'],
    ['{{ (getCredentialData . "db").pw }} {{ (getCredentialData . "db").pw | toString }}', '[104 105] hi'],
    ['{{ getCredentialData . "gone" | toJson }}', 'null'],
    ['{{ setResourceNameAnnotation "no" }}', 'gotemplating.fn.crossplane.io/composition-resource-name: no'],
  ])('%s gives %s', (source, text) => {
    expect(run(source)).toEqual({ text, unrepeatable: [] });
  });

  test.each([
    '{{ setResourceNameAnnotation 1 }}',
    '{{ getExtraResources "old" . }}',
    '{{ (getCredentialData . "db").pw | b64enc }}',
  ])('%s fails, as it does in Go', (source) => {
    expect(() => run(source)).toThrow(expect.objectContaining({ kind: 'execution' }));
  });
});

describe('random and time-dependent functions', () => {
  test.each([
    ['randAlpha 40', /^[a-zA-Z]{40}$/],
    ['randAlphaNum 40', /^[a-zA-Z0-9]{40}$/],
    ['randNumeric 40', /^\d{40}$/],
    ['randAscii 40', /^[ -~]{40}$/],
    ['randBytes 4', /^[\w+/]{6}==$/],
    ['randInt 7 9', /^[78]$/],
    ['randomChoice "a" "b"', /^[ab]$/],
    ['uuidv4', /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/],
    ['shuffle "aé"', /^(aé|éa)$/],
    ['now', /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \+0000 UTC$/],
    ['ago 0', /^\d+h\d+m\d+s$/],
    // Sprig takes a string for the present, even one that holds a date.
    ['date "2006" "1999-01-01"', /^20\d\d$/],
    ['dateInZone "2006" nil "UTC"', /^20\d\d$/],
    ['htmlDate nil', /^20\d\d-\d\d-\d\d$/],
    ['htmlDateInZone nil "UTC"', /^20\d\d-\d\d-\d\d$/],
  ])('%s gives %s, and is not repeatable', (call, form) => {
    expect(run(`{{ ${call} }}`)).toEqual({ text: expect.stringMatching(form), unrepeatable: [call.split(' ')[0]] });
  });

  test('two draws differ, as the names that are made of them must', () => {
    expect(run('{{ eq uuidv4 uuidv4 }} {{ eq (randAlpha 9) (randAlpha 9) }}').text).toBe('false false');
  });

  test('a given time is repeatable', () => {
    expect(run('{{ date "2006-01-02" 86400 }} {{ duration "95" }}')).toEqual({
      text: '1970-01-02 1m35s',
      unrepeatable: [],
    });
  });

  test.each([
    ['randInt 3 3', 'execution'],
    ['randomChoice', 'execution'],
    ['randBytes -1', 'execution'],
    ['randAlpha 99999999999', 'limit'],
    ['dateInZone "15" 0 "Europe/Paris"', 'unsupported'],
  ])('%s is refused', (call, kind) => {
    expect(() => run(`{{ ${call} }}`)).toThrow(expect.objectContaining({ kind }));
  });
});
