import { InputError } from '../../../base/errors';
import type { LiveCluster } from '../cluster';
import type { StatusOptions } from './types';

/** As kubectl chooses, except that no tenant lives in `default`, so a context with no other means all. */
export function namespaceOf({ client }: LiveCluster, { namespace, allNamespaces }: StatusOptions): string | undefined {
  if (namespace && allNamespaces) throw new InputError('Give a namespace or ask for all of them, not both.');
  if (namespace || allNamespaces) return namespace;
  return client.namespace === 'default' ? undefined : client.namespace;
}
