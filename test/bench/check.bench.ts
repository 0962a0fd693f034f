import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { measureCommand, medianPair, reportRatio } from './measure';

const ROOT = resolve(__dirname, '../..');
const PILOT = join(ROOT, 'dist/pilot-eks');
const OBJECTS = 10_000;
const RUNS = 5;

const PARSE = `
  const { readdirSync, readFileSync } = require('node:fs');
  const { parseAllDocuments } = require('yaml');
  for (const file of readdirSync(process.argv[1], { recursive: true }).filter((name) => name.endsWith('.yaml'))) {
    parseAllDocuments(readFileSync(process.argv[1] + '/' + file, 'utf8')).map((document) => document.toJS());
  }`;

const scratch = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));

function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const pilot = readdirSync(PILOT, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .map((file) => ({ path: file.slice(PILOT.length), text: readFileSync(file, 'utf8') }));

/** Copies of the pilot, each with a name and an account of its own. */
function fleet(folder: string, objects: number) {
  const perCluster = pilot.filter(({ path }) => /\/[a-z]+_[^/]+\.yaml$/.test(path)).length;
  for (let index = 0; index < objects / perCluster; index++) {
    const name = `eks-${index}`;
    const rename = (text: string) => text.replaceAll('pilot-eks', name).replaceAll('111122223333', `${1e11 + index}`);
    for (const { path, text } of pilot) write(join(folder, 'dist', name, rename(path)), rename(text));
  }
}

const managed = (group: string, kind: string, name: string, forProvider: string) => `---
apiVersion: ${group}.aws.m.upbound.io/v1beta1
kind: ${kind}
metadata:
  name: ${name}
  namespace: team-a
  annotations:
    crossplane.io/external-name: acme-${name}
spec:
  managementPolicies: [Observe, Create, Update, LateInitialize]
  providerConfigRef:
    kind: ClusterProviderConfig
    name: platform
  forProvider:
    ${forProvider}
    tags:
      owner: ${name}
`;

/** No two objects are equal, so nothing is shared. */
function resources(folder: string, objects: number) {
  for (let file = 0; file < objects / 100; file++) {
    const pairs = Array.from({ length: 50 }, (_, index) => `n${file}-${index}`).map(
      (name) =>
        managed('s3', 'Bucket', name, 'region: eu-central-1') + managed('iam', 'Role', name, "assumeRolePolicy: '{}'"),
    );
    write(join(folder, `${file}.yaml`), pairs.join(''));
  }
}

/** One pilot with many copies of its tenant, each of whose claims is rendered. */
function tenants(folder: string, objects: number) {
  const isOfTenant = ({ path }: { path: string }) => path.includes('canary');
  const tenant = pilot.filter(isOfTenant);
  for (const { path, text } of pilot) write(join(folder, 'dist/pilot-eks', path), text);
  for (let index = 0; index < objects / tenant.length; index++) {
    const rename = (text: string) => text.replaceAll('canary', `team-${index}`);
    for (const { path, text } of tenant) write(join(folder, 'dist/pilot-eks', rename(path)), rename(text));
  }
}

const INPUTS = {
  'a fleet of pilots': fleet,
  'one cluster of tenants': tenants,
  'distinct managed resources': resources,
};

const seconds = (...args: string[]) => measureCommand([process.execPath, ...args], { cwd: ROOT }).seconds;
const check = (folder: string) => seconds(join(ROOT, 'lib/src/cli/main.js'), 'check', folder);

try {
  for (const [what, make] of Object.entries(INPUTS)) {
    const [small, large] = [OBJECTS, OBJECTS * 10].map((objects) => {
      const folder = join(scratch, `${make.name}-${objects}`);
      make(folder, objects);
      return folder;
    });
    const [ours, parsing] = medianPair(
      RUNS,
      () => check(small),
      () => seconds('-e', PARSE, small),
    );
    reportRatio(`${OBJECTS} objects (${what}), against yaml`, ours, parsing, 2);
    reportRatio(`ten times as many (${what})`, check(large), ours, 11);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
