import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { tempFolder, writeFiles } from '../../support/files';
import { crd, kindNames, managedCrd, project } from '../fixtures';
import { digestOf, serve, tarOf } from './servers';

const META = { apiVersion: 'meta.pkg.crossplane.io/v1', kind: 'Provider', metadata: { name: 'provider-disk' } };
const layerOf = (...definitions: object[]) => tarOf({ 'package.yaml': toYamlStream([META, ...definitions]) });
const BASIC = `Basic ${btoa('me:hunter2')}`;

function dockerConfig(config: object) {
  vi.stubEnv('DOCKER_CONFIG', tempFolder({ 'config.json': JSON.stringify(config) }));
}

beforeEach(() => dockerConfig({}));
afterEach(() => vi.unstubAllEnvs());

describe('a package file', () => {
  async function xpkg(tags: string[] | null, layers: Buffer[]) {
    const named = Object.fromEntries(layers.map((layer, index) => [`${index}.tar.gz`, layer]));
    const manifest = JSON.stringify([{ Config: 'config', RepoTags: tags, Layers: Object.keys(named) }]);
    return join(tempFolder({ 'disk.xpkg': await tarOf({ ...named, 'manifest.json': manifest }, false) }), 'disk.xpkg');
  }

  test('gives the definitions of its topmost package.yaml, and its tag', async () => {
    const layers = [
      await layerOf(crd('Old')),
      await layerOf(managedCrd('Disk')),
      await tarOf({ 'bin/run': 'x' }, false),
    ];
    const { run, module } = project();

    expect(kindNames(await run({ sources: [await xpkg(['example.org/disk:v1.0.0'], layers)] }))).toEqual(['Disk']);
    expect(module()).toContain("package: 'example.org/disk:v1.0.0',");
  });

  test('with no tag names no package', async () => {
    const { run, module } = project();
    await run({ sources: [await xpkg(null, [await layerOf(managedCrd('Disk'))])] });

    expect(module()).toMatch(/class Disk(?![^]*package:)/);
  });

  test('that is something else is refused', async () => {
    const { run, root } = project();
    writeFiles(root, { 'text.xpkg': 'text '.repeat(500), 'empty.xpkg': '', 'tar.xpkg': await tarOf({ a: 'b' }) });

    await expect(run({ sources: [join(root, 'text.xpkg')] })).rejects.toThrow(/not a whole tar archive/);
    await expect(run({ sources: [join(root, 'empty.xpkg')] })).rejects.toThrow(/not a whole tar archive/);
    await expect(run({ sources: [join(root, 'tar.xpkg')] })).rejects.toThrow(/no manifest.json/);
    await expect(run({ sources: [await xpkg(null, [await tarOf({ a: 'b' })])] })).rejects.toThrow(/no package.yaml/);
  });
});

describe('a package in a registry', () => {
  /** Each token is good for two requests, and blobs are on another host. */
  async function registry({ login = '', scheme = 'Bearer', marked = true, corrupt = false } = {}) {
    const content = new Map<string, string | Buffer>();
    const store = (bytes: string | Buffer, more = {}) => {
      content.set(digestOf(bytes), bytes);
      return { digest: digestOf(bytes), size: bytes.length, ...more };
    };
    const image = async (kind: string, architecture: string) => {
      const base = store(
        await layerOf(managedCrd(kind)),
        marked ? { annotations: { 'io.crossplane.xpkg': 'base' } } : {},
      );
      const layers = [base, store(await tarOf({ 'bin/provider': 'controller' }))];
      return store(JSON.stringify({ schemaVersion: 2, layers }), { platform: { os: 'linux', architecture } });
    };
    const index = JSON.stringify({
      schemaVersion: 2,
      manifests: [await image('Arm', 'arm64'), await image('Disk', 'amd64')],
    });
    const { digest } = store(index);
    content.set('v1.0.0', index).set('v1.1.0', index);

    const blobs = await serve((_, response, { pathname }) =>
      response.end(corrupt ? 'other' : content.get(pathname.slice(1))),
    );
    const usesLeft = new Map<string | undefined, number>(scheme === 'Basic' ? [[login, Infinity]] : []);
    const tokens = await serve(async (request, response, url) => {
      const form = request.method === 'POST' ? new URLSearchParams(await text(request)) : url.searchParams;
      const presented =
        form.get('grant_type') === 'refresh_token' ? form.get('refresh_token') : request.headers.authorization;
      const asked = form.get('service') === 'test, registry' && form.get('scope') === 'repository:acme/disk:pull';
      if (!asked || (login && presented !== login)) return response.writeHead(401).end();
      const token = `token-${usesLeft.size}`;
      usesLeft.set(`Bearer ${token}`, 2);
      return response.end(JSON.stringify(request.method === 'POST' ? { access_token: token } : { token }));
    });
    const { host } = await serve(({ headers }, response, { pathname }) => {
      const left = usesLeft.get(headers.authorization) ?? 0;
      const challenge = `${scheme} realm="${tokens.origin}/token",service="test, registry",scope="repository:acme/disk:pull"`;
      if (left === 0) return response.writeHead(401, { 'www-authenticate': challenge }).end();
      usesLeft.set(headers.authorization, left - 1);
      const [, collection, name] = /^\/v2\/acme\/disk\/(\w+)\/(.+)$/.exec(pathname)!;
      if (collection === 'blobs') return response.writeHead(307, { location: `${blobs.origin}/${name}` }).end();
      const found = headers.accept?.includes('vnd.oci.image.index') && content.get(name);
      return found ? response.end(found) : response.writeHead(404).end();
    });
    return { host, digest, blobs, reference: `${host}/acme/disk:v1.0.0` };
  }

  test("gives the base layer of the amd64 image, without the controller's layer or a token for the blob's host", async () => {
    const { reference, blobs } = await registry();
    const { run, module } = project();

    expect(kindNames(await run({ sources: [reference] }))).toEqual(['Disk']);
    expect(module()).toContain(`package: '${reference}',`);
    expect(blobs.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('is found by digest, and among layers that are not marked', async () => {
    const { host, digest } = await registry({ marked: false });

    expect(kindNames(await project().run({ sources: [`oci://${host}/acme/disk@${digest}`] }))).toEqual(['Disk']);
  });

  test('takes the place of its earlier release', async () => {
    const { host, reference } = await registry();
    const { run, record, module } = project();
    await run({ sources: [reference] });
    await run({ sources: [`${host}/acme/disk:v1.1.0`] });

    expect(record().sources).toEqual([{ source: `oci://${host}/acme/disk:v1.1.0` }]);
    expect(module()).toContain('disk:v1.1.0');
  });

  test.each([
    { given: 'a password, for a token', scheme: 'Bearer', login: BASIC, entry: { auth: btoa('me:hunter2') } },
    { given: 'a password, directly', scheme: 'Basic', login: BASIC, entry: { auth: btoa('me:hunter2') } },
    { given: 'an identity token', scheme: 'Bearer', login: 'hunter2', entry: { identitytoken: 'hunter2' } },
  ])("a private one takes $given from Docker's file", async ({ scheme, login, entry }) => {
    const { host, reference } = await registry({ scheme, login });
    const { run } = project();
    await expect(run({ sources: [reference] })).rejects.toThrow(`docker login ${host}`);

    dockerConfig({ auths: { [host]: entry } });
    expect(kindNames(await run({ sources: [reference] }))).toEqual(['Disk']);
  });

  test('a private one takes a password from a credential helper', async () => {
    const { host, reference } = await registry({ login: BASIC });
    const script = `#!/bin/sh\n[ "$1 $(cat)" = "get ${host}" ] && echo '{"Username":"me","Secret":"hunter2"}'\n`;
    const bin = tempFolder({ 'docker-credential-test': script });
    chmodSync(join(bin, 'docker-credential-test'), 0o755);
    vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
    dockerConfig({ credHelpers: { [host]: 'test' } });

    expect(kindNames(await project().run({ sources: [reference] }))).toEqual(['Disk']);
  });

  test('an unknown tag and a blob that does not match its digest are errors', async () => {
    const { host, reference } = await registry({ corrupt: true });

    await expect(project().run({ sources: [`${host}/acme/disk:v9.9.9`] })).rejects.toThrow(
      /404. Check its name and tag/,
    );
    await expect(project().run({ sources: [reference] })).rejects.toThrow(/does not match sha256:/);
  });
});
