import { existsSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { toYaml } from '../../../src/base/manifest/write-yaml';
import { crd, kindNames, project } from '../fixtures';
import { type Handler, serve, tarOf } from './servers';

const WIDGET = toYaml(crd('Widget'));

afterEach(() => vi.unstubAllEnvs());

describe('a URL', () => {
  test('is followed through a redirect and a short rate limit', async () => {
    let refusals = 2;
    const { origin } = await serve((_, response, { pathname }) => {
      if (pathname === '/latest') return response.writeHead(302, { location: '/v1/crds' }).end();
      if (refusals-- > 0) return response.writeHead(refusals ? 429 : 503, { 'retry-after': '0' }).end();
      return response.end(WIDGET);
    });
    const { run, record } = project();

    expect(kindNames(await run({ sources: [`${origin}/latest`] }))).toEqual(['Widget']);
    expect(record().sources).toEqual([{ source: `${origin}/latest` }]);
  });

  test('on this machine is not asked for through a proxy', async () => {
    const proxy = await serve((_, response) => response.writeHead(403).end());
    const { origin } = await serve((_, response) => response.end(WIDGET));
    vi.stubEnv('http_proxy', proxy.origin).stubEnv('no_proxy', '').stubEnv('NO_PROXY', '');

    expect(kindNames(await project().run({ sources: [origin] }))).toEqual(['Widget']);
  });

  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  test.each<[string, Handler, RegExp]>([
    ['is not found', (_, response) => response.writeHead(404).end(), /answered 404. Check the address/],
    ['is a web page', (_, response) => response.end('<html>\n<a>b: c: d'), /holds no CRD/],
    ['never answers', () => undefined, /silent for 0.2 s/],
    ['stalls half way', (_, response) => response.write(WIDGET), /silent for 0.2 s/],
    [
      'is cut short',
      (_, response) => response.write(WIDGET, () => response.destroy()),
      /Check the address and the network/,
    ],
    ['redirects for ever', (_, response) => response.writeHead(307, { location: '/' }).end(), /more than 10 times/],
    ['is limited for long', (_, response) => response.writeHead(429, { 'retry-after': inAnHour }).end(), /in 60 min/],
    ['is limited for ever', (_, response) => response.writeHead(429, { 'retry-after': '0' }).end(), /rate limit/],
    ['is too large', (_, response) => response.end(Buffer.alloc(65 * 2 ** 20)), /over 64 MiB/],
  ])('that %s is an error, and nothing is written', async (_, handler, error) => {
    const { origin } = await serve(handler);
    const { run, out } = project();

    await expect(
      run({ sources: [origin], timeoutSeconds: error.source.includes('silent') ? 0.2 : 30 }),
    ).rejects.toThrow(error);
    expect(existsSync(out)).toBe(false);
  });
});

describe('a GitHub repository', () => {
  /** The API redirects to another host for the archive. */
  async function github({ token = '', first }: { token?: string; first?: Handler } = {}) {
    const archive = await tarOf({
      'acme-widgets-0a1b2c3/config/crd/widget.yaml': WIDGET,
      [`acme-widgets-0a1b2c3/config/crd/${'deep/'.repeat(30)}gadget.yml`]: toYaml(crd('Gadget')),
      'acme-widgets-0a1b2c3/config/crd-old/gizmo.yaml': toYaml(crd('Gizmo')),
    });
    const downloads = await serve((_, response, { pathname }) =>
      response.end(pathname.endsWith('cut') ? archive.subarray(0, -40) : archive),
    );
    const api = await serve((request, response, url) => {
      if (first && api.requests.length === 1) return first(request, response, url);
      const allowed = request.headers['user-agent'] && (!token || request.headers.authorization === `Bearer ${token}`);
      if (!allowed || !url.pathname.startsWith('/repos/acme/widgets/tarball/')) return response.writeHead(404).end();
      return response.writeHead(302, { location: downloads.origin + url.pathname }).end();
    });
    vi.stubEnv('GITHUB_API_URL', api.origin).stubEnv('GH_TOKEN', '').stubEnv('GITHUB_TOKEN', '');
    return { api, downloads };
  }

  test.each([
    ['github:acme/widgets@v1', ['Gadget', 'Gizmo', 'Widget']],
    ['github:acme/widgets@v1/config/crd', ['Gadget', 'Widget']],
    ['github:acme/widgets@v1/config/crd/widget.yaml', ['Widget']],
  ])('%s gives %j', async (source, kinds) => {
    await github();

    expect(kindNames(await project().run({ sources: [source] }))).toEqual(kinds);
  });

  test('a new tag takes the place of the recorded one', async () => {
    const { api } = await github();
    const { run, record } = project();
    await run({ sources: ['github:acme/widgets@v1/config'] });
    await run({ sources: ['github:acme/widgets@api%2Fv2/config'] });

    expect(record().sources).toEqual([{ source: 'github:acme/widgets@api%2Fv2/config' }]);
    expect(api.requests.map(({ url }) => url)).toEqual([
      '/repos/acme/widgets/tarball/v1',
      '/repos/acme/widgets/tarball/api/v2',
    ]);
  });

  test('a private one needs a token, which goes to the API alone', async () => {
    const { downloads } = await github({ token: 'hunter2' });
    const { run, files } = project();
    await expect(run({ sources: ['github:acme/widgets@v1'] })).rejects.toThrow(/404.*GITHUB_TOKEN/);

    vi.stubEnv('GITHUB_TOKEN', 'hunter2');
    await run({ sources: ['github:acme/widgets@v1'] });
    expect(downloads.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    expect(JSON.stringify(files())).not.toContain('hunter2');

    vi.stubEnv('GITHUB_TOKEN', 'hunter2\nmore');
    await expect(run()).rejects.toThrow(/: the request is not valid. Check the token/);
  });

  const limited =
    (seconds: number): Handler =>
    (_, response) =>
      response
        .writeHead(403, { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.floor(Date.now() / 1000) + seconds })
        .end();

  test('a rate limit that is about to end is waited out, and a longer one is reported', async () => {
    await github({ first: limited(0) });
    expect(kindNames(await project().run({ sources: ['github:acme/widgets@v1'] }))).toHaveLength(3);

    await github({ first: limited(1800) });
    await expect(project().run({ sources: ['github:acme/widgets@v1'] })).rejects.toThrow(/in 30 min.*GITHUB_TOKEN/);
  });

  test.each([
    ['github:acme/widgets@v1/charts', /no YAML or JSON at "charts"/],
    ['github:acme/widgets@cut', /not a whole tar archive/],
  ])('%s is an error', async (source, error) => {
    await github();

    await expect(project().run({ sources: [source] })).rejects.toThrow(error);
  });
});
