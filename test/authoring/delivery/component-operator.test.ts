import { join } from 'node:path';
import { JsonPatch } from 'cdk8s';
import { audit, check, plan } from 'crosswave';
import { objectsOf } from 'crosswave/testing';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { delivered } from '../../support/deliveries';
import { one } from '../../support/platform';
import { findingsOf, synth } from '../clouds/fixtures';

const PREFIX = 'component-operator.cs.sap.com/';
const build = (changes?: Parameters<typeof delivered>[1]) => delivered('component-operator', changes);

describe('a cluster under component-operator', () => {
  const { east } = build({ east: { monitoring: true } });
  const component = (part: string) => one(east, 'Component', `acme.east.${part}`).spec;
  const annotations = (kind: string) => objectsOf(east).find((object) => object.kind === kind)!.metadata!.annotations;

  test.each([
    ['core', []],
    ['crossplane', []],
    ['providers', ['core', 'crossplane']],
    ['provider-configs', ['providers']],
    ['compositions', ['provider-configs']],
    ['tenant.team-a', ['compositions']],
  ])('%s depends on %j, and orphans', (part, awaited) => {
    const { dependencies = [], deletePolicy, adoptionPolicy } = component(part);

    expect(dependencies.map(({ name }) => name)).toEqual(awaited.map((other) => `acme.east.${other}`));
    expect([deletePolicy, adoptionPolicy]).toEqual(['Orphan', 'Always']);
  });

  test('providers and XRDs have their types declared', () => {
    expect(component('providers').additionalManagedTypes).toEqual(
      ['aws.m.upbound.io', '*.aws.m.upbound.io', 'aws.upbound.io', '*.aws.upbound.io'].map((group) => ({
        group,
        kind: '*',
      })),
    );
    expect(component('compositions').additionalManagedTypes).toEqual([{ group: 'platform.acme.io', kind: 'IamRole' }]);
  });

  test.each([
    ['Provider', 'conditions=Installed;Healthy'],
    ['CompositeResourceDefinition', 'conditions=Established'],
    ['IamRole', 'has-ready-condition,conditions=Synced'],
  ])('a %s is waited for', (kind, hint) => {
    expect(annotations(kind)).toMatchObject({ [`${PREFIX}status-hint`]: hint });
  });

  test('waves become apply orders, and nothing speaks of Argo CD', () => {
    expect(annotations('Composition')).toEqual({ [`${PREFIX}apply-order`]: '1' });
    expect(JSON.stringify(objectsOf(east))).not.toMatch(/argocd|argoproj/);
  });

  test('the root does not hold monitoring, which may never be Ready', () => {
    const names = east.bootstrap.toJson().map(({ metadata }) => metadata!.name);

    expect(names).toContain('acme.east.monitoring');
  });
});

test('a provider that we do not pin is declared by its name', () => {
  const { east } = build();
  east.addProvider('xpkg.crossplane.io/crossplane-contrib/provider-helm:v1.0.0');

  expect(one(east, 'Component', 'acme.east.providers').spec.additionalManagedTypes).toContainEqual({
    group: 'helm.m.crossplane.io',
    kind: '*',
  });
});

test.each([
  [{}, { url: 'https://github.com/acme/platform.git', ref: { branch: 'main' }, sparseCheckout: ['dist/east'] }],
  [
    { repoUrl: 'git@github.com:acme/p.git', repoSecret: 'key' },
    { url: 'ssh://git@github.com/acme/p.git', secretRef: { name: 'key' } },
  ],
  [{ revision: 'refs/tags/v1' }, { ref: { name: 'refs/tags/v1' } }],
  [{ revision: 'a'.repeat(40) }, { ref: { commit: 'a'.repeat(40) } }],
])('the GitRepository for %j', (east, spec) => {
  expect(one(build({ east }).east, 'GitRepository', 'acme.east').spec).toMatchObject(spec);
});

test('the Compositions are those that Argo CD would get, and no folder is run as a template', () => {
  const [ours, argo] = [build().platform, delivered('argocd').platform].map((platform) => synth(platform).files);
  const file = 'east/compositions/composition_iamroles.platform.acme.io.yaml';

  expect((load(ours[file]) as any).spec).toEqual((load(argo[file]) as any).spec);
  for (const folder of ['apps', 'core', 'compositions', 'resources', 'tenants/team-a']) {
    expect(load(ours[`east/${folder}/.component-config.yaml`])).toEqual({ templateSuffix: '.tpl' });
  }
});

test('a Blueprint holds every synced file as it is, patches included', () => {
  const { platform, east } = build({ east: { blueprint: true } });
  east.find('Function', 'function-auto-ready').addJsonPatch(JsonPatch.add('/spec/revisionHistoryLimit', 7));
  const { files } = synth(platform);
  const inline = (load(files['east/bootstrap/blueprint_flux-system_acme.east.yaml']) as any).spec.files;
  const synced = Object.keys(files).filter((file) => /^east\/(?!bootstrap|terraform).*\//.test(file));

  expect(inline).toEqual(Object.fromEntries(synced.map((file) => [file.slice('east/'.length), files[file]])));
  expect(inline['providers/function_function-auto-ready.yaml']).toContain('revisionHistoryLimit: 7');
});

test('audit says that it does not follow who can write a Component', () => {
  expect(JSON.stringify(audit([synth(build().platform).outdir]))).toContain('Who can write a Component');
});

test('a team’s own repository is refused, since nothing could confine it', () => {
  const { platform } = build({ tenant: { source: { repoUrl: 'https://github.com/acme/team.git' } } });

  expect(findingsOf(platform)).toContainEqual(expect.objectContaining({ rule: 'tenant/source-not-confined' }));
});

describe.each([false, true])('check and plan, with blueprint: %s', (blueprint) => {
  const output = (changes = {}) =>
    synth(build({ ...changes, platform: { blueprint, ...changes['platform'] } }).platform);
  const planOf = (before: object, after: object) => plan({ base: output(before).outdir, head: output(after).outdir });
  const actions = ({ changes }) => changes.map(({ cluster, action, object }) => `${cluster} ${action} ${object.kind}`);

  test('there is no finding', () => {
    const { outdir, findings } = output({ east: { monitoring: true } });

    expect(findings).toEqual([]);
    for (const folder of ['.', 'east']) expect(check([join(outdir, folder)]).findings).toEqual([]);
  });

  test('a claim that leaves Git is left over, unless its tenant prunes', () => {
    const tenant = { prune: true };

    expect(actions(planOf({}, { claims: [] }))).toEqual(['east leftover IamRole']);
    expect(actions(planOf({ tenant }, { tenant, claims: [] }))).toContain('east destroy Role');
  });

  test('an upgrade of Crossplane that skips a release is flagged', () => {
    const { changes } = planOf({}, { east: { versions: { crossplane: 'v2.5.0' } } });

    expect(changes.flatMap(({ flags = [] }) => flags.map(({ code }) => code))).toEqual(['skips-release']);
  });
});
