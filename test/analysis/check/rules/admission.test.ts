import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADMISSION_RULES } from '../../../../src/analysis/check/rules/admission';
import { NO_NEW_CLAIM } from '../../../../src/base/crossplane/organisation';
import { claim, guardedPlatform, role } from '../../../authoring/guardrails/cases';
import { readFiles, ROOT } from '../../../support/files';
import { configMap, holds, policy, rule } from '../../admission/cases';
import { findingsOf } from '../support';

const guarded = (settings = {}) => guardedPlatform(settings).cluster.compositions.toJson();

test("the pilot's output has no finding", () => {
  const files = Object.entries(readFiles(join(ROOT, 'dist'))).filter(([path]) => path.endsWith('.yaml'));
  const input = Object.fromEntries(files.map(([path, text]) => [`dist/${path}`, text]));
  expect(Object.keys(input).join()).toContain('validatingadmissionpolicybinding');
  expect(findingsOf(ADMISSION_RULES, input)).toEqual([]);
});

test('a claim that chooses its Composition is an error, at its field', () => {
  const input = { 'platform.yaml': guarded(), 'claim.yaml': [claim({ compositionUpdatePolicy: 'Manual' })] };
  expect(findingsOf(ADMISSION_RULES, input)).toMatchObject([
    {
      ...{ rule: 'admission/denied', severity: 'error', file: 'claim.yaml', line: 9 },
      field: 'spec.crossplane.compositionUpdatePolicy',
      message: expect.stringMatching(/"crosswave-claims" refuses it: A claim cannot choose/),
    },
  ]);
  expect(findingsOf(ADMISSION_RULES, [...guarded(), claim(), role()])).toEqual([]);
});

test('in warn-only mode it is a warning', () => {
  expect(findingsOf(ADMISSION_RULES, [...guarded({ guardrails: 'warn' }), role(null)])).toMatchObject([
    { rule: 'admission/denied', severity: 'warning', field: 'spec.providerConfigRef' },
  ]);
});

test('what a claim composes is judged too, at the Composition', () => {
  const unpinned = JSON.parse(
    JSON.stringify(guarded()).replace('ClusterProviderConfig, name: platform}\\n', 'ProviderConfig, name: own}\\n'),
  );
  const atComposition = { rule: 'admission/denied', object: { kind: 'Composition' } };
  expect(findingsOf(ADMISSION_RULES, [...unpinned, claim()])).toMatchObject([{ ...atComposition, severity: 'error' }]);
  expect(findingsOf(ADMISSION_RULES, unpinned)[0]).toMatchObject({ ...atComposition, severity: 'warning' });
});

test('a claim that only may not be created is a warning, since it may exist', () => {
  const validations = [{ expression: 'false', message: `The tenant ${NO_NEW_CLAIM}` }];
  expect(findingsOf(ADMISSION_RULES, [...policy('p', { validations }), configMap('a')])).toMatchObject([
    { rule: 'admission/denied', severity: 'warning', message: expect.stringContaining('it can stay') },
  ]);
});

test('what cannot be evaluated is reported once', () => {
  const input = [...policy('p', holds('madeUp()')), configMap('a'), configMap('b')];
  expect(findingsOf(ADMISSION_RULES, input)).toMatchObject([
    { rule: 'admission/not-checked', severity: 'warning', message: expect.stringContaining('madeUp') },
  ]);
});

test('a pattern in apiGroups is an error', () => {
  const resourceRules = [rule(['*'], { apiGroups: ['apps', '*.upbound.io'] })];
  expect(findingsOf(ADMISSION_RULES, policy('p', { matchConstraints: { resourceRules } }))).toMatchObject([
    { rule: 'admission/group-pattern', field: 'spec.matchConstraints.resourceRules[0].apiGroups[1]' },
  ]);
});
