import { describe, expect, test } from 'vitest';
import type { Rule } from '../../../src/analysis/check';
import { checkAll } from './platform';
import type { Input } from './support';

/** Inputs by what they show. A mistake may come with words that its message or its fix must have. */
type Mistakes = Record<string, Input | { input: Input; says: string }>;

export interface Cases {
  error?: Mistakes;
  warning?: Mistakes;
  passes: Record<string, Input>;
}

/** Tests rules through the whole check. Each must have a mistake and a near miss. */
export function testRules(rules: readonly Rule[], cases: Record<string, Cases>) {
  test('every rule has cases', () => {
    expect(Object.keys(cases).sort()).toEqual(rules.map(({ id }) => id).sort());
    for (const { id, severity } of rules) {
      expect(Object.keys(cases[id][severity] ?? {}), id).not.toEqual([]);
      expect(Object.keys(cases[id].passes), id).not.toEqual([]);
    }
  });

  describe.each(Object.entries(cases))('%s', (id, { passes, ...mistakes }) => {
    const findingsIn = (input: Input) => checkAll(input).findings.filter(({ rule }) => rule === id);

    for (const severity of ['error', 'warning'] as const) {
      test.each(Object.entries(mistakes[severity] ?? {}))(`${severity}: %s`, (_, given) => {
        const hasWords = typeof given === 'object' && 'says' in given;
        const { input, says } = (hasWords ? given : { input: given, says: '' }) as { input: Input; says: string };
        const findings = findingsIn(input);
        expect(findings).toMatchObject([{ severity, file: expect.any(String), line: expect.any(Number) }]);
        expect(`${findings[0].message} ${findings[0].fix}`).toContain(says);
      });
    }

    test.each(Object.entries(passes))('passes: %s', (_, input) => {
      expect(findingsIn(input)).toEqual([]);
    });
  });
}
