import { auditManifests } from '../../../src/analysis/audit';
import { parseManifests } from '../../../src/base/manifest/read';

export function asYaml(objects: readonly object[]) {
  return objects.map((object) => JSON.stringify(object)).join('\n---\n');
}

export function auditOf(...objects: object[]) {
  return auditManifests(parseManifests(asYaml(objects), 'rbac.yaml')).clusters[0];
}
