import { expect, test } from 'vitest';
import { asMarkdown } from '../../../src/cli/commands/audit/markdown';
import { run } from '../../../src/cli/commands/audit/run';
import { asTable } from '../../../src/cli/commands/audit/table';
import { policy, rule as policyRule } from '../../analysis/admission/cases';
import { binding, holder, IAM, role, rule, user } from '../../analysis/audit/cases';
import { asYaml, auditOf } from '../../analysis/audit/support';
import { crosswave } from '../../support/cli';

const MINT = rule(IAM, 'roles', 'create');
const NAME = 'a|`b`\u001b[2J\n# <img src=x> @all\u202e';

function withAwkwardNames() {
  const objects = [role(NAME, [{ ...MINT, resourceNames: [NAME] }]), binding(NAME, NAME, [user(NAME)])];
  return { clusters: [{ ...auditOf(...objects, binding('other', `${NAME}!`, [user(NAME)])), name: NAME }] };
}

test('the table says who, what, where and through which binding', () => {
  expect(asTable({ clusters: [auditOf(...holder('ann', [MINT], 'team'))] }).replace(/ +/g, ' ')).toContain(
    `User ann\n create roles.${IAM} namespace team mints identities\n through RoleBinding team/ann (Role ann)\n`,
  );
});

test('a guardrail names what it judges, where a row holds more', () => {
  const resourceRules = [policyRule(['*'], { apiGroups: [IAM] })];
  const rights = holder('ann', [MINT, rule('pkg.crossplane.io', 'providers', 'create')]);
  const cluster = auditOf(...rights, ...policy('p', { matchConstraints: { resourceRules } }));
  expect(asTable({ clusters: [cluster] })).toContain('guardrail p denies a sample create of a managed kind: no');
});

test('a name cannot move the cursor or start a line of the table', () => {
  const table = asTable(withAwkwardNames());
  expect(table).toContain('User a|`b`\\u{1b}[2J\\u{a}# <img src=x> @all\\u{202e}');
  expect(table.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
});

test('in Markdown, a name stays within its code and its cell', () => {
  const markdown = asMarkdown(withAwkwardNames());
  expect(markdown).toContain('`User a\\u{7c}\\u{60}b\\u{60}\\u{1b}[2J\\u{a}# <img src=x> @all\\u{202e}`');
  expect(markdown.replace(/`[^`\n]*`/g, '')).not.toMatch(/img|@all|`/);
  const rows = markdown.split('\n').filter((line) => line.startsWith('|'));
  expect(new Set(rows.map((row) => row.split('|').length))).toEqual(new Set([9]));
});

test('paths and --context exclude each other', async () => {
  await expect(run(['dist'], { context: 'prod', format: 'text' })).rejects.toThrow(/Leave out either/);
});

test('reads standard input and prints JSON', async () => {
  const { code, stdout } = await crosswave(['audit', '-', '--format', 'json'], {
    input: asYaml(holder('ann', [MINT])),
  });
  expect(code).toBe(0);
  expect(JSON.parse(stdout).clusters[0].subjects[0]).toMatchObject({ name: 'ann', risks: ['mints-identity'] });
});
