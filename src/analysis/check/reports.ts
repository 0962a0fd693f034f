import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { STDIN } from '../../base/manifest/file-source';
import { type Finding, summarizeFindings } from '../../base/manifest/finding';
import { describeRef } from '../../base/manifest/object';
import { count } from '../../base/text';
import { groupBy } from '../gitops/collections';
import type { CheckResult } from './index';
import type { RuleText } from './rule';

const SKIPPED_AS: Readonly<Record<CheckResult['skipped'][number]['reason'], readonly [string, string?]>> = {
  template: ['template'],
  'helm-values': ['values file'],
  kustomization: ['kustomization'],
  patch: ['patch', 'patches'],
  'not-a-manifest': ['other'],
};

/** The lines that close a text report: what was not looked at, and the count. */
export function summaryOf({ findings, suppressed, objects, clusters, unchecked, skipped }: CheckResult): string[] {
  const lines: string[] = [];
  if (unchecked.length > 0) {
    lines.push(`Unchecked, for want of a schema (add CRDs with --with):`);
    for (const [apiVersion, kinds] of groupBy(unchecked, (each) => each.apiVersion)) {
      lines.push(`  ${apiVersion}: ${kinds.map(({ kind }) => kind).join(', ')}`);
    }
  }
  if (skipped.length > 0) {
    const reasons = Array.from(
      groupBy(skipped, ({ reason }) => reason),
      ([reason, files]) => count(files.length, ...SKIPPED_AS[reason]),
    );
    lines.push(
      `Skipped ${count(skipped.length, 'file')} with YAML or JSON that is no manifest: ${reasons.join(', ')}.`,
    );
  }
  const where = clusters.length > 0 ? ` for ${count(clusters.length, 'cluster')}` : '';
  const waived = suppressed.length > 0 ? `, ${suppressed.length} suppressed` : '';
  return [...lines, `Checked ${count(objects, 'object')}${where}: ${summarizeFindings(findings)}${waived}.`];
}

function standaloneText({ object, field, message, fix }: Finding): string {
  const subject = [object && describeRef(object), field].filter(Boolean).join(', ');
  return `${subject && `${subject}: `}${message}\nFix: ${fix}`;
}

const fileOf = ({ file }: Finding): string | undefined => (file === STDIN ? undefined : file);

/** A workflow command, which GitHub shows on the line in a pull request. */
export function githubAnnotation(finding: Finding): string {
  const escape = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const file = fileOf(finding);
  const properties = Object.entries({ file, line: file && finding.line, title: finding.rule })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escape(String(value), /[%\r\n:,]/g)}`);
  return `::${finding.severity} ${properties.join(',')}::${escape(standaloneText(finding), /[%\r\n]/g)}`;
}

function sarifLocations(finding: Finding): object[] {
  const file = fileOf(finding);
  if (file === undefined) return [];
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/');
  return [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: finding.line ?? 1 } } }];
}

/** SARIF 2.1.0. Suppressed findings are left out, because GitHub's code scanning would show them as open. */
export function sarifOf({ findings }: CheckResult, rules: readonly RuleText[]): object {
  const indexes = new Map(rules.map(({ id }, index) => [id, index]));
  const described = rules.map(({ id, severity, why, fix }) => ({
    id,
    shortDescription: { text: id },
    fullDescription: { text: why },
    help: { text: fix },
    defaultConfiguration: { level: severity },
  }));
  const results = findings.map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: indexes.get(finding.rule),
    level: finding.severity,
    message: { text: standaloneText(finding) },
    locations: sarifLocations(finding),
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'crosswave', rules: described } }, results }],
  };
}
