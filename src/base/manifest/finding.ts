import { count } from '../text';
import { describeRef, type ObjectRef } from './object';

/** An error will fail, lose data or hand out credentials. The rest are warnings. */
export type Severity = 'error' | 'warning';

/** One mistake: where it is, why it matters and how to mend it. */
export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly fix: string;
  readonly file?: string;
  readonly line?: number;
  readonly field?: string;
  readonly cluster?: string;
  /** The construct's path, during synth. */
  readonly path?: string;
  readonly object?: ObjectRef;
}

export function hasErrors(findings: readonly Finding[]): boolean {
  return findings.some((finding) => finding.severity === 'error');
}

/** `paint` colours the heading on a terminal. */
export function formatFinding(finding: Finding, paint: (heading: string) => string = String): string {
  const { severity, rule, path, file, line, object, field, message, fix } = finding;
  const source = file && (line === undefined ? file : `${file}:${line}`);
  const place = [path, source && path ? `(${source})` : source].filter(Boolean).join(' ');
  const subject = [object && describeRef(object), field].filter(Boolean).join(', ');
  const body = [subject, message, `fix: ${fix}`].filter(Boolean).join('\n');
  return `${paint(`${severity}[${rule}]`)} ${place}`.trimEnd() + `\n${body.replace(/^/gm, '  ')}`;
}

/** `2 errors, 1 warning`. */
export function summarizeFindings(findings: readonly Finding[]): string {
  const errors = findings.filter((finding) => finding.severity === 'error').length;
  return `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`;
}

/** The work was done and the answer is no. */
export class FindingsError extends Error {
  public override readonly name = 'FindingsError';

  constructor(public readonly findings: readonly Finding[]) {
    super([summarizeFindings(findings), ...findings.map((finding) => formatFinding(finding))].join('\n\n'));
  }
}
