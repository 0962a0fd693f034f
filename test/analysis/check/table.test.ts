import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ruleTexts } from '../../../src/analysis/check/table';
import { groupBy } from '../../../src/analysis/gitops/collections';
import { ROOT } from '../../support/files';

const rules = ruleTexts();

test('ids stay as they are, because suppressions name them', async () => {
  await expect(rules.map(({ id }) => `${id}\n`).join('')).toMatchFileSnapshot('__snapshots__/rule-ids.txt');
});

test('each folder of rules is in the table', () => {
  const areas = rules.map(({ id }) => id.split('/')[0]);
  expect(areas).toEqual(expect.arrayContaining(readdirSync(join(ROOT, 'src/analysis/check/rules'))));
});

test('each rule has an id of its own, a why and a fix', () => {
  expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
  for (const { id, why, fix } of rules) {
    expect(id).toMatch(/^[a-z]+\/[a-z]+(?:-[a-z]+)*$/);
    for (const sentence of [why, fix]) expect(sentence, id).toMatch(/^\S.{10,}\.$/);
  }
});

test('docs/rules.md is what the table says', async () => {
  const escape = (text: string) => text.replace(/[\\`*_<>[\]|$]/g, '\\$&');
  const sections = [...groupBy(rules, ({ id }) => id.split('/')[0])].flatMap(([area, ofArea]) => [
    `## ${area}`,
    ...ofArea.flatMap(({ id, severity, why, fix }) => [
      `### ${id}`,
      `**${severity === 'error' ? 'Error' : 'Warning'}.** ${escape(why)}`,
      `Fix: ${escape(fix)}`,
    ]),
  ]);
  const page = [
    '<!-- Generated from the rules. Update it with `npx vitest run --project unit test/analysis/check/table -u`. -->',
    '# Rules',
    'What [`crosswave check`](check.md) and `crosswave synth` look for. Each rule is listed with its worst severity: one\n' +
      'marked as an error gives a warning where the input leaves room for doubt.',
    ...sections,
  ];

  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(join(ROOT, 'docs/rules.md'));
});
