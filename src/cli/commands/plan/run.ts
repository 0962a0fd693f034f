import { plan, type PlanOptions } from '../../../analysis/plan';
import type { ExitCode } from '../../command';
import { colors, printJson } from '../../print';
import { asMarkdown } from './markdown';
import { asText } from './text';

export interface Options extends PlanOptions {
  readonly format: 'text' | 'json' | 'markdown';
}

export function run(options: Options): ExitCode {
  const result = plan(options);
  if (options.format === 'json') printJson(result);
  else console.log(options.format === 'markdown' ? asMarkdown(result) : asText(result, colors));
  return result.blocked ? 1 : 0;
}
