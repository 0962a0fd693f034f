import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FUNCTIONS } from '../../../src/analysis/template/functions';
import { isRecord } from '../../../src/base/manifest/object';
import { AWKWARD_STRINGS } from '../../support/awkward';
import { compareWithGo } from './compare';
import { runOracle, type OracleJob } from './oracle';

const DATA = { s: 'aé b', i: 3, f: 1234567.5, z: null, l: [2, 'x', null], m: { b: { c: 0 }, a: [], 9: 1, 10: true } };
const VALUES = ['.s', '.i', '.f', '.z', '.gone', '.l', '.m', 'nil', '2', '-1', '2.5', 'true', '""', '"a"', '(list)'];
const on = (template: string, inputs: unknown[] = [DATA]) => ({ template, inputs });

function agree(jobs: OracleJob[], what?: 'documents') {
  const { mismatches, rendered } = compareWithGo(jobs, what);
  expect(mismatches.slice(0, 20).map((mismatch) => JSON.stringify(mismatch))).toEqual([]);
  expect(rendered).toBeGreaterThan(jobs.length / 10);
}

const sprigNames = () => runOracle([on('{{ join " " oracleFunctionNames }}')])[0][0].text!.split(' ');

test('knows every name in Sprig', () => {
  expect(sprigNames().filter((name) => !FUNCTIONS.has(name))).toEqual(['env', 'expandenv']);
});

test('every repeatable function takes and refuses the same arguments', () => {
  const unlike =
    /^(rand|gen|get[A-Z]|setRes|uuid|shuffle|now|ago|date|htmlDate|keys|values|sha512|url[PJ])|crypt|passw|Cert|toDate/i;
  // Sprig 3.2's camelcase is not 3.3's.
  const names = [...FUNCTIONS.keys()].filter((name) => !unlike.test(name) && name !== 'camelcase');
  const fitting: Record<string, string[]> = { string: ['.s', '""', '"a"', '" "'], int: ['2', '0', '-1', '5'] };
  fitting.dict = ['(dict "a" 1 "b" (dict "c" 2))', '(deepCopy .m)', '.gone'];
  agree(
    names.flatMap((name) => {
      const { parameters, rest } = FUNCTIONS.get(name)!;
      const of = (type: string) =>
        fc.constantFrom(...(fitting[type] ?? VALUES).map((v) => v.replace(/^\.m$/, '(deepCopy .m)')));
      const typed = fc.tuple(fc.tuple(...parameters.map(of)), fc.array(of(rest ?? 'any'), { maxLength: rest ? 2 : 0 }));
      const any = fc.array(of('any'), { maxLength: 3 });
      const calls = [...fc.sample(typed, { seed: 1, numRuns: 60 }), ...fc.sample(any, { seed: 1, numRuns: 15 })];
      return calls.map((args) =>
        on(`{{ $v := ${name} ${args.flat().join(' ')} }}{{ $v }} {{ typeOf $v }} {{ toJson $v }}`),
      );
    }),
  );
});

test('awkward values pass through functions alike', () => {
  const calls = `quote . | toJson . | toRawJson . | toYaml . | toYaml (dict "k" (list . (dict . .))) | upper . | lower . | title .
    | trim . | b64enc . | b64dec . | b32enc . | b32dec . | sha256sum . | trunc 2 . | int . | float64 . | html . | js .
    | urlquery . | snakecase . | swapcase . | nospace . | wrap 3 . | base . | dir . | clean . | ext . | fromJson .
    | regexReplaceAll "(a)|\\\\b" . "[$1]" | regexSplit "" . -1 | printf "%+q %5.2s %x" . . . | printf . 1`;
  agree(
    calls.split(/\s\| /).map((call) => on(`{{ ${call} }}`, [...AWKWARD_STRINGS, 'http2xx HTTPServer', '/a/../b/'])),
  );
});

test('printf has the same verbs and flags', () => {
  const directives = ['', '+', '#', '08', '-7', '.0', '9.2', '[1]'].flatMap((f) =>
    [...'vdsqfegxXobctUT'].map((v) => f + v),
  );
  agree(
    directives.map((d) =>
      on(
        `{{ printf "%${d}" .v }}`,
        [...Object.values(DATA), 2.5, -1e-7, 1e21].map((v) => ({ v })),
      ),
    ),
  );
});

test('generated templates, well formed or not, run alike under each missingkey', () => {
  const actions =
    `.|.m.b.c|.z.a|(.z).a|.gone.a|$.s|$x := .i|$x = 1|$x|break|continue|/* c */|0x1F|1_0.5e1|'a'|1i|"\\u00e9\\x41"
    |template "t" .m|include "t" 1|or .z .s|and .i .gone|index $.l 1|.s .i|1 2|$k|$e|09|end`.split(/\s*\|/);
  const heads = [
    'if .',
    'if $.z',
    'with $.m',
    'with $e := $.gone',
    'range $.l',
    'range $k, $e := $.m',
    'range $e := 2',
    'range 0',
  ];
  const action = (content: fc.Arbitrary<string>) =>
    fc.tuple(fc.constantFrom('', '- '), content, fc.constantFrom('', ' -')).map((parts) => ` {{${parts.join('')}}}\n`);
  const { body } = fc.letrec<{ body: string; block: string }>((tie) => ({
    body: fc
      .array(fc.oneof({ maxDepth: 3 }, action(fc.constantFrom(...actions)), tie('block')), { maxLength: 2 })
      .map((p) => p.join('.')),
    block: fc
      .tuple(
        action(fc.constantFrom(...heads)),
        tie('body'),
        fc.constantFrom('', '{{else}}', '{{else if $.i}}', '{{else with $.s}}'),
        tie('body'),
      )
      .map((parts) => `${parts.join('')}{{end}}`),
  }));
  const modes = ['default', 'zero', 'error'] as const;
  const bodies = fc.sample(body, { seed: 1, numRuns: 4000 });
  agree(
    bodies.map((text, n) => ({ ...on(`{{block "t" 1}}<{{$}}>{{end}}{{$x := 0}}${text}`), missingKey: modes[n % 3] })),
  );
});

test('versions, times and YAML are read alike', () => {
  const constraints = ['', '!=', '>', '<=', '~', '^', '>= '].flatMap((o) =>
    ['1', '1.2', '1.2.3', '0.2.x', '*'].map((v) => o + v),
  );
  agree([
    ...constraints.map((c) => on(`{{ semverCompare "${c}" . }}`, ['1.2.3', 'v1.3', '0.2.9', '2.0.0', 'x'])),
    on('{{ (semver "v1.2.3-a+b").IncMinor }} {{ date "Mon Jan _2 15:04:05 MST 2006 Z07:00" 1700000000 }}'),
    on('{{ fromYaml . | printf "%#v" }}', ['a: yes\non: [1, 1.5, "n\\n", true]', '', '---\na: 1\n---\nb: 2']),
  ]);
});

test('dates and durations are formatted and changed alike', () => {
  const layouts = `2006-01-02T15:04:05Z07:00|January Monday Month Jan Mon|_2 __2 002 _2006|3:4:5 PM pm 03 06 1/2
    |-0700 -07:00:00 -07 Z0700 MST|05.000 05,999 .0001`.split(/\s*\|/);
  const seconds = [0, -1, 59, 3600, 951_825_600, 1_735_689_599, 253_402_300_799, -62_135_596_800].map((v) => ({ v }));
  const changes = [
    '1h30m',
    '-1.5h',
    '+.5s',
    '0',
    '90m',
    '25h',
    '8761h',
    '1µs',
    '1μs',
    '1d',
    '1',
    '',
    'h',
    '1h 1m',
    '1.s',
  ];
  const calls = ['htmlDate .v', 'htmlDateInZone .v "UTC"', 'dateInZone "15 MST" .v ""', 'durationRound .v'];
  // The present differs, so only the distance from it is compared.
  const moved = (name: string) => `{{ $t := now }}{{ sub (${name} . $t).UnixNano $t.UnixNano }}`;
  agree([
    ...[...layouts.map((layout) => `date "${layout}" .v`), ...calls].map((call) => on(`{{ ${call} }}`, seconds)),
    on('{{ duration . }}', [0, 59, 60, 3661, -90, '95', '1h', 1.5]),
    ...['{{ durationRound . }}', moved('dateModify'), moved('mustDateModify')].map((source) => on(source, changes)),
    on('{{ $t := now }}{{ eq (unixEpoch $t) (toString $t.Unix) }} {{ typeOf $t }} {{ kindOf $t }} {{ empty $t }}'),
  ]);
});

test('the bytes of a credential pass through functions alike', () => {
  const request = { credentials: { db: { credentialData: { data: { pw: btoa('a"b'), empty: '' } } } } };
  const calls =
    `print;toString;quote;squote;toJson;toYaml;len;typeOf;kindOf;b64enc;empty;default "x";printf "%s";printf "%q"
    ;printf "%x";printf "%#v";cat;toStrings;first;join ","`.split(/\s*;/);
  const values = ['$db', '$db.pw', '$db.empty', '$db.gone', '(index $db "gone")', '(getCredentialData . "gone")'];
  agree(
    calls.flatMap((call) =>
      values.map((value) => on(`{{ $db := getCredentialData . "db" }}{{ ${call} ${value} }}`, [request])),
    ),
  );
});

test('output is cut and decoded alike', () => {
  const forms = ['v: {{ quote . }}', '{{ quote . }}: 1', 'v: {{ toJson . | quote }}'];
  const streams = [
    'kind: A\n--- # c\n\n---\nkind: B',
    'kind: A\n---kind: B',
    'a: 1',
    '  kind: A\nb: 1',
    'kind: A\nv: |\n  x',
    '#\n{"kind":"A"}\n{"kind":"B"}',
  ];
  agree([...forms.map((form) => on(`---\nkind: A\n${form}`, AWKWARD_STRINGS)), on('{{ . }}', streams)], 'documents');
});

test('generated JSON is merged, printed and encoded alike', () => {
  const text = fc.oneof(fc.constantFrom(...AWKWARD_STRINGS), fc.string({ unit: fc.constantFrom(...'aB1_ \n:#-.') }));
  const { map } = fc.letrec<{ map: unknown; value: unknown }>((tie) => ({
    map: fc.dictionary(fc.constantFrom('a', 'b', 'a2', 'a10', 'l1\nl2'), tie('value'), { maxKeys: 3 }),
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.constantFrom(null, false, 0, 7, 1e21),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('map'),
    ),
  }));
  const inputs = fc.sample(fc.record({ a: map, b: map, text }), { seed: 1, numRuns: 500 });
  const calls = ['merge .a .b', 'toYaml .', 'toPrettyJson .', 'kebabcase .text', 'abbrevboth 5 7 .text'];
  // Debian's mergo keeps a scalar or list that a map should overwrite. The function's v1.0.2 does not: see the unit tests.
  const putsMapOnOther = (a: unknown, b: unknown): boolean =>
    isRecord(b) && (isRecord(a) ? Object.keys(b).some((key) => putsMapOnOther(a[key], b[key])) : a !== undefined);
  const overwritten = inputs.filter(({ a, b }) => !putsMapOnOther(a, b));
  agree([...calls.map((call) => on(`{{ ${call} }}`, inputs)), on('{{ mergeOverwrite .a .b }}', overwritten)]);
});
