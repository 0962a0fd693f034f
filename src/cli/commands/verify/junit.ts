import type { VerifyResult, VerifyStep } from '../../../analysis/live/verify';
import { indented } from '../../terminal-text';
import { leftLines } from './text';

const ELEMENTS = { passed: 'system-out', failed: 'failure', unknown: 'error', skipped: 'skipped' };

/** XML cannot hold most control characters, even as references. */
function escape(text: string): string {
  return indented(text, '').replace(/[<>&"\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function testCase({ name, outcome, seconds, message }: VerifyStep, suite: string): string {
  const element = ELEMENTS[outcome];
  const attribute = outcome === 'passed' ? '' : ` message="${escape(message.split('\n')[0] ?? '')}"`;
  const body = `<${element}${attribute}>${escape(message)}</${element}>`;
  return `    <testcase classname="${suite}" name="${name}" time="${seconds}">${body}</testcase>`;
}

export function asJUnit(result: VerifyResult): string {
  const { steps } = result;
  const suite = escape(`crosswave.verify.${result.cluster}`);
  const having = (outcome: string): number => steps.filter((step) => step.outcome === outcome).length;
  const time = steps.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3);
  const totals = `tests="${steps.length}" failures="${having('failed')}" errors="${having('unknown')}" time="${time}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="${suite}" ${totals} skipped="${having('skipped')}">`,
    ...steps.map((step) => testCase(step, suite)),
    ...(result.left.length > 0 ? [`    <system-err>${escape(leftLines(result).join('\n'))}</system-err>`] : []),
    '  </testsuite>',
    '</testsuites>',
  ].join('\n');
}
