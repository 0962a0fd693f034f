import { listAt, stringAt, valueAt } from '../../../base/manifest/object';
import { parseYamlDocuments, YamlError } from '../../../base/manifest/parse-yaml';
import type { CrossplaneInstall } from '../model';

/** The first document of YAML that is held in a string. Undefined if it is broken. */
export function embeddedYaml(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : [...parseYamlDocuments(text)][0];
  } catch (error) {
    if (error instanceof YamlError) return undefined;
    throw error;
  }
}

/** `valuesObject` replaces `values` whole. */
export function inlineValues(source: unknown): unknown {
  return valueAt(source, 'helm', 'valuesObject') ?? embeddedYaml(stringAt(source, 'helm', 'values'));
}

export function isCrossplaneChart(source: unknown): boolean {
  const repository = stringAt(source, 'repoURL') ?? '';
  const chart = stringAt(source, 'chart') ?? (repository.startsWith('oci://') ? repository : '');
  return /(?:^|\/)(?:universal-)?crossplane$/.test(chart);
}

function mayBeSetElsewhere(source: unknown, isSetInline: boolean, value: RegExp): boolean {
  const isParameter = listAt(source, 'helm', 'parameters').some((entry) => value.test(stringAt(entry, 'name') ?? ''));
  return isParameter || (!isSetInline && listAt(source, 'helm', 'valueFiles').length > 0);
}

export function crossplaneInstall(source: unknown): CrossplaneInstall {
  const given = valueAt(inlineValues(source), 'provider', 'defaultActivations');
  if (mayBeSetElsewhere(source, given !== undefined, /^provider\.defaultActivations/)) return {};
  return { defaultActivations: given === undefined ? ['*'] : listAt(given).filter((one) => typeof one === 'string') };
}

/** The chart's values can install packages, and any other object. */
export function installsMoreThanCrossplane(source: unknown): boolean {
  const values = inlineValues(source);
  const lists = [['provider', 'packages'], ['function', 'packages'], ['configuration', 'packages'], ['extraObjects']];
  return (
    lists.some((path) => listAt(values, ...path).length > 0) ||
    mayBeSetElsewhere(source, false, /^(?:\w+\.packages|extraObjects)/)
  );
}
