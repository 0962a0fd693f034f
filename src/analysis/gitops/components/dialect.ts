import { isComponent } from '../../../base/manifest/component-operator';
import { stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import type { Dialect } from '../dialect';
import type { Folders } from '../folders';
import { componentPlacer } from './placement';
import { ComponentSources } from './sources';

export function componentsIn(manifests: readonly Manifest[], folders: Folders): Dialect {
  const sources = new ComponentSources(manifests, folders);
  return {
    isUnit: isComponent,
    sourcesOf: (unit) => [sources.of(unit)],
    targetOf: (object) => ({
      destination: stringAt(object, 'spec', 'kubeConfig', 'secretRef', 'name') ?? '',
      namespace: stringAt(object, 'spec', 'namespace') ?? object.metadata?.namespace,
      createsNamespace: stringAt(object, 'spec', 'missingNamespacesPolicy') !== 'DoNotCreate',
    }),
    placer: componentPlacer,
  };
}
