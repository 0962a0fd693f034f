import type { VerifyResult, VerifyStep } from '../../../analysis/live/verify';
import { RUN_LABEL } from '../../../analysis/live/verify/canary';
import { describeRef } from '../../../base/manifest/object';
import { printable } from '../../../base/text';
import { colors } from '../../print';
import { indented } from '../../terminal-text';

const PAINT = { passed: colors.green, failed: colors.red, unknown: colors.yellow, skipped: colors.dim };

export function stepText({ name, outcome, seconds, message }: VerifyStep): string {
  const time = outcome === 'skipped' ? '' : `${seconds.toFixed(1)} s`;
  const rest = `  ${name.padEnd(11)}${time.padStart(9)}  `;
  const body = indented(message, ' '.repeat(7 + rest.length)).trimStart();
  return `${PAINT[outcome](outcome.padEnd(7))}${rest}${body}`;
}

export function leftLines({ left }: VerifyResult): string[] {
  return left.map(({ where, object, externalName }) =>
    where === 'cloud'
      ? `Left in the cloud, or not known to be gone: ${object.kind} ${externalName}`
      : `Left in the cluster: ${describeRef(object)}${externalName ? `, for ${externalName} in the cloud` : ''}`,
  );
}

export function summaryText(result: VerifyResult): string {
  const { cluster, context, passed, interrupted, steps, left } = result;
  const last = steps.find(({ outcome }) => outcome === 'failed' || outcome === 'unknown')?.name;
  const verdict = passed
    ? colors.green(context ? `${cluster} is verified.` : `${cluster} passes the steps that need no cluster.`)
    : colors.red(`${cluster} is not verified: ${interrupted ? 'the run stopped' : 'it fails'} at ${last}.`);
  const tidy = context && left.length === 0 ? ' Nothing of this run is left in the cluster.' : '';
  const fix = left.some(({ where }) => where === 'cluster')
    ? [`fix: Delete those with the label ${RUN_LABEL}. What the claim composed goes with it.`]
    : [];
  return [...leftLines(result).map(printable), ...fix, verdict + tidy].join('\n');
}
