import { posix } from 'node:path';
import { summaryOf as checkSummary } from '../../../analysis/check/reports';
import { groupBy } from '../../../analysis/gitops/collections';
import type { MigrateResult, MigrationStep } from '../../../analysis/migrate';
import type { Plan } from '../../../analysis/plan';
import { hasErrors, summarizeFindings } from '../../../base/manifest/finding';
import { describeRef } from '../../../base/manifest/object';
import { count, printable } from '../../../base/text';
import { colors, printFindings } from '../../print';
import { asText } from '../plan/text';

/** The fields are in the folders, and in --format json. */
function briefly(plan: Plan): string {
  return asText({ ...plan, changes: plan.changes.map((change) => ({ ...change, fields: [] })) }, colors);
}

const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

function printApp({ main, plan }: NonNullable<MigrateResult['typescript']>): void {
  const changes = plan?.changes.filter(({ action }) => action !== 'create') ?? [];
  const added = `It adds ${count((plan?.changes.length ?? 0) - changes.length, 'object')}: Applications, guardrails and all else that a Platform derives.`;
  const proof = plan
    ? [`Synth accepts it. ${added} To what the YAML holds, it does this:`, briefly({ ...plan, changes, steps: [] })]
    : ['Synth refuses it, so it has no plan.'];
  const next =
    'Copy apps/ into a project from "crosswave init", fill in the placeholders, and plan from the last step to dist/.';
  console.log(`${colors.bold(`Then ${main}`)}\n${indented([...proof, next].join('\n\n'))}\n`);
}

function printStep({ name, folder, on, does, waitFor, edits, plan }: MigrationStep, index: number): void {
  const byObject = groupBy(edits, ({ file, object }) => `${file}: ${describeRef(object)}`);
  const lines = Array.from(byObject, ([subject, own]) =>
    printable(`${subject} ${own.map(({ what }) => what).join(', and ')}`),
  );
  const body = [does, lines.join('\n'), briefly(plan), `Before you go on: ${waitFor}`].join('\n\n');
  console.log(colors.bold(`Step ${index + 1}, ${name}: commit ${posix.join(folder, '/')} on Crossplane ${on}`));
  console.log(`${indented(body)}\n`);
}

export function printMigration(migration: MigrateResult, out: string): void {
  const { steps, compositions, upgradePath, findings, check, typescript } = migration;
  const onV1 = steps.filter(({ on }) => on === 'v1');
  if (steps.length === 0) console.log(`Nothing was changed: ${out} is a copy of the input.\n`);
  if (onV1.length > 0)
    console.log(`The steps on v1 are written for ${upgradePath[0]}. Read all that follows before you upgrade to it.\n`);
  onV1.forEach((step, index) => printStep(step, index));
  console.log(colors.bold(`Upgrade Crossplane: ${upgradePath.join(' → ')}`));
  console.log('  One minor release at a time, each at its latest patch. The steps on v1 come before v2.0.\n');
  steps.slice(onV1.length).forEach((step, index) => printStep(step, onV1.length + index));
  if (typescript) printApp(typescript);

  console.log(colors.bold('Check of the result\n'));
  printFindings(check.findings);
  console.log(`${checkSummary(check).join('\n')}\n`);
  if (findings.length > 0) console.log(colors.bold('Left for you\n'));
  printFindings(findings);

  const { found, converted, trials } = compositions;
  if (found > 0) {
    const proof = converted > 0 ? `, and compared old and new on ${count(trials, 'XR')}` : '';
    console.log(`Converted ${converted} of ${count(found, 'Composition')} in mode Resources${proof}.`);
  }
  const inherited = hasErrors(check.findings) ? ' What check calls an error was in the input already.' : '';
  const verdict = migration.complete
    ? `Nothing is destroyed, replaced or created twice.${inherited}`
    : colors.red('Mend the errors before you commit.');
  console.log(
    `Wrote ${count(steps.length, 'step')} to ${out}. Migrate: ${summarizeFindings(findings)}. Check: ${summarizeFindings(check.findings)}.\n${verdict}`,
  );
}
