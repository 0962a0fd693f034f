import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { drawGraph, type Graph, graph } from 'crosswave';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { AWKWARD_NAMES, awkwardGraph } from '../analysis/graph/support';
import { ROOT, tempFolder } from '../support/files';

const pilot = graph([join(ROOT, 'dist')]);

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
});
afterAll(() => browser?.close());

async function newPage() {
  const page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(120_000);
  onTestFinished(() => page.close());
  return page;
}

describe('the page', () => {
  /** Opens it from a file, with no network. The test fails if it logs an error or asks for anything else. */
  async function open(drawn: Graph) {
    const url = pathToFileURL(join(tempFolder({ 'graph.html': drawGraph(drawn, 'html') }), 'graph.html')).href;
    const page = await newPage();
    const events: string[] = [];
    page.on('request', (request) => events.push(request.url()));
    page.on('console', (message) => events.push(message.text()));
    page.on('pageerror', (error) => events.push(error.message));
    onTestFinished(() => expect(events).toEqual([url]));
    await page.goto(url);
    return page;
  }
  const card = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
  const namesOf = (page: Page, selector: string) =>
    page.locator(selector).evaluateAll((cards) => cards.map((each) => each.getAttribute('aria-label')));

  test('shows details on a click, and works by keyboard', async () => {
    const page = await open(pilot);
    const panel = page.locator('aside');
    expect(await panel.isVisible()).toBe(false);

    await card(page, 'acme.pilot-eks.providers').click();
    expect(await panel.innerText()).toMatch(
      /Later waves wait[^]*wave 2\s+Provider crossplane-contrib-provider-aws-iam/,
    );
    await card(page, 'role').press('Enter');
    expect(await panel.innerText()).toMatch(/deleted with the claim[^]*Used by\s+service-account/);
    await page.keyboard.press('Escape');
    expect(await panel.isVisible()).toBe(false);
  });

  test('searches names and details, and steps through the matches', async () => {
    const page = await open(pilot);
    await page.keyboard.press('/');
    await page.keyboard.type('GKE function-auto-ready');
    expect(await namesOf(page, '.card:not(.miss)')).toEqual(['acme.pilot-gke.providers', 'IamRole']);
    expect(await page.getByRole('status').innerText()).toBe('2 matches');
    expect(await page.locator('section:visible').count()).toBe(2);
    await page.keyboard.press('Enter');
    await page.keyboard.press('Enter');
    expect(await page.locator('aside h2').innerText()).toBe('IamRole');

    await page.getByRole('searchbox').fill('(.*');
    expect(await page.getByRole('status').innerText()).toBe('No matches');
    await page.getByRole('searchbox').fill('');
    expect(await page.locator('section:visible').count()).toBe(4);
  });

  test.each([
    ['the pilot', () => pilot],
    ['awkward names', awkwardGraph],
  ])('keeps text inside its card, and cards apart, for %s', async (_, drawn) => {
    const page = await open(drawn());
    for (const section of await page.locator('section').all()) {
      await section.scrollIntoViewIfNeeded();
      const faults = await section.locator('.card').evaluateAll((cards) => {
        const boxOf = (element: Element) => element.getBoundingClientRect();
        const frames = cards.map((each) => boxOf(each.querySelector('rect')!));
        return frames.flatMap((a, index) => {
          const spills = [...cards[index]!.querySelectorAll('text')].some((text) => boxOf(text).right > a.right);
          const under = frames.filter(
            (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom,
          );
          return spills || under.length !== 1 ? cards[index]!.getAttribute('aria-label') : [];
        });
      });
      expect(faults).toEqual([]);
    }
  });

  test('keeps names as text', async () => {
    const page = await open(awkwardGraph());
    const shown = await page.locator('.card text:first-of-type').allTextContents();
    expect(shown).toEqual(['root', ...AWKWARD_NAMES, 'Shelf', ...AWKWARD_NAMES.toSorted()]);
    for (const name of AWKWARD_NAMES.slice(0, 3)) {
      await card(page, name).first().click();
      expect(await page.locator('aside h2').textContent()).toBe(name);
    }
    expect(await page.locator('img, b').count()).toBe(0);
  });
});

describe('Mermaid', () => {
  /** Draws it as a site that trusts its diagrams would, and returns the lines of each node. */
  async function render(diagram: string) {
    const page = await newPage();
    await page.addScriptTag({ path: join(ROOT, 'node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js') });
    await page.evaluate(async (text) => {
      const { mermaid } = globalThis as any;
      mermaid.initialize({ startOnLoad: false, securityLevel: 'loose' });
      document.body.innerHTML = (await mermaid.render('drawn', text)).svg;
    }, diagram);
    expect(await page.locator('a, b, i, em, strong, img, li, math').count()).toBe(0);
    const labels = await page.locator('.node .nodeLabel').allInnerTexts();
    return {
      names: labels.map((label) => label.replaceAll('\u2060', '').trim().split('\n')[0]),
      arrows: await page.locator('.flowchart-link').count(),
    };
  }

  test('draws the pilot', async () => {
    const { names, arrows } = await render(drawGraph(pilot, 'mermaid'));
    expect(names).toEqual(expect.arrayContaining(['acme.pilot-gke.core', 'IamRole', 'workload-identity']));
    expect(arrows).toBe(19);
  });

  test("draws the picture in a cluster's README", async () => {
    const [, diagram] = /```mermaid\n([^]*?)```/.exec(readFileSync(join(ROOT, 'dist/pilot-eks/README.md'), 'utf8'))!;
    expect(await render(diagram!)).toMatchObject({ names: expect.arrayContaining(['acme.pilot-eks.core']), arrows: 5 });
  });

  test('keeps names as text', async () => {
    const { names } = await render(drawGraph(awkwardGraph(), 'mermaid'));
    expect(names.sort()).toEqual(['root', 'Shelf', 'Not known:', ...AWKWARD_NAMES, ...AWKWARD_NAMES].sort());
  });
});

describe('Graphviz', () => {
  function render(drawn: Graph) {
    const { status, stdout, stderr } = spawnSync('dot', ['-Tjson'], {
      input: drawGraph(drawn, 'dot'),
      encoding: 'utf8',
    });
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    const { objects, edges } = JSON.parse(stdout);
    const nodes = objects.filter(({ name }) => !name.startsWith('cluster'));
    return { names: nodes.map((node) => node._ldraw_.find(({ op }) => op === 'T').text), arrows: edges.length };
  }

  test('draws the pilot, with no warning', () => {
    const { names, arrows } = render(pilot);
    expect(names).toEqual(expect.arrayContaining(['acme.pilot-gke.core', 'IamRole', 'workload-identity']));
    expect(arrows).toBe(19);
  });

  test('keeps names as text', () => {
    expect(render(awkwardGraph()).names).toEqual([
      'root',
      ...AWKWARD_NAMES,
      'Shelf',
      ...AWKWARD_NAMES.toSorted(),
      'Not known:',
    ]);
  });
});
