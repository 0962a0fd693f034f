import type { IncomingMessage, ServerResponse } from 'node:http';

const pluralOf = ({ kind }) => `${kind.toLowerCase()}s`;
const categoriesOf = ({ apiVersion }) =>
  apiVersion.includes('.upbound.io') ? ['crossplane', 'managed'] : apiVersion.includes('.acme.io') ? ['composite'] : [];

function discovery(objects: readonly any[], core: boolean) {
  const kinds = new Map(objects.map((object) => [`${object.apiVersion}/${object.kind}`, object]));
  const items = [...kinds.values()]
    .filter(({ apiVersion }) => (apiVersion === 'v1') === core)
    .map((object) => {
      const [version, name] = object.apiVersion.split('/').reverse();
      const resource = {
        resource: pluralOf(object),
        responseKind: { kind: object.kind },
        scope: object.metadata.namespace ? 'Namespaced' : 'Cluster',
        categories: categoriesOf(object),
      };
      return { metadata: { name }, versions: [{ version, resources: [resource] }] };
    });
  return { kind: 'APIGroupDiscoveryList', items };
}

/** Answers discovery and paged lists of these objects, as an API server does. It ignores selectors. */
export function listing(objects: readonly any[]) {
  return (request: IncomingMessage, response: ServerResponse) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    if (pathname === '/api' || pathname === '/apis') {
      return response.end(JSON.stringify(discovery(objects, pathname === '/api')));
    }
    const all = objects.filter(
      (each) => pathname.includes(`/${each.apiVersion}/`) && pathname.endsWith(`/${pluralOf(each)}`),
    );
    const start = Number(searchParams.get('continue'));
    const end = start + Number(searchParams.get('limit') ?? Infinity);
    const metadata = { continue: end < all.length ? String(end) : undefined };
    return response.end(JSON.stringify({ metadata, items: all.slice(start, end) }));
  };
}

export function kubeconfigOf(server: string, user: object = { token: 'hunter2' }, name = 'dev', namespace?: string) {
  return JSON.stringify({
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: 'me', namespace } }],
    clusters: [{ name, cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'me', user }],
  });
}
