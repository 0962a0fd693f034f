import { isDeepStrictEqual } from 'node:util';
import { parseTemplate, TemplateError, type Template } from '../../../src/analysis/template';
import { decodeDocuments } from '../../../src/analysis/template/documents';
import { InputError } from '../../../src/base/errors';
import { runOracle, type OracleAnswer, type OracleJob } from './oracle';

function failure(stage: OracleAnswer['stage'], error: unknown): OracleAnswer {
  // A crash, or a limit of ours, must not pass for the error that Go gives.
  const isOurs = error instanceof TemplateError && (error.kind === 'limit' || error.kind === 'unsupported');
  if (isOurs || !(error instanceof InputError)) return { error: String(error) };
  return { stage, error: error.message };
}

function answer(template: Template, input: unknown): OracleAnswer {
  let text: string | undefined;
  try {
    text = template.execute(input).text;
    return { text, documents: decodeDocuments(text) };
  } catch (error) {
    return text === undefined ? failure('execute', error) : { text, ...failure('decode', error) };
  }
}

function runEngine({ template, inputs, ...options }: OracleJob): OracleAnswer[] {
  try {
    const parsed = parseTemplate(template, options);
    return inputs.map((input) => answer(parsed, input));
  } catch (error) {
    return inputs.map(() => failure('parse', error));
  }
}

/**
 * Runs jobs on Go and on our engine. The text and the stage that fails must be equal, but not the wording of an error.
 * `rendered` counts the inputs that gave text, or documents, to show that a test compares more than errors.
 */
export function compareWithGo(jobs: readonly OracleJob[], what: 'text' | 'documents' = 'text') {
  const essence = ({ text, documents, stage }: OracleAnswer) => {
    return what === 'text' ? (text ?? { stage }) : { text, documents, stage };
  };
  const answers = runOracle(jobs);
  const mismatches = jobs.flatMap((job, jobIndex) =>
    runEngine(job).flatMap((ours, index) => {
      const go = answers[jobIndex]![index]!;
      const agree = isDeepStrictEqual(essence(ours), essence(go));
      return agree ? [] : [{ template: job.template, input: job.inputs[index], go, ours }];
    }),
  );
  return { mismatches, rendered: answers.flat().filter((go) => go[what] !== undefined).length };
}
