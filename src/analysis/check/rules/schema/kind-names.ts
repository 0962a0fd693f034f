import { type FieldPath, type KubeObject, listAt, stringAt } from '../../../../base/manifest/object';
import { checkName } from '../../../schema/metadata';
import { DNS_1035_LABEL } from '../../../schema/names';
import type { Problem } from '../../../schema/problem';

/** The API server wants each name that a CRD gives its kind and versions to be a DNS label; a kind may have capitals. */
export function kindNameProblems(definition: KubeObject): Problem[] {
  const problems: Problem[] = [];
  const judge = (path: FieldPath, what: string, hasCapitals = false): void => {
    const name = stringAt(definition, ...path) || undefined;
    checkName(hasCapitals ? name?.toLowerCase() : name, DNS_1035_LABEL, what, path, problems);
  };
  for (const at of [
    ['spec', 'names'],
    ['spec', 'claimNames'],
  ]) {
    for (const key of ['kind', 'listKind']) judge([...at, key], 'kind', true);
    for (const key of ['plural', 'singular']) judge([...at, key], `${key} name`);
    for (const index of listAt(definition, ...at, 'shortNames').keys())
      judge([...at, 'shortNames', index], 'short name');
    for (const index of listAt(definition, ...at, 'categories').keys()) judge([...at, 'categories', index], 'category');
  }
  for (const index of listAt(definition, 'spec', 'versions').keys())
    judge(['spec', 'versions', index, 'name'], 'version');
  return problems;
}
