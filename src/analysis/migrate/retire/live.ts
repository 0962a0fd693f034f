import { CROSSPLANE_NAMESPACE } from '../../../base/crossplane/releases';
import { groupKindOf, identityOf, type KubeObject } from '../../../base/manifest/object';
import { isProviderConfig } from '../../check/resources';
import { connect } from '../../live/client';
import type { KubeconfigOptions } from '../../live/kubeconfig';
import { listKinds, type OnRefusal, orRefusal, type Served } from '../cluster';
import { COMPOSITION, CONTROLLER_CONFIG, nameOf, PROVIDER, RUNTIME_CONFIG, XRD } from '../kinds';
import { secretsReadBy } from './keys';

const KINDS = [
  XRD,
  COMPOSITION,
  PROVIDER,
  CONTROLLER_CONFIG,
  RUNTIME_CONFIG,
  'Configuration.pkg.crossplane.io',
  'Function.pkg.crossplane.io',
];

function isWanted(type: Served): boolean {
  const isResource = ['managed', 'composite', 'claim'].some((category) => type.categories.includes(category));
  return (
    isResource || KINDS.includes(groupKindOf(type)) || isProviderConfig({ ...type }) || type.kind === 'StoreConfig'
  );
}

/** It only reads. Of the Secrets, it reads those that a config names, and the opaque ones in Crossplane's namespace. */
export async function readInstall(options: KubeconfigOptions): Promise<{ objects: KubeObject[]; unread: string[] }> {
  const client = await connect(options);
  const unread: string[] = [];
  const onRefusal: OnRefusal = ({ message }) => void unread.push(message);
  const objects = await listKinds(client, isWanted, onRefusal);
  const pathOf = (namespace = CROSSPLANE_NAMESPACE): string =>
    `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
  const opaque = await client.list(pathOf(), { fieldSelector: 'type=Opaque' }).catch(orRefusal(onRefusal));
  const secrets = new Map<string, KubeObject | undefined>(opaque?.map((secret) => [identityOf(secret), secret]));
  for (const named of objects.flatMap(secretsReadBy)) {
    if (secrets.has(identityOf(named)) || !nameOf(named)) continue;
    const path = `${pathOf(named.metadata?.namespace)}/${encodeURIComponent(nameOf(named))}`;
    secrets.set(identityOf(named), (await client.get(path).catch(orRefusal(onRefusal))) as KubeObject | undefined);
  }
  return { objects: [...objects, ...[...secrets.values()].flatMap((secret) => secret ?? [])], unread };
}
