import { type FieldPath, groupOf, isKubeObject, type KubeObject, listAt } from '../../../../base/manifest/object';
import { stringAt, valueAt } from '../../../../base/manifest/object';
import { pipelineOf, type PipelineStep } from '../../pipeline';
import type { ClusterRule, ObjectRule } from '../../rule';
import { COMPOSITION } from '../../view';
import { FUNCTION, PACKAGE_FIELD, packageOf, PROVIDER } from '../package/references';

function isResourcesMode(composition: KubeObject): boolean {
  const mode = stringAt(composition, 'spec', 'mode');
  return (
    mode === 'Resources' ||
    (mode === undefined &&
      valueAt(composition, 'spec', 'pipeline') == null &&
      valueAt(composition, 'spec', 'resources') != null)
  );
}

export const resourcesMode: ObjectRule = {
  id: 'legacy/resources-mode',
  severity: 'error',
  why: 'Pipeline is the only mode of a Composition in Crossplane v2.',
  fix: 'Move the resources into a step of function-patch-and-transform. "crosswave migrate" does that.',
  kinds: [COMPOSITION],
  *checkObject(object) {
    if (isResourcesMode(object)) {
      yield { field: ['spec'], message: 'It composes with spec.resources, which no longer exists.' };
      return;
    }
    for (const key of ['resources', 'patchSets', 'environment']) {
      if (valueAt(object, 'spec', key) == null) continue;
      const home = key === 'environment' ? 'function-environment-configs' : 'function-patch-and-transform';
      yield { field: ['spec', key], message: `spec.${key} no longer exists.`, fix: `Move it into a step of ${home}.` };
    }
  },
};

export const providerAsFunction: ClusterRule = {
  id: 'legacy/provider-as-function',
  severity: 'error',
  why: 'There are no "provider functions". A function returns objects, and a provider reconciles one managed resource for each.',
  fix: 'Install the provider as a Provider, and compose its managed resources with a function such as function-go-templating.',
  *check(cluster) {
    for (const object of cluster.all(FUNCTION)) {
      const name = packageOf(object.object)?.name;
      if (name?.startsWith('provider-')) yield { object, field: PACKAGE_FIELD, message: `${name} is not a function.` };
    }
    for (const object of cluster.all(COMPOSITION)) {
      for (const { step, at } of pipelineOf(object.object)) {
        const name = stringAt(step, 'functionRef', 'name') ?? '';
        if (valueAt(step, 'providerRef') != null)
          yield { object, field: at, message: 'A step cannot call a provider.' };
        else if (
          !cluster.find(FUNCTION, name) &&
          (cluster.find(PROVIDER, name) || /^(?:(?:upbound|crossplane-contrib)-)?provider-/.test(name))
        ) {
          yield { object, field: [...at, 'functionRef', 'name'], message: `"${name}" is a provider, not a function.` };
        }
      }
    }
  },
};

function templateInputOf({ step }: PipelineStep): KubeObject | undefined {
  const input = valueAt(step, 'input');
  if (!isKubeObject(input)) return undefined;
  const callsIt = stringAt(step, 'functionRef', 'name')?.endsWith('function-go-templating');
  return callsIt || groupOf(input) === 'gotemplating.fn.crossplane.io' ? input : undefined;
}

export const templateInput: ObjectRule = {
  id: 'legacy/template-input',
  severity: 'error',
  why: "function-go-templating takes a GoTemplate. A list of resources with a base is function-patch-and-transform's input.",
  fix: 'Write apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline and inline.template.',
  kinds: [COMPOSITION],
  *checkObject(object) {
    for (const step of pipelineOf(object)) {
      const input = templateInputOf(step);
      const field = [...step.at, 'input'];
      if (!input || (input.kind === 'GoTemplate' && input.resources == null)) continue;
      // The function never looks at the kind, so an input with the right fields works.
      const works = input.resources == null && typeof input.source === 'string';
      if (works) yield { field: [...field, 'kind'], severity: 'warning', message: `There is no kind ${input.kind}.` };
      else yield { field, message: 'This is not an input of function-go-templating.' };
    }
  },
};

function templatesOf(step: PipelineStep): { readonly text: string; readonly field: FieldPath }[] {
  const input = templateInputOf(step);
  const several = listAt(input, 'inline', 'templates').map((_, index) => ['inline', 'templates', index]);
  return [['inline', 'template'], ...several].flatMap((path) => {
    const text = stringAt(input, ...path);
    return text === undefined ? [] : [{ text, field: [...step.at, 'input', ...path] }];
  });
}

export const paramVariable: ObjectRule = {
  id: 'legacy/param-variable',
  severity: 'error',
  why: 'A template has no .param, so what it reads from there is always empty.',
  fix: 'Read the XR as .observed.composite.resource, such as .observed.composite.resource.spec.region.',
  kinds: [COMPOSITION],
  *checkObject(object) {
    for (const { text, field } of pipelineOf(object).flatMap(templatesOf)) {
      const actions = text
        .split('{{')
        .slice(1)
        .map((rest) => rest.split('}}', 1)[0] ?? '');
      const code = actions.filter((action) => !/^-?\s*\/\*/.test(action)).join(' ');
      const rest = /(?<![\w)\].])\.param(\.(?:spec|metadata|status)\b[\w.]*)/.exec(code)?.[1];
      if (!rest) continue;
      yield { field, message: `There is no .param${rest}.`, fix: `Write .observed.composite.resource${rest}.` };
    }
  },
};

export const noReadiness: ObjectRule = {
  id: 'legacy/no-readiness',
  severity: 'warning',
  why: 'Readiness is not automatic. Unless a function reports each composed resource ready, the XR never is.',
  fix: 'End the pipeline with a step of function-auto-ready.',
  kinds: [COMPOSITION],
  *checkObject(object) {
    const steps = pipelineOf(object);
    const templates = steps.map(templatesOf);
    // Any other function may report readiness, and a template may do so by annotation.
    if (templates.some((ofStep) => ofStep.length === 0)) return;
    const text = templates.flatMap((ofStep) => ofStep.map((template) => template.text)).join('\n');
    if (!/composition-resource-name|setResourceNameAnnotation/.test(text)) return;
    if (text.includes('gotemplating.fn.crossplane.io/ready')) return;
    yield { field: ['spec', 'pipeline'], message: 'No step reports that a composed resource is ready.' };
  },
};
