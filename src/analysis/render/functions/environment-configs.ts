import { type JsonRecord, type KubeObject, listAt, recordAt, stringAt } from '../../../base/manifest/object';
import { compareText } from '../../../base/text';
import { parseFieldPath, readField, withField } from '../field-path';
import {
  type CompositionFunction,
  ENVIRONMENT_KEY,
  ENVIRONMENT_TYPE,
  FatalResult,
  type FunctionRequest,
  type FunctionResponse,
  type ResourceSelector,
  within,
} from '../function';
import { decodeInput, type Struct } from '../input';
import { mergeRecords } from '../merge';

const CONFIG_TYPE = { apiVersion: 'apiextensions.crossplane.io/v1beta1', kind: 'EnvironmentConfig' };

const LABEL: Struct = {
  type: 'string',
  key: 'string',
  value: 'string',
  valueFromFieldPath: 'string',
  fromFieldPathPolicy: 'string',
};
const SOURCE: Struct = {
  type: 'string',
  ref: { name: 'string' },
  selector: {
    mode: 'string',
    minMatch: 'integer',
    maxMatch: 'integer',
    sortByFieldPath: 'string',
    matchLabels: [LABEL],
  },
  toFieldPath: 'string',
};
const INPUT: Struct = {
  spec: { defaultData: 'map', environmentConfigs: [SOURCE], policy: { resolution: 'string', resolve: 'string' } },
};

const requirementName = (index: number): string => `environment-config-${index}`;

function labelValue(matcher: unknown, xr: KubeObject): string | undefined {
  const isLiteral = stringAt(matcher, 'type') === 'Value';
  const field = isLiteral ? 'value' : 'valueFromFieldPath';
  const given = stringAt(matcher, field);
  if (given === undefined) throw new FatalResult(`a label to match has no ${field}`);
  const value = isLiteral ? given : stringAt(xr, ...parseFieldPath(given));
  if (value !== undefined || stringAt(matcher, 'fromFieldPathPolicy') === 'Optional') return value;
  throw new FatalResult(`the XR has no string at ${given}`);
}

/** Undefined for a selector that is left with no label. */
function selectorOf(source: unknown, xr: KubeObject): ResourceSelector | undefined {
  if (stringAt(source, 'type') !== 'Selector') {
    const name = stringAt(source, 'ref', 'name');
    if (name === undefined) throw new FatalResult('ref.name is required');
    return { ...CONFIG_TYPE, name };
  }
  const labels = listAt(source, 'selector', 'matchLabels')
    .map((matcher) => [stringAt(matcher, 'key') ?? '', labelValue(matcher, xr)] as const)
    .filter(([, value]) => value !== undefined);
  return labels.length > 0 ? { ...CONFIG_TYPE, labels: Object.fromEntries(labels) } : undefined;
}

function sortByField(configs: readonly KubeObject[], field: string): KubeObject[] {
  const path = parseFieldPath(field);
  const keyed = configs.map((config) => ({ config, key: readField(config, path) }));
  const types = [...new Set(keyed.filter(({ key }) => key != null).map(({ key }) => typeof key))];
  if (configs.length > 1 && (types.length > 1 || types.some((type) => type !== 'string' && type !== 'number'))) {
    throw new FatalResult(`cannot sort by ${field}, which must be all strings or all numbers`);
  }
  keyed.sort(({ key: a }, { key: b }) =>
    types[0] === 'number' ? Number(a ?? 0) - Number(b ?? 0) : compareText((a ?? '') as string, (b ?? '') as string),
  );
  return keyed.map(({ config }) => config);
}

function choose(source: unknown, matches: readonly KubeObject[], optional: boolean): readonly KubeObject[] {
  if (stringAt(source, 'type') !== 'Selector') {
    if (matches.length > 0 || optional) return matches;
    throw new FatalResult(`EnvironmentConfig "${stringAt(source, 'ref', 'name')}" was not found`);
  }
  const { mode, minMatch, maxMatch } = recordAt(source, 'selector');
  if (mode !== 'Multiple') {
    if (matches.length === 1) return matches;
    throw new FatalResult(`the selector must match exactly one EnvironmentConfig, and matches ${matches.length}`);
  }
  if (typeof minMatch === 'number' && matches.length < minMatch) {
    throw new FatalResult(`the selector must match at least ${minMatch}, and matches ${matches.length}`);
  }
  const sorted = sortByField(matches, stringAt(source, 'selector', 'sortByFieldPath') || 'metadata.name');
  return typeof maxMatch === 'number' ? sorted.slice(0, maxMatch) : sorted;
}

function loadEnvironment(spec: JsonRecord, { observed, context, required }: FunctionRequest): FunctionResponse {
  const requirements = new Map<string, ResourceSelector>();
  const sources = listAt(spec, 'environmentConfigs');
  for (const [index, source] of sources.entries()) {
    const selector = within(`environmentConfigs[${index}]`, () => selectorOf(source, observed.composite.resource));
    if (selector) requirements.set(requirementName(index), selector);
  }
  // The first call only asks. With nothing to ask for, no call ever gets further, and defaultData is not applied.
  if (required.size === 0) return { requirements };

  const optional = stringAt(spec, 'policy', 'resolution') === 'Optional';
  let environment = mergeRecords(recordAt(spec, 'defaultData'), recordAt(context, ENVIRONMENT_KEY));
  for (const [index, source] of sources.entries()) {
    const matches = required.get(requirementName(index))?.matches;
    const path = parseFieldPath(stringAt(source, 'toFieldPath') ?? '');
    for (const config of matches
      ? within(`environmentConfigs[${index}]`, () => choose(source, matches, optional))
      : []) {
      if (path.length === 0 && config.data === undefined) {
        throw new FatalResult(`EnvironmentConfig "${config.metadata?.name}" has no data`);
      }
      const data = path.length === 0 ? recordAt(config, 'data') : withField({}, path, config.data ?? null);
      environment = mergeRecords(environment, data);
    }
  }
  return { requirements, context: { ...context, [ENVIRONMENT_KEY]: { ...ENVIRONMENT_TYPE, ...environment } } };
}

/** function-environment-configs v0.7. */
export const environmentConfigs: CompositionFunction = {
  name: 'function-environment-configs',
  inputGroup: 'environmentconfigs.fn.crossplane.io',
  prepare(input) {
    const spec = recordAt(decodeInput(input, INPUT), 'spec');
    return (request) => loadEnvironment(spec, request);
  },
};
