import { stringAt } from '../../../base/manifest/object';
import type { Dialect } from '../dialect';
import { declaredSources, destinationOf, isArgoCd, syncOptionsOf } from './application';
import { placer } from './placement';

export const APPLICATIONS: Dialect = {
  isUnit: (object) => isArgoCd(object, 'Application'),
  sourcesOf: ({ object }) => declaredSources(object),
  targetOf: (object) => ({
    destination: destinationOf(object),
    namespace: stringAt(object, 'spec', 'destination', 'namespace') || undefined,
    createsNamespace: syncOptionsOf(object).get('CreateNamespace') === 'true',
  }),
  placer,
};
