import { type KubeObject, refOf, stringAt } from '../../../base/manifest/object';
import * as state from '../state';
import type { Survey } from '../survey';
import type { PackageStatus, ResourceStatus } from './types';

export function resourceStatus(object: KubeObject, survey: Survey): ResourceStatus {
  const owner = state.ownerOf(object);
  return {
    object: refOf(object),
    synced: state.holds(object, 'Synced'),
    ready: state.holds(object, 'Ready'),
    externalName: state.externalNameOf(object),
    lifecycle: survey.roleOf(object) === 'managed' ? state.lifecycleOf(object) : undefined,
    owner: owner && survey.cluster.locate(owner),
    createdAt: stringAt(object, 'metadata', 'creationTimestamp'),
    deletedAt: state.deletedAt(object),
  };
}

export function packageStatus(pkg: KubeObject): PackageStatus {
  return {
    object: refOf(pkg),
    package: stringAt(pkg, 'spec', 'package') ?? '',
    installed: state.holds(pkg, 'Installed'),
    healthy: state.holds(pkg, 'Healthy'),
  };
}
