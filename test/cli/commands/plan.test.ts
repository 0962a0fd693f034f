import { join } from 'node:path';
import { createColors } from 'picocolors';
import { expect, test } from 'vitest';
import { asMarkdown } from '../../../src/cli/commands/plan/markdown';
import { asText } from '../../../src/cli/commands/plan/text';
import { application, bucket, filesOf, planOf } from '../../analysis/plan/fixtures';
import { crosswave } from '../../support/cli';
import { readFiles, ROOT, tempFolder, writeFiles } from '../../support/files';

const PLAIN = createColors(false);

test('exits 1 on a destroy, 0 once the file approves it, and 2 with no folder', async () => {
  const cwd = tempFolder({ ...filesOf([bucket('a'), bucket('b')], 'old/'), ...filesOf([bucket('a')], 'dist/') });
  const first = await crosswave(['plan', '--base', 'old', '--format', 'json'], { cwd });
  const { changes } = JSON.parse(first.stdout);
  expect(first.code).toBe(1);
  expect(changes).toMatchObject([{ action: 'destroy', object: { kind: 'Bucket', namespace: 'team', name: 'b' } }]);

  writeFiles(cwd, { 'crosswave-approvals.yaml': `format: 1\napprovals: [{id: "${changes[0].id}", reason: Unused}]` });
  const [approved, absent] = await Promise.all([
    crosswave(['plan', '--base', 'old'], { cwd }),
    crosswave(['plan', '--base', 'old', '--head', 'nowhere'], { cwd }),
  ]);
  expect(approved).toMatchObject({ code: 0, stdout: expect.stringContaining(`approved: ${changes[0].id}`) });
  expect(absent).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('There is no folder nowhere') });
});

test('shows the worst first, in colour, and ends with a summary', () => {
  const result = planOf([bucket('a'), bucket('z')], [bucket('a', { tags: { x: 'y' } }), bucket('b')]);
  expect(asText(result, PLAIN).match(/^\S.*/gm)).toEqual([
    'destroy Bucket team/z in all.yaml',
    'update Bucket team/a in all.yaml',
    'create Bucket team/b in all.yaml',
    'Plan: 1 to destroy, 1 to update, 1 to create.',
    expect.stringContaining('1 change needs approval'),
  ]);
  expect(asText(result, createColors(true))).toMatch(/^.\[31m/);
});

test('shows the same change on 200 clusters once', () => {
  const fleet = (region: string) =>
    Object.fromEntries(
      Array.from({ length: 200 }, (_, index) => `c${index}`).flatMap((cluster) => [
        [`${cluster}/root.yaml`, [application('apps', { cluster })]],
        [`${cluster}/apps/b.yaml`, [bucket('b', { region, external: `${cluster}-b` })]],
      ]),
    );
  const text = asText(planOf(fleet('a'), fleet('b')), PLAIN);
  expect(text.match(/^replace.*/gm)).toEqual(['replace Bucket team/b on 200 clusters (c0, c1, c10 and 197 more)']);
  expect(text).toContain('Plan: 200 to replace.');
});

test('shows only the lines of a text that differ', () => {
  const map = (...lines: string[]) => [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'm' }, data: { text: lines.join('\n') } },
  ];
  const text = asText(planOf(map('a', 'same', 'b', 'end'), map('A', 'same', 'end', 'more')), PLAIN);
  const lines = text.split('\n').map((line) => line.replace(/\s+/g, ''));
  expect(lines.slice(1, 8)).toEqual(['data.text:', '-a', '+A', '…', '-b', '…', '+more']);
});

test('shows what a disabled cluster leaves as one item', () => {
  const pilot = readFiles(join(ROOT, 'dist'));
  const rest = Object.fromEntries(Object.entries(pilot).filter(([path]) => !path.startsWith('pilot-eks')));
  const text = asText(planOf(pilot, rest), PLAIN);
  expect(text.match(/^leftover.*/gm)).toEqual([expect.stringMatching(/^leftover \d+ objects on pilot-eks$/)]);
  expect(text).toMatch(/would destroy Role/);
});

test('a name stays text in a terminal and in Markdown', () => {
  const name = '``` @team <img src=x> [a](b)\n# Plan: no changes.\x1b[2J';
  const result = planOf([bucket(name)], []);
  expect(asText(result, PLAIN)).not.toMatch(/\n# Plan/);
  expect(asText(result, PLAIN)).not.toContain('\x1b');
  const outsideCode = asMarkdown(result).replace(/(`+)(?!`).*?(?<!`)\1(?!`)/gs, '');
  expect(outsideCode).toContain('**destroy**');
  expect(outsideCode).not.toMatch(/@team|<img|\[a\]|no changes/);
});

test('a long plan fits a comment, keeps the worst, and says what is left out', () => {
  const buckets = (word: string, amount: number) =>
    Array.from({ length: amount }, (_, index) => bucket(`${word}-${index}`));
  const markdown = asMarkdown(planOf(buckets('old', 400), buckets('new', 400)));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown.match(/^\*\*destroy/gm)).toHaveLength(400);
  expect(markdown).toContain('400 more entries do not fit');
});
