import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { connect, ifFound } from '../../../src/analysis/live/client';
import { type Handler, serve } from '../../codegen/sources/servers';
import { tempFolder } from '../../support/files';
import { kubeconfigOf } from '../../support/listing-server';

afterEach(() => vi.unstubAllEnvs());

function kubeconfig(name: string, server: string, user?: object) {
  return join(tempFolder({ config: kubeconfigOf(server, user, name, `${name}-apps`) }), 'config');
}

async function cluster(handler: Handler, timeoutSeconds?: number) {
  const server = await serve(handler);
  return { ...server, client: await connect({ kubeconfig: kubeconfig('dev', server.origin), timeoutSeconds }) };
}

function status(code: number, message: string, headers = {}): Handler {
  return (_, response) => response.writeHead(code, headers).end(JSON.stringify({ kind: 'Status', code, message }));
}

function page(name: string, next?: string): Handler {
  const list = { apiVersion: 'v1', kind: 'PodList', metadata: { continue: next }, items: [{ metadata: { name } }] };
  return (_, response) => response.end(JSON.stringify(list));
}

test('a list follows its pages, waits when throttled, and starts again when its snapshot expires', async () => {
  const throttled = status(429, 'slow down', { 'retry-after': '0' });
  const answers = [page('stale', 'old'), status(410, 'expired'), page('a', 'b&c'), throttled, page('b', '')];
  const { client, requests } = await cluster((...args) => answers.shift()!(...args));

  expect(await client.list('/api/v1/pods', { limit: 1 })).toEqual(
    ['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name } })),
  );
  expect(requests.map(({ url }) => url!.split('limit=1')[1])).toEqual([
    '',
    '&continue=old',
    '',
    '&continue=b%26c',
    '&continue=b%26c',
  ]);
  expect(requests[0].headers.authorization).toBe('Bearer hunter2');
});

test('a write that may have been carried out is not sent again', async () => {
  const { client, requests } = await cluster(status(504, 'timed out', { 'retry-after': '0' }));

  await expect(client.request('POST', '/api/v1/namespaces', { body: {} })).rejects.toMatchObject({ status: 504 });
  expect(requests).toHaveLength(1);
});

test.each<[string, Handler, RegExp]>([
  [
    'a refusal',
    status(403, 'pods is forbidden'),
    /"dev" answered GET \/api\/v1\/pods with 403: pods is forbidden. Use/,
  ],
  ['a login page', (_, response) => response.end('<html>'), /not from a Kubernetes API/],
  ['silence', () => undefined, /silent for 0.3 s/],
  ['half an answer', (_, response) => response.write('{'), /silent for 0.3 s/],
])('%s is an error that says so', async (_, handler, error) => {
  const { client } = await cluster(handler, error.source.includes('silent') ? 0.3 : 30);

  await expect(client.list('/api/v1/pods').catch(ifFound)).rejects.toThrow(error);
});

test('what does not exist can be taken as undefined', async () => {
  const { client } = await cluster(status(404, 'not found'));

  expect(await client.get('/apis/example.org/v1').catch(ifFound)).toBeUndefined();
});

test('an exec plugin supplies the token, and a path in the address is kept', async () => {
  const { origin, requests } = await serve(page('a'));
  const exec = { command: process.execPath, args: ['-p', 'JSON.stringify({ status: { token: "from-plugin" } })'] };
  const client = await connect({ kubeconfig: kubeconfig('dev', `${origin}/k8s/dev/`, { exec }) });
  await client.get('/api');

  expect(requests).toMatchObject([{ url: '/k8s/dev/api', headers: { authorization: 'Bearer from-plugin' } }]);
});

test('a plugin beside the kubeconfig runs once, and again when its token has run out', async () => {
  const answers = [page('a'), page('a'), page('a'), status(401, 'Unauthorized'), page('a')];
  const { origin, requests } = await serve((...args) => (answers.shift() ?? status(401, 'Unauthorized'))(...args));
  const folder = tempFolder({
    config: kubeconfigOf(origin, { exec: { command: './plugin' } }),
    plugin: '#!/bin/sh\necho "{\\"status\\": {\\"token\\": \\"$$\\"}}"\n',
  });
  chmodSync(join(folder, 'plugin'), 0o755);
  const client = await connect({ kubeconfig: join(folder, 'config') });
  const tokens = () => new Set(requests.map(({ headers }) => headers.authorization)).size;

  await Promise.all([client.get('/api'), client.get('/api')]);
  await client.get('/api');
  expect(tokens()).toBe(1);
  await client.get('/api');
  expect(tokens()).toBe(2);
  await expect(client.get('/api')).rejects.toThrow('Log in again');
});

test('what a broken plugin prints is not repeated', async () => {
  const { origin } = await serve(page('a'));
  const exec = { command: 'echo', args: ['hunter2'] };
  const client = await connect({ kubeconfig: kubeconfig('dev', origin, { exec }) });

  await expect(client.get('/api')).rejects.toThrow(/^Cannot sign in (?!.*hunter2).*no ExecCredential/);
});

test('KUBECONFIG is merged as kubectl merges it', async () => {
  const { origin, requests } = await serve(page('a'));
  const files = [
    join(tempFolder(), 'missing'),
    kubeconfig('dev', origin),
    kubeconfig('prod', origin, { token: 'second' }),
  ];
  vi.stubEnv('KUBECONFIG', files.join(delimiter));

  expect(await connect()).toMatchObject({ context: 'dev', namespace: 'dev-apps' });
  await (await connect({ context: 'prod' })).get('/api');
  expect(requests[0].headers.authorization).toBe('Bearer hunter2');
  await expect(connect({ context: 'test' })).rejects.toThrow(/no context "test".*It has: dev, prod/);
});

test('a missing or broken kubeconfig is an error that quotes none of it', async () => {
  const folder = tempFolder({ broken: 'users:\n- user:\n    token: hunter2\n  }: [' });

  await expect(connect({ kubeconfig: join(folder, 'missing') })).rejects.toThrow(/There is no kubeconfig/);
  await expect(connect({ kubeconfig: join(folder, 'broken') })).rejects.toThrow(
    /^Cannot read the kubeconfig(?![^]*hunter2)/,
  );
});
