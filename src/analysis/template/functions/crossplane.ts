import { parseYamlDocuments, splitYamlStream, YamlError } from '../../../base/manifest/parse-yaml';
import { Fault } from '../error';
import { show } from '../format/printf';
import { encodeYaml } from '../format/yaml';
import { decodeUtf8, encodeUtf8 } from '../runtime/bytes';
import { spend } from '../runtime/limits';
import { fixed, type FunctionTable } from '../runtime/signature';
import { fromData, int, Integer, isDict, isList, listOf, nilDict, nilList, type Value } from '../runtime/values';
import { conditionIn } from './condition';
import { deepCopy } from './dicts';

const CONTEXT_KEY = 'apiextensions.crossplane.io/extra-resources';

/** `fromYaml` reads YAML 1.2's booleans alone, where manifests also have these. A mark keeps them text. */
const OLD_BOOLEAN = /\b(?:y|n|yes|no|on|off)\b/gi;
const MARK = '\ufdd0';

function withoutMarks(value: Value): Value {
  if (typeof value === 'string') return value.replaceAll(encodeUtf8(MARK), '');
  if (isList(value)) return value.map(withoutMarks);
  if (!isDict(value)) return value;
  return new Map(Array.from(value, ([key, item]) => [withoutMarks(key) as string, withoutMarks(item)]));
}

function fromYaml(bytes: string): Value {
  spend(bytes.length >> 2);
  const marked = decodeUtf8(bytes).replace(OLD_BOOLEAN, `$&${MARK}`);
  const first = splitYamlStream(marked).find(({ text }) => /^\s*[^\s#]/m.test(text));
  try {
    const [document] = parseYamlDocuments(first?.text ?? '');
    return withoutMarks(fromData(document, (value) => (Number.isSafeInteger(value) ? int(value) : value)));
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new Fault(`the text is not YAML: ${error.message}.`, error.overLimit ? 'limit' : 'execution');
  }
}

function at(root: Value, ...path: string[]): Value {
  return path.reduce((parent, key) => (isDict(parent) ? parent.get(key) : undefined), root);
}

/** The function hands out copies, so changing one leaves the request as it was. */
function mapOrNil(value: Value): Value {
  return isDict(value) ? deepCopy(value) : nilDict();
}

function listOrNil(...candidates: Value[]): Value {
  return deepCopy(candidates.find(isList) ?? nilList());
}

function credentialData(data: Value): Value {
  if (!isDict(data)) return nilDict('[]uint8');
  const entries = Array.from(data, ([key, base64]) => {
    const bytes = Array.from(Buffer.from(show(base64), 'base64'), (byte) => new Integer(BigInt(byte), 'uint8'));
    spend(bytes.length);
    return [key, listOf('uint8', bytes)] as const;
  });
  return Object.assign(new Map(entries), { element: '[]uint8' });
}

/** function-go-templating's own. */
export const CROSSPLANE: FunctionTable = {
  include: fixed(['string', 'any'], (name, data, run) => run.include(name, data ?? undefined)),
  toYaml: fixed(['any'], encodeYaml),
  fromYaml: fixed(['string'], fromYaml),
  setResourceNameAnnotation: fixed(['string'], (name) => {
    return `gotemplating.fn.crossplane.io/composition-resource-name: ${name}`;
  }),
  getResourceCondition: fixed(['string', 'dict'], (type, resource) => {
    return conditionIn(at(at(resource, 'resource', 'status') ?? at(resource, 'status'), 'conditions'), type);
  }),
  getCompositeResource: fixed(['dict'], (request) => mapOrNil(at(request, 'observed', 'composite', 'resource'))),
  getComposedResource: fixed(['dict', 'string'], (request, name) => {
    return mapOrNil(at(request, 'observed', 'resources', name, 'resource'));
  }),
  getExtraResources: fixed(['dict', 'string'], (request, name) => {
    return listOrNil(at(request, 'requiredResources', name, 'items'), at(request, 'extraResources', name, 'items'));
  }),
  getExtraResourcesFromContext: fixed(['dict', 'string'], (request, name) => {
    return listOrNil(at(request, 'context', CONTEXT_KEY, name, 'items'));
  }),
  getCredentialData: fixed(['dict', 'string'], (request, name) => {
    return credentialData(at(request, 'credentials', name, 'credentialData', 'data'));
  }),
};
