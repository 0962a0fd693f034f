import { groupBy } from '../../../analysis/gitops/collections';
import type { Finding } from '../../../base/manifest/finding';
import { describeRef } from '../../../base/manifest/object';
import { printable } from '../../../base/text';
import { colors } from '../../print';
import { indented } from '../../terminal-text';

/** One cause can strike thousands of resources. The JSON has them all. */
const MOST_ALIKE = 3;

function findingText({ severity, rule, object, message, fix }: Finding): string {
  const heading = (severity === 'error' ? colors.red : colors.yellow)(`${severity}[${rule}]`);
  return `${heading} ${printable(object ? describeRef(object) : '')}\n${indented(`${message}\nfix: ${fix}`, '  ')}`;
}

export function findingsText(findings: readonly Finding[]): string[] {
  return [...groupBy(findings, ({ rule }) => rule)].flatMap(([rule, alike]) => [
    ...alike.slice(0, MOST_ALIKE).map(findingText),
    ...(alike.length > MOST_ALIKE
      ? [`And ${alike.length - MOST_ALIKE} more of ${rule}; --format json has them all.`]
      : []),
  ]);
}
