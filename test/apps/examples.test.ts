import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { render } from 'crosswave';
import { synthExample } from '../support/examples';
import { ROOT } from '../support/files';

test.each(readdirSync(join(ROOT, 'apps/examples')))('%s synthesizes with no finding', async (file) => {
  const { result, objects } = await synthExample(file);
  expect(result.findings).toEqual([]);
  expect(objects.map(({ kind }) => kind)).toContain('Composition');
});

test('two web apps in one namespace share no name and no selector', async () => {
  const { objects } = await synthExample('web-app.ts');
  const [first, second] = objects
    .filter(({ kind }) => kind === 'WebApp')
    .map((xr): Record<string, any> => render({ xr, from: objects, settle: true }).resources);

  expect(Object.values(first).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['Deployment', 'Service', 'Bucket', 'Role']),
  );
  const names = (resources) => Object.values<any>(resources).map(({ metadata }) => metadata.name);
  expect(names(first).filter((name) => names(second).includes(name))).toEqual([]);
  for (const app of [first, second]) {
    expect(app['web-service'].spec.selector).toEqual(app.web.spec.template.metadata.labels);
    expect(app.web.spec.selector.matchLabels).toEqual(app.web.spec.template.metadata.labels);
  }
  expect(first['web-service'].spec.selector).not.toEqual(second['web-service'].spec.selector);
  expect([first.web.spec.replicas, second.web.spec.replicas].sort()).toEqual([2, 3]);
});
