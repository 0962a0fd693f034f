import { COMPONENT_CONFIG } from '../../../../base/manifest/component-operator';
import { valueAt } from '../../../../base/manifest/object';
import type { ClusterRule, ObjectRule } from '../../rule';
import { componentsOf } from './units';

/** An action of function-go-templating's. One that was escaped for the operator starts with a quote. */
const FUNCTION_ACTION = /\{\{(?!-?\s*(?:\\"|`))[^{}]*\.observed\b/;
const ESCAPED = /\{\{-?\s*(?:\\"|`)\s*(?:\\n\s*)*\{\{/;
/** etcd's default limit for one request. */
const LARGEST_OBJECT = 1.5 * 2 ** 20;

export const templated: ClusterRule = {
  id: 'components/composition-is-templated',
  severity: 'error',
  why: "component-operator runs every file as a Go template, and so consumes the actions that were meant for Crossplane's function.",
  fix: `Put a ${COMPONENT_CONFIG} with "templateSuffix: .tpl" in the Component's folder.`,
  *check(cluster) {
    for (const unit of componentsOf(cluster).filter(({ sources }) => sources[0]?.runsTemplates)) {
      for (const { manifest } of unit.members.filter(({ manifest: { object } }) => object.kind === 'Composition')) {
        const text = JSON.stringify(valueAt(manifest.object, 'spec', 'pipeline') ?? []);
        if (!FUNCTION_ACTION.test(text) || ESCAPED.test(text)) continue;
        const message = `Component ${unit.name} would run its template, so the cluster never gets it as written.`;
        yield { object: manifest, field: ['spec', 'pipeline'], message };
      }
    }
  },
};

export const blueprintTooLarge: ObjectRule = {
  id: 'components/blueprint-too-large',
  severity: 'error',
  why: 'A Blueprint is one object, and etcd stores none above 1.5 MiB.',
  fix: 'Deliver these files from Git.',
  *checkObject(object) {
    if (object.kind !== 'Blueprint' || !object.apiVersion.startsWith('core.cs.sap.com/')) return;
    const size = Buffer.byteLength(JSON.stringify(object));
    if (size > LARGEST_OBJECT) yield { field: ['spec', 'files'], message: `It takes ${Math.ceil(size / 1024)} KiB.` };
  },
};
