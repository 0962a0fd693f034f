import { ApiObject, JsonPatch } from 'cdk8s';
import { FindingsError, LocalCluster, Platform, type Settings } from 'crosswave';
import { describe, expect, test } from 'vitest';
import { admit } from '../../../src/analysis/admission';
import { providerDomains } from '../../../src/authoring/guardrails/provider-resources';
import { valueAt } from '../../../src/base/manifest/object';
import { CASES, claim, config, guardedPlatform, NAMED, role, USERS } from './cases';

const objectsWith = (settings: Settings = {}) => guardedPlatform(settings).objects();
const messages = (said: readonly { message: string }[]) => said.map(({ message }) => message).join();
const policiesIn = (objects: any[]) =>
  objects.filter(({ kind }) => kind === 'ValidatingAdmissionPolicy').map(({ metadata }) => metadata.name);

function rulesOf(objects: () => unknown) {
  try {
    objects();
    return [];
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    return error.findings.map(({ rule }) => rule);
  }
}

describe('offline', () => {
  const [enforcing, warnOnly] = [objectsWith(NAMED), objectsWith({ ...NAMED, guardrails: 'warn' })];
  test.each(CASES)('$name', (request) => {
    const { denials, ...rest } = admit(request, enforcing);
    expect(messages(denials)).toMatch(request.refused ?? /^$/);
    expect(rest).toEqual({ warnings: [], notChecked: [] });
    expect(admit(request, warnOnly)).toEqual({ denials: [], warnings: denials, notChecked: [] });
  });
});

test('with no user named, a request is from an outsider', () => {
  expect(messages(admit({ object: role() }, objectsWith()).denials)).toMatch(/only the platform/);
});

test("another project's ProviderConfig is left alone", () => {
  const object = config('ProviderConfig', 'cloud.gke.io/v1');
  expect(admit({ object }, objectsWith())).toEqual({ denials: [], warnings: [], notChecked: [] });
});

test('a managed kind that the code never names is guarded too, unless the policy is patched', () => {
  const object = { ...role({ name: 'default' }), apiVersion: 'helm.m.crossplane.io/v1beta1', kind: 'Release' };
  expect(messages(admit({ object, user: USERS.admin }, objectsWith()).denials)).toMatch(/pinned provider config/);

  const { cluster, objects } = guardedPlatform();
  const exception = { name: 'not-helm', expression: "request.kind.group != 'helm.m.crossplane.io'" };
  cluster
    .find('ValidatingAdmissionPolicy', 'crosswave-managed-resources')
    .addJsonPatch(JsonPatch.add('/spec/matchConditions/-', exception));
  expect(admit({ object, user: USERS.admin }, objects()).denials).toEqual([]);
});

test("a provider outside the usual domains is guarded from its configs' group down", () => {
  const kinds = ['dns.cloud.example.com', 'example.org', 's3.aws.m.upbound.io'].map((group) => ({
    apiVersion: `${group}/v1`,
    kind: 'A',
  }));
  expect(providerDomains(kinds)).toEqual(['cloud.example.com', 'crossplane.io', 'example.org', 'upbound.io']);
});

test('the guardrails come before the XRDs', () => {
  const waves = guardedPlatform()
    .cluster.compositions.toJson()
    .map(({ kind, metadata }) => [kind, Number(metadata!.annotations?.['argocd.argoproj.io/sync-wave'] ?? 0)] as const);
  const of = (pattern: RegExp) => waves.filter(([kind]) => pattern.test(kind)).map(([, wave]) => wave);
  expect(of(/^Validating/)).toHaveLength(8);
  expect(Math.max(...of(/^Validating/))).toBeLessThan(Math.min(...of(/^CompositeResourceDefinition$/)));
});

test('a cluster with no API and no cloud gets only what applies, and `off` none', () => {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git' });
  expect(policiesIn(new LocalCluster(platform, 'kind', { environment: 'dev' }).compositions.toJson())).toEqual([
    'crosswave-managed-resources',
    'crosswave-provider-configs',
  ]);
  expect(policiesIn(objectsWith({ guardrails: 'off' }))).toEqual([]);
});

describe('who the platform is', () => {
  const account = (name: string) => ({ name: `system:serviceaccount:${name}`, rules: [] });

  test("follows Argo CD's namespace", () => {
    const from = objectsWith({ argocdNamespace: 'gitops' });
    const denials = (name: string) => admit({ object: role(), user: account(name) }, from).denials;
    expect(denials('gitops:argocd-application-controller')).toEqual([]);
    expect(denials('argocd:argocd-application-controller')).toHaveLength(1);
  });

  test.each([{ nameOverride: 'xp' }, { serviceAccount: { create: false, name: 'xp' } }])(
    "follows the chart's %j",
    (helmValues) => {
      const from = objectsWith({ helmValues });
      const object = claim({ compositionRef: { name: 'a' } });
      expect(admit({ object, user: account('crossplane-system:xp') }, from).denials).toEqual([]);
      expect(admit({ object, user: USERS.crossplane }, from).denials).toHaveLength(1);
    },
  );

  test.each([{ platformGroups: ['system:authenticated'] }, { platformUsers: 'ann' }, { guardrails: false }])(
    '%j stops synth',
    (settings) => expect(rulesOf(() => objectsWith(settings as Settings))).toEqual(['props/invalid']),
  );
});

const FLAG = '--enable-provider-deletion-protection';
test.each<[Settings, string[] | undefined]>([
  [{}, [FLAG]],
  [{ helmValues: { args: ['--debug'] } }, ['--debug', FLAG]],
  [{ helmValues: { args: [`${FLAG}=false`] } }, [`${FLAG}=false`]],
  [{ helmValues: { args: ['--enable-usages=false'] } }, ['--enable-usages=false']],
  [{ versions: { crossplane: '2.2.1' } }, undefined],
  [{ guardrails: 'warn' }, undefined],
  [{ guardrails: 'off' }, undefined],
])("with %j, Crossplane's arguments are %j", (settings, args) => {
  const core = objectsWith(settings).find((o) => o.kind === 'Application' && o.metadata!.name === 'acme.eks.core');
  expect(valueAt(core, 'spec', 'sources', 0, 'helm', 'valuesObject', 'args')).toEqual(args);
});

test.each([
  ['iam.aws.m.upbound.io/v1beta1', 'Role', 'tenant/managed-resource'],
  ['helm.m.crossplane.io/v1beta1', 'Release', 'tenant/managed-resource'],
  ['aws.m.upbound.io/v1beta1', 'ProviderConfig', 'tenant/provider-config'],
])("a tenant's chart cannot hold %s %s", (apiVersion, kind, rule) => {
  const { tenant } = guardedPlatform();
  new ApiObject(tenant, 'smuggled', { apiVersion, kind });
  expect(rulesOf(() => tenant.toJson())).toEqual([rule]);
});
