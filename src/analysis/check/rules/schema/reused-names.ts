import { PACKAGE_KINDS } from '../package/references';
import { groupKindOf, type KubeObject, stringAt } from '../../../../base/manifest/object';
import { DNS_1035_LABEL, follows, LABEL_VALUE } from '../../../schema/names';
import { isProviderConfig } from '../../resources';
import type { ObjectRule } from '../../rule';
import { COMPOSITION } from '../../view';

function labelFor(object: KubeObject): string | undefined {
  if (isProviderConfig(object)) return 'crossplane.io/provider-config';
  const kind = groupKindOf(object);
  if (kind === COMPOSITION) return 'crossplane.io/composition-name';
  return PACKAGE_KINDS.includes(kind) ? 'pkg.crossplane.io/package' : undefined;
}

export const reusedName: ObjectRule = {
  id: 'schema/reused-name',
  severity: 'error',
  why:
    'Crossplane copies the name of a Composition, a package or a provider config into a label, and names a Service ' +
    'after a Provider or Function. The API server accepts the object, and then refuses what Crossplane makes of it.',
  fix: 'Use at most 63 characters. For a Provider or Function, start with a letter and use no dots.',
  *checkObject(object) {
    const label = labelFor(object);
    const name = label && stringAt(object, 'metadata', 'name');
    if (!name) return;
    const field = ['metadata', 'name'];
    if (name.length > LABEL_VALUE.maxLength) {
      yield { field, message: `The name has ${name.length} characters, and the label ${label} can hold 63.` };
    } else if (['Provider', 'Function'].includes(object.kind) && !follows(DNS_1035_LABEL, name)) {
      yield { field, message: `"${name}" cannot be the name of the package's Service.` };
    }
  },
};
