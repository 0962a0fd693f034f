import { InputError } from '../../../../base/errors';
import { type JsonRecord, listAt, stringAt } from '../../../../base/manifest/object';
import { type MissingKey, parseTemplate, type Template, TemplateError, type TemplateOptions } from '../../../template';
import { decodeDocuments } from '../../../template/documents';
import { refuseEmbeddedBlanks } from '../../../template/tape';
import { CannotRun, type CompositionFunction, ENVIRONMENT_KEY, FatalResult } from '../../function';
import { decodeInput, oneOf, required, type Struct } from '../../input';
import { requestData } from './request-data';
import { type Document, ResponseBuilder } from './response';

const INPUT: Struct = {
  source: 'string',
  inline: { template: 'string', templates: ['string'] },
  fileSystem: { dirPath: 'string' },
  environment: { key: 'string' },
  delims: { left: 'string', right: 'string' },
  options: ['string'],
};

const OPTIONS: Readonly<Record<string, MissingKey>> = {
  'missingkey=default': 'default',
  'missingkey=invalid': 'default',
  'missingkey=zero': 'zero',
  'missingkey=error': 'error',
};

/** A fleet has a few templates on many clusters. The limit keeps a long-lived process from hoarding them. */
const MOST_TEMPLATES_KEPT = 500;
const parsed = new Map<string, Template>();

function parseOnce(source: string, options: TemplateOptions): Template {
  const key = JSON.stringify(options) + source;
  let template = parsed.get(key);
  if (!template) {
    if (parsed.size >= MOST_TEMPLATES_KEPT) parsed.clear();
    parsed.set(key, (template = parseTemplate(source, options)));
  }
  return template;
}

function optionsOf(input: unknown): TemplateOptions {
  const [left, right] = ['left', 'right'].map((side) => stringAt(input, 'delims', side));
  return {
    delims: left !== undefined && right !== undefined ? { left, right } : undefined,
    missingKey: listAt(input, 'options')
      .map((option) => oneOf(OPTIONS, option as string, 'an option'))
      .at(-1),
  };
}

function inlineText(input: unknown): string {
  return stringAt(input, 'inline', 'template') || listAt(input, 'inline', 'templates').join('\n---\n');
}

type TemplateSource = (context: JsonRecord) => Template;

const SOURCES: Readonly<Record<string, (input: unknown) => TemplateSource>> = {
  Inline(input) {
    const template = parseOnce(required(inlineText(input) || undefined, 'inline.template'), optionsOf(input));
    return () => template;
  },
  Environment: (input) => (context) => {
    const key = required(stringAt(input, 'environment', 'key'), 'environment.key');
    const text = stringAt(context, ENVIRONMENT_KEY, key);
    if (text === undefined) throw new FatalResult(`the environment has no template under the key "${key}"`);
    return parseOnce(text, optionsOf(input));
  },
  FileSystem() {
    throw new CannotRun("its template is in the function's own file system. Put it inline.");
  },
};

/** Tells what the real function would fail on from what only we cannot do. */
function translated<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const isOurs = error instanceof TemplateError && (error.kind === 'unsupported' || error.kind === 'limit');
    throw isOurs ? new CannotRun(error.message) : new FatalResult(error.message);
  }
}

/** `.connectionDetails.key`, and `index ….connectionDetails "key"` with or without a guard round the map. */
const CONNECTION_KEY = /connectionDetails"?(?:\)*\.(\w+)|(?: dict)?\)* "([^"]+)")/g;

/** function-go-templating v0.12.2. */
export const goTemplating: CompositionFunction = {
  name: 'function-go-templating',
  inputGroup: 'gotemplating.fn.crossplane.io',
  prepare(given) {
    const input = decodeInput(given, INPUT);
    const templateFor = translated(() => oneOf(SOURCES, stringAt(input, 'source'), 'source')(input));
    return (request) =>
      translated(() => {
        const { text, unrepeatable } = templateFor(request.context).execute(requestData(request, given));
        const response = new ResponseBuilder(request);
        const documents = decodeDocuments(text);
        refuseEmbeddedBlanks(documents);
        for (const document of documents) response.add(document as Document);
        return { unrepeatable, ...response.build() };
      });
  },
  connectionKeys: (input) => Array.from(inlineText(input).matchAll(CONNECTION_KEY), ([, a, b]) => a ?? b ?? ''),
};
