import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, checkManifests, type Rule } from '../../../src/analysis/check';
import { githubAnnotation, sarifOf, summaryOf } from '../../../src/analysis/check/reports';
import { ruleTexts } from '../../../src/analysis/check/table';
import { manifestOf } from '../../../src/base/manifest/read';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { ROOT, tempFolder } from '../../support/files';
import { bucket, checkAll, claim, cluster, composing, config, CONTRIB, coreChart, fn, found } from './platform';
import { managed, object, provider, role, xrd } from './platform';

const rulesOf = ({ findings }: { findings: readonly { rule: string }[] }) => findings.map(({ rule }) => rule);
const typo = bucket({ forProvider: { tagz: {} } });

test('the committed output is complete, and has no finding', () => {
  const result = check([join(ROOT, 'dist')]);

  expect(result).toMatchObject({ findings: [], unchecked: [] });
  expect(result.clusters).toEqual(expect.arrayContaining(['pilot-eks', 'pilot-gke']));
});

test('a finding has its file, line, field and object', () => {
  const text = `${toYamlStream([config()])}---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: b}\ndata:\n  debug: yes\n`;

  expect(checkAll({ 'all.yaml': text }).findings).toMatchObject([
    {
      rule: 'schema/type',
      file: 'all.yaml',
      line: text.split('\n').indexOf('  debug: yes') + 1,
      field: 'data.debug',
      object: { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'b', name: 'a' },
    },
  ]);
});

test('what is composed is reported at its line in the Composition, with the claim', () => {
  const text = toYamlStream([xrd(), composing(typo), claim()]);

  expect(found('schema/unknown-field', text)).toMatchObject([
    {
      object: { kind: 'Composition' },
      line: text.split('\n').findIndex((line) => line.includes('tagz')) + 1,
      message: expect.stringContaining('Store team-a/reports'),
    },
  ]);
});

test('a broken file is a finding, other YAML is counted, and the rest is still checked', () => {
  const folder = tempFolder({
    'a.yaml': 'apiVersion: v1\nkind: [\n',
    'b.yml': toYamlStream([config(), typo, object('acme.io/v1', 'Thing', 'a'), object('acme.io/v1', 'Thing', 'b')]),
    'values.yaml': 'replicas: 2\n',
  });
  const result = check([folder]);

  expect(rulesOf(result)).toEqual(['manifest/unreadable', 'schema/unknown-field']);
  expect(summaryOf(result)).toEqual([
    'Unchecked, for want of a schema (add CRDs with --with):',
    '  acme.io/v1: Thing',
    'Skipped 1 file with YAML or JSON that is no manifest: 1 values file.',
    'Checked 4 objects: 2 errors, 0 warnings.',
  ]);
});

test('`with` gives definitions, Compositions and configs, and is not itself checked', () => {
  const folder = tempFolder({
    'claims/a.yaml': toYamlStream([claim({ size: 1 }), claim({}, 'valid'), role()]),
    'platform/a.yaml': toYamlStream([xrd(), composing(typo), config(), provider('no-registry')]),
  });
  const claims = [join(folder, 'claims')];

  expect(check(claims).unchecked).toEqual([{ apiVersion: 'acme.io/v1', kind: 'Store' }]);
  expect(check(claims, { with: [join(folder, 'platform')] })).toMatchObject({
    findings: [{ field: 'spec.size' }, { field: 'spec.forProvider.tagz' }],
    unchecked: [],
  });
});

test('`with` takes a folder of imports', () => {
  const kind = { group: 'acme.io', kind: 'Store', plural: 'stores', scope: 'Namespaced', versions: ['v1'] };
  const folder = tempFolder({
    'claim.yaml': toYamlStream([claim()]),
    'imports/schemas/index.json': JSON.stringify({ format: 1, kinds: [{ ...kind, file: 'store.json' }] }),
    'imports/schemas/store.json': JSON.stringify({ v1: { type: 'object', properties: {} } }),
  });

  expect(check([join(folder, 'claim.yaml')], { with: [join(folder, 'imports')] }).findings).toMatchObject([
    { field: 'spec' },
  ]);
});

describe('suppression', () => {
  const waived = (text: string, name = 'thing') =>
    bucket({ name, forProvider: { forceDestroy: true }, metadata: { annotations: { 'crosswave.io/suppress': text } } });
  const DELETABLE = 'lifecycle/data-deletable';

  test('holds for one rule and one object, and keeps the reason', () => {
    const result = checkAll([
      config(),
      waived(`acme/other: x\n${DELETABLE}: scratch: rebuilt nightly\n`),
      waived('', 'other'),
    ]);

    expect(result.findings).toMatchObject([{ rule: DELETABLE, object: { name: 'other' } }]);
    expect(result.suppressed).toMatchObject([{ rule: DELETABLE, reason: 'scratch: rebuilt nightly' }]);
  });

  test.each([
    { text: DELETABLE, says: 'no reason' },
    { text: 'lifecycle/data-deleteable: scratch', says: `Did you mean ${DELETABLE}?` },
    { text: '*: everything', says: 'no rule' },
  ])('"$text" suppresses nothing', ({ text, says }) => {
    const result = checkAll([config(), waived(text)]);

    expect(rulesOf(result)).toEqual(['suppression/invalid', DELETABLE]);
    expect(`${result.findings[0].message} ${result.findings[0].fix}`).toContain(says);
  });

  test('is for the author of a Composition, and not for a claim', () => {
    const { annotations } = waived(`${DELETABLE}: scratch`).metadata;
    const annotated = (each: { metadata: object }) => ({ ...each, metadata: { ...each.metadata, annotations } });

    expect(found(DELETABLE, [xrd(), composing(waived(`${DELETABLE}: scratch`)), claim()])).toEqual([]);
    expect(found(DELETABLE, [xrd(), annotated(composing(waived(''))), claim()])).toEqual([]);
    expect(found(DELETABLE, [xrd(), composing(waived('')), annotated(claim())])).toHaveLength(1);
  });
});

describe("users' rules", () => {
  const text = { id: 'acme/owner', severity: 'error', why: 'Bills need an owner.', fix: 'Tag it.' } as const;

  test('judge what is written and what is composed', () => {
    const rule: Rule = {
      ...text,
      kinds: ['Bucket.s3.aws.m.upbound.io'],
      checkObject: () => [{ message: 'No owner.' }],
    };
    const { findings } = checkAll([config(), bucket(), role(), xrd(), composing(bucket())], { rules: [rule] });

    expect(findings).toMatchObject([
      { rule: text.id, fix: text.fix, object: { kind: 'Bucket' } },
      { rule: text.id, object: { kind: 'Composition' } },
    ]);
  });

  test('see an object that a fleet shares once, and report it for each cluster', () => {
    let calls = 0;
    const rule: Rule = {
      ...text,
      kinds: ['Role.iam.aws.m.upbound.io'],
      checkObject: () => [{ message: `${++calls}` }],
    };
    const { findings } = checkAll({ ...cluster('a', [role()]), ...cluster('b', [role()]) }, { rules: [rule] });

    expect(findings.filter((each) => each.rule === text.id)).toMatchObject([
      { cluster: 'a', message: '1' },
      { cluster: 'b', message: '1' },
    ]);
  });

  test.each([
    { rule: { ...text, id: 'owner', check: () => [] }, says: 'needs an id' },
    { rule: { ...text, id: 'schema/type', check: () => [] }, says: 'id of another rule' },
    { rule: { ...text, fix: '', check: () => [] }, says: 'needs a "fix"' },
    { rule: text, says: 'needs one function' },
    { rule: undefined, says: 'number 1 is not an object' },
    {
      rule: { ...text, checkObject: () => JSON.parse('{') },
      says: 'acme/owner failed on Role team-a/thing in input.yaml',
    },
  ])('are refused: $says', ({ rule, says }) => {
    expect(() => checkAll([role()], { rules: [rule as Rule] })).toThrow(says);
  });
});

describe('reports', () => {
  const result = checkAll({ 'my dir/a,b#.yaml': [config(), bucket({ forProvider: { '100%\n::error::x': 1 } })] });

  test('an annotation stays on one line, whatever the text', () => {
    expect(githubAnnotation(result.findings[0])).toMatch(
      /^::error file=my dir\/a%2Cb#\.yaml,line=\d+,title=schema\/unknown-field::[^\n]*100%25%0A::error[^\n]*$/,
    );
  });

  test('SARIF points at the rule and at a URI', () => {
    const [{ tool, results }] = (sarifOf(result, ruleTexts()) as any).runs;

    expect(tool.driver.rules[results[0].ruleIndex].id).toBe('schema/unknown-field');
    expect(results[0].locations).toEqual([
      {
        physicalLocation: {
          artifactLocation: { uri: 'my%20dir/a%2Cb%23.yaml' },
          region: { startLine: result.findings[0].line },
        },
      },
    ]);
  });
});

/** The value with each of its members in turn replaced. */
function* spoilt(value: unknown, junk: unknown): Iterable<any> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    const copy = (other: unknown) => Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: other });
    yield copy(junk);
    for (const inner of spoilt(member, junk)) yield copy(inner);
  }
}

test.each([[null], [7], ['constructor'], [[null]], [{ a: null }]])('no rule fails on %j in any field', (junk) => {
  const objects = [
    ...[xrd({ a: { type: 'string' } }), composing(role()), claim({ a: 'b' }), config(), coreChart()],
    ...[bucket({ external: 'acme', managementPolicies: ['*'] }), provider(`${CONTRIB}/provider-aws-s3:v2.6.0`)],
    ...[
      fn(`${CONTRIB}/function-go-templating:v0.12.2`),
      managed('rds.aws.m.upbound.io/v1beta1', 'SubnetGroup', { forProvider: { region: 'a' } }),
    ],
  ];
  const inputs = [...spoilt(objects, junk)].filter((each) =>
    each.every((one: any) => typeof one?.apiVersion === 'string' && typeof one.kind === 'string'),
  );

  expect(inputs.length).toBeGreaterThan(objects.length);
  for (const each of inputs) {
    const manifests = each.map((one: any) => manifestOf(one, 'a.yaml'));
    const result = checkManifests({ manifests, findings: [], skipped: [], files: ['a.yaml'] });
    expect(() => result.findings.map(githubAnnotation)).not.toThrow();
  }
});
