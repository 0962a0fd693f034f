import { type KubeObject, listAt, stringAt } from '../../base/manifest/object';
import type { Blueprint } from '../flow';
import { withoutClusterFacts } from '../flow/cluster-facts';

// These read a Go template as text. They only choose what to try and what to doubt, so they need not be exact.

const CONDITION = /^-?\s*(?:if|else)\s/;
const CONTROL = /^-?\s*(?:(?:if|else|range|with|end|break|continue|define)\b|\$\w+\s*:?=)/;
const SEPARATOR = /^---/;

function templatesOf(composition: KubeObject): string[] {
  return listAt(composition, 'spec', 'pipeline')
    .flatMap((step) => [stringAt(step, 'input', 'inline', 'template'), listAt(step, 'input', 'inline', 'templates')])
    .flat()
    .filter((text) => typeof text === 'string');
}

function actionsIn(composition: KubeObject): string[] {
  return templatesOf(composition)
    .flatMap((template) => withoutClusterFacts(template).split('{{').slice(1))
    .map((rest) =>
      (rest.split('}}', 1)[0] ?? '')
        .replace(/\s+/g, ' ')
        .replace(/^- | -$/g, '')
        .trim(),
    );
}

export const conditionsIn = (composition: KubeObject): string[] =>
  actionsIn(composition).filter((action) => CONDITION.test(action));

/** The actions that can decide whether a resource is composed, in their order. */
export const controlsIn = (composition: KubeObject): string[] =>
  actionsIn(composition).filter((action) => CONTROL.test(action));

/** With the neighbours of each number, since it may be a bound. */
export function literalsIn(action: string): (string | number)[] {
  return [...action.matchAll(/"([^"\\]*)"|(?<![\w$.])-?\d+(?:\.\d+)?/g)].flatMap<string | number>(
    ([whole, text]) => text ?? [0, -1, 1].map((step) => Number(whole) + step),
  );
}

/** The text between the separators around a resource. Empty for one that is in no template. */
export function documentOf(blueprint: Blueprint, composition: KubeObject): string {
  const { field, line = 1 } = blueprint.placeOf(['kind']);
  const lines = stringAt(composition, ...field)?.split('\n') ?? [];
  const start = lines.findLastIndex((text, index) => index < line && SEPARATOR.test(text)) + 1;
  const end = lines.findIndex((text, index) => index >= line && SEPARATOR.test(text));
  return withoutClusterFacts(lines.slice(start, end < 0 ? undefined : end).join('\n')).trim();
}
