import { ApiObject } from 'cdk8s';
import { allOf, CompositeApi, equals, graph, LocalCluster, not, schema as s } from 'crosswave';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { GENERATED_HEADER, ObjectTexts } from '../../src/synth/object-texts';
import { startSession } from '../../src/synth/session';
import { clusterName, createFleet } from '../bench/fleet';
import { readFiles, tempFolder } from '../support/files';
import { newPlatform } from '../support/platform';

test("a cluster's files are the same in a fleet as when it is synthesized alone", () => {
  const [whole, alone] = [tempFolder(), tempFolder()];
  createFleet(5).synth({ outdir: whole });
  createFleet(5).synth({ outdir: alone, clusters: [clusterName(4)] });

  expect(readFiles(`${whole}/${clusterName(4)}`)).toEqual(readFiles(`${alone}/${clusterName(4)}`));
});

test('a policy that refuses what one late cluster composes is heard', () => {
  const platform = createFleet(6);
  for (const { compositions } of platform.clusters.values()) {
    const add = (kind: string, spec: object) =>
      new ApiObject(compositions, kind, {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind,
        metadata: { name: 'own' },
        spec,
      });
    const rule = {
      apiGroups: ['iam.aws.m.upbound.io'],
      apiVersions: ['*'],
      operations: ['CREATE'],
      resources: ['users'],
    };
    const expression = '!object.spec.forProvider.permissionsBoundary.endsWith("5-boundary")';
    add('ValidatingAdmissionPolicy', { matchConstraints: { resourceRules: [rule] }, validations: [{ expression }] });
    add('ValidatingAdmissionPolicyBinding', { policyName: 'own', validationActions: ['Warn'] });
  }
  const { findings } = platform.synth({ outdir: tempFolder(), check: true });

  expect(new Set(findings.map(({ rule, cluster }) => `${rule} ${cluster}`))).toEqual(
    new Set([`admission/denied ${clusterName(5)}`]),
  );
});

describe.each([0, 7])('an API that nobody claims, and that composes more in cluster %i of 8', (special) => {
  function fleetWith(tier: string) {
    const platform = newPlatform();
    const spec = { big: s.boolean({ default: false }) };
    const api = new CompositeApi(platform, 'store', { group: 'platform.acme.io', kind: 'Store', version: 'v1', spec });
    api.compose('any', (scope, xr) => {
      const add = (id: string, labels = {}) =>
        new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { labels } });
      scope.when(xr.spec.big, () => ['a', 'b'].forEach((id) => add(id)));
      scope.when(allOf(not(xr.spec.big), equals(scope.cluster.environment, 'prod')), () => void add('small', { tier }));
    });
    for (let index = 0; index < 8; index++)
      new LocalCluster(platform, `c${index}`, { environment: index === special ? 'prod' : 'dev' }).offer(api);
    return platform;
  }

  test('is checked there', () => {
    expect(() => fleetWith('not a label!').synth({ outdir: tempFolder() })).toThrow(
      expect.objectContaining({
        findings: [expect.objectContaining({ rule: 'schema/label', cluster: `c${special}` })],
      }),
    );
  });

  test('has a picture of its own there', () => {
    const { outdir } = fleetWith('gold').synth({ outdir: tempFolder() });
    const reaching = graph([outdir]).apis.filter(({ resources }) =>
      resources.some(({ name, composed }) => name === 'small' && composed !== 'unknown'),
    );

    expect(reaching.map(({ clusters }) => clusters)).toEqual([[`c${special}`]]);
  });
});

test('an object gets its own text, whatever stood at its path before', () => {
  const leaf = fc.constantFrom(
    0,
    -0,
    1,
    '1',
    '',
    null,
    undefined,
    true,
    [],
    {},
    [[]],
    [{}],
    { a: null },
    { b: null },
    NaN,
  );
  const textOf = (write: () => string) => {
    try {
      return write();
    } catch (error) {
      return String(error);
    }
  };
  fc.assert(
    fc.property(fc.array(fc.dictionary(fc.constantFrom('a', 'b'), leaf), { minLength: 20 }), (specs) => {
      const texts = new ObjectTexts();
      for (const object of specs.map((spec) => ({ apiVersion: 'v1', kind: 'Thing', spec })))
        expect(textOf(() => texts.of(object, 'thing.yaml').text)).toBe(textOf(() => GENERATED_HEADER + toYaml(object)));
    }),
    { seed: 11 },
  );
});

test('each stage reports each cluster', () => {
  const heard: string[] = [];
  startSession({
    options: {},
    results: [],
    onProgress: (done, total, stage) => heard.push(`${stage} ${done}/${total}`),
  });
  onTestFinished(() => startSession({ options: {}, results: [] }));
  createFleet(2).synth({ outdir: tempFolder() });

  const stages = ['Deriving', 'Laying out', 'Checking', 'Comparing', 'Writing'];
  expect(heard).toEqual(stages.flatMap((stage) => [`${stage} 1/2`, `${stage} 2/2`]));
});
