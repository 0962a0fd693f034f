import { type FieldPath, isRecord, type KubeObject, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { crdsOfXrd, isXrd } from './definition';
import type { Problem } from './problem';
import { structuralProblems } from './structural';

export { structuralProblems } from './structural';

/** The XRs of an XRD are not served unless its schemas pass, even though the XRD itself is accepted. */
function schemaProblems(definition: KubeObject): Problem[] {
  const [crd] = isXrd(definition) ? crdsOfXrd(definition) : [definition];
  return listAt(crd, 'spec', 'versions').flatMap((_, index): Problem[] => {
    const path: FieldPath = ['spec', 'versions', index, 'schema', 'openAPIV3Schema'];
    if (!isRecord(valueAt(definition, ...path))) {
      return [{ kind: 'required', path, message: 'The version has no schema.', fix: 'Set schema.openAPIV3Schema.' }];
    }
    // Crossplane drops the keywords that it does not know.
    const problems = structuralProblems(valueAt(crd, ...path), { strict: crd === definition });
    return problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] }));
  });
}

/** Why a CRD, or the CRD that Crossplane makes of an XRD, would be refused, beyond what `validateObject` finds. */
export function definitionProblems(definition: KubeObject): Problem[] {
  const problems = schemaProblems(definition);
  const [group, plural] = [stringAt(definition, 'spec', 'group'), stringAt(definition, 'spec', 'names', 'plural')];
  if (group && plural && definition.metadata?.name !== `${plural}.${group}`) {
    const message = 'The name must be the plural, a dot and the group.';
    problems.push({ kind: 'name', path: ['metadata', 'name'], message, fix: `Name it ${plural}.${group}.` });
  }
  if (group && !group.includes('.')) {
    const fix = `Use a domain, such as ${group}.example.com.`;
    problems.push({ kind: 'name', path: ['spec', 'group'], message: 'A group needs at least one dot.', fix });
  }
  const flag = isXrd(definition) ? 'referenceable' : 'storage';
  const stored = listAt(definition, 'spec', 'versions').filter((version) => valueAt(version, flag) === true).length;
  if (stored !== 1) {
    const message = `Exactly one version must have ${flag}: true, and ${stored} do.`;
    problems.push({ kind: 'structure', path: ['spec', 'versions'], message, fix: 'Set it on one version alone.' });
  }
  return problems;
}
