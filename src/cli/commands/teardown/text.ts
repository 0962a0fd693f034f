import { groupBy } from '../../../analysis/gitops/collections';
import type { CloudResourceRef, TeardownOptions, TeardownResult, TeardownStep } from '../../../analysis/live/teardown';
import { describeRef } from '../../../base/manifest/object';
import { count, printable } from '../../../base/text';
import { colors } from '../../print';
import { columns } from '../../terminal-text';
import { findingsText } from '../status/findings';

export function stepTitle({ name, action, objects }: TeardownStep): string {
  const kinds = [...groupBy(objects, ({ kind }) => kind)].map(([kind, alike]) => `${alike.length} ${kind}`);
  return printable(
    action === 'pause'
      ? `Stop the self-healing of ${count(objects.length, objects[0]?.kind ?? '')}`
      : `Delete ${name}: ${kinds.join(', ')}`,
  );
}

function cloudText(title: string, resources: readonly CloudResourceRef[]): string {
  const rows = resources.map(({ object, externalName }) => [externalName ?? '(not created yet)', describeRef(object)]);
  return [`${title}: ${resources.length || 'nothing'}`, ...columns(rows)].join('\n');
}

export function planText({ cluster, context, steps, destroyed, kept }: TeardownResult): string {
  return [
    colors.bold(printable(`Teardown on ${cluster}, in the context ${context}`)),
    steps.map((step, index) => `${String(index + 1).padStart(3)}. ${stepTitle(step)}`).join('\n') || 'No step is left.',
    cloudText(colors.red('Destroyed in the cloud'), destroyed),
    cloudText('Kept in the cloud', kept),
  ].join('\n\n');
}

export function outcomeText(result: TeardownResult, { tenant, api }: Pick<TeardownOptions, 'tenant' | 'api'>): string {
  const { executed, findings, steps, cluster } = result;
  if (findings.length > 0) {
    const next = steps.find(({ done }) => !done)?.name;
    const verdict = executed ? `It stopped at ${next}.` : 'It cannot go on. Nothing was changed.';
    return [...findingsText(findings), colors.red(verdict)].join('\n\n');
  }
  if (!executed && steps.length > 0) return 'Nothing was changed. To act, add --execute.';
  if (tenant === undefined && api === undefined) {
    return `The platform has left ${cluster}. Namespaces, Secrets, volumes, Crossplane's CRDs and the identity in Terraform remain.`;
  }
  const hasLeftCode = steps.some(({ name }) => !['claims', 'managed resources'].includes(name));
  if (hasLeftCode) return printable(`${tenant ?? api} is gone.`);
  return printable(
    `${tenant ?? api} has no resources left. If it is still in the code, take it out, merge, and run this again.`,
  );
}
