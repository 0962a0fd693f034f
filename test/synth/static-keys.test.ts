import { ApiObject, JsonPatch } from 'cdk8s';
import { suppress } from 'crosswave';
import { expect, test } from 'vitest';
import { eks, errorsOf, rulesOf } from '../support/platform';

const RULE = 'identity/static-credentials';
const credentials = { source: 'Secret', secretRef: { namespace: 'crossplane-system', name: 'keys', key: 'file' } };

const WIRINGS = {
  'a config of its own': (cluster) =>
    new ApiObject(cluster.providerConfigs, 'old', {
      apiVersion: 'aws.upbound.io/v1beta1',
      kind: 'ProviderConfig',
      spec: { credentials },
    }),
  'a patch of the pinned config': (cluster) => {
    const config = cluster.find('ClusterProviderConfig', 'platform');
    config.addJsonPatch(JsonPatch.replace('/spec/credentials', credentials));
    return config;
  },
  "a variable of the provider's pod": (cluster) => {
    const config = cluster.find('DeploymentRuntimeConfig', 'aws');
    const env = [{ name: 'AWS_SECRET_ACCESS_KEY', valueFrom: { secretKeyRef: { name: 'keys', key: 'secret' } } }];
    config.addJsonPatch(JsonPatch.add('/spec/deploymentTemplate/spec/template/spec/containers/0/env', env));
    return config;
  },
};

test.each(Object.entries(WIRINGS))('synth refuses a static key in %s until the code says why', (_, wire) => {
  const cluster = eks();
  const object = wire(cluster);
  expect(errorsOf(cluster)).toMatchObject([{ rule: RULE, fix: expect.stringContaining(`suppress(object, '${RULE}'`) }]);
  suppress(object, RULE, 'The account has no OIDC provider yet.');
  expect(errorsOf(cluster)).toEqual([]);
});

test('a suppression without words does not do', () => {
  const cluster = eks();
  suppress(WIRINGS['a config of its own'](cluster), RULE, ' ');
  expect(rulesOf(cluster)).toContain('suppression/invalid');
});
