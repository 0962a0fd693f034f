import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { cpuSeconds, reportRatio } from './measure';

const compiled = (path: string) => createRequire(__filename)(join(__dirname, '../../lib/src', path));

function role(index: number) {
  return `---
apiVersion: iam.aws.m.upbound.io/v1beta1
kind: Role
metadata:
  name: role-${index}
  namespace: team-a
  labels:
    example.com/team: a
spec:
  providerConfigRef:
    kind: ClusterProviderConfig
    name: dev
  forProvider:
    assumeRolePolicy: '{}'
    tags:
      owner: team-${index}
`;
}

function readAndValidate(text: string) {
  const { validateObject } = compiled('analysis/schema/validate');
  const registry = compiled('analysis/schema/registry').SchemaRegistry.standard();
  for (const { object } of compiled('base/manifest/read').parseManifests(text, 'roles.yaml').manifests) {
    if (validateObject(object, registry.find(object)).length > 0) throw new Error('The sample is not valid.');
  }
}

const roles = (amount: number) => Array.from({ length: amount }, (_, index) => role(index)).join('');
const [small, large] = [roles(10_000), roles(100_000)];

console.log(`The first object, with loading: ${cpuSeconds(() => readAndValidate(role(0))).toFixed(2)} s`);
const ours = cpuSeconds(() => readAndValidate(small));
const parsing = cpuSeconds(() => parseAllDocuments(small).map((document) => document.toJS()));
reportRatio('Reading and validating 10,000 objects / parsing them with yaml', ours, parsing, 2);
reportRatio(
  '100,000 objects / 10,000',
  cpuSeconds(() => readAndValidate(large)),
  ours,
  11,
);
