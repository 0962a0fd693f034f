import { expect, test } from 'vitest';
import { render } from 'crosswave';
import { objectsOf } from 'crosswave/testing';
import { iamRole, staticSite, withCatalog } from '../support/catalog';
import { generatedCompositions } from '../support/generated-compositions';
import { aks, eks, gke } from '../support/platform';
import { compareWithGo } from './oracle/compare';
import { runOracle } from './oracle/oracle';

const RESOURCE_NAME = 'crossplane.io/composition-resource-name';

test('generated compositions give, in real Go, what plain JavaScript computes', () => {
  const cases = generatedCompositions(250, 2);
  const jobs = cases.map(({ api, specs }) => ({
    template: api.template(),
    inputs: specs.map((spec) => ({ observed: { composite: { resource: api.claim(spec) } } })),
  }));
  expect(compareWithGo(jobs, 'documents')).toEqual({ mismatches: [], rendered: 1250 });

  for (const [index, answers] of runOracle(jobs).entries()) {
    const { specs, expected } = cases[index];
    const holders: any[] = answers.map(({ documents }) => documents![0]);
    expect(holders.map(({ values }) => values)).toEqual(specs.map(expected));
    expect(holders.map(({ json }) => JSON.parse(json))).toEqual(specs.map(expected));
  }
});

test.each([
  { make: eks, xr: iamRole() },
  { make: gke, xr: iamRole({ access: ['read', 'report'] }) },
  { make: aks, xr: iamRole() },
  { make: eks, xr: staticSite() },
])('$xr.kind renders as in real Go, whichever resource or status is missing (%#)', ({ make, xr }) => {
  const from: any[] = objectsOf(withCatalog(make()));
  const composition = from.find(({ spec }) => spec?.compositeTypeRef?.kind === xr.kind);
  const live = render({ xr, from, settle: true }).observed.filter(
    ({ metadata }) => metadata?.annotations?.[RESOURCE_NAME],
  );
  const connectionDetails = { username: btoa('id'), password: btoa('\u0085"') };
  const failing = { conditions: [{ type: 'Synced', status: 'False', message: 'denied: "x"\n' }] };
  const entries = live.map(
    (resource) => [resource.metadata!.annotations![RESOURCE_NAME], { resource, connectionDetails }] as const,
  );
  const states = entries.flatMap(([name, { resource }]) => {
    const others = entries.filter(([other]) => other !== name);
    return [others, [...others, [name, { resource: { ...resource, status: failing } }]]];
  });

  const inputs = [undefined, entries, ...states].map((state) => ({
    observed: { composite: { resource: xr }, ...(state && { resources: Object.fromEntries(state) }) },
  }));
  const jobs = [{ template: composition.spec.pipeline[0].input.inline.template, inputs }];
  expect(live.length).toBeGreaterThan(2);
  expect(compareWithGo(jobs, 'documents')).toEqual({ mismatches: [], rendered: inputs.length });
});
