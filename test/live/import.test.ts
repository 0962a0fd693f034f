import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/analysis/live/client';
import { importTypes } from '../../src/codegen/import/import-types';
import { versionSuffix } from '../../src/codegen/types/type-names';
import { loadModule, typeErrors } from '../codegen/compile';
import { crd, kindNames, managedCrd, project, xrd } from '../codegen/fixtures';
import { constructions, roundTrip, sampleProps, SCOPE } from '../codegen/values';
import { crosswave } from '../support/cli';
import { readFiles, tempFolder, writeFiles } from '../support/files';
import { sharedPath, startRig } from './support/rig';

afterEach(() => vi.unstubAllEnvs());

test("upstream's CRDs all import, compile, and give back the JSON that they are given", async () => {
  const out = tempFolder();
  const { kinds, findings } = await importTypes({ sources: [sharedPath('crds')], out });
  expect(findings).toEqual([]);
  expect(kinds).toHaveLength(172);

  const files = readFiles(out);
  const groups = [...new Set(kinds.map(({ group }) => group))];
  const modules = groups.map((group) => loadModule(files[`${group}.ts`]));
  const uses = [SCOPE, ...groups.map((group, index) => `import * as m${index} from './${group}';`)];
  for (const { group, kind, managed, versions, file } of JSON.parse(files['schemas/index.json']).kinds) {
    for (const version of versions) {
      const [index, name] = [groups.indexOf(group), kind + versionSuffix(version)];
      const samples = sampleProps(JSON.parse(files[`schemas/${file}`])[version], managed, 10);
      uses.push(...constructions(`m${index}.${name}`, samples.slice(0, 2)));
      for (const sample of samples) {
        const { json, props } = roundTrip(modules[index][name], sample, managed);
        expect(json).toMatchObject({ apiVersion: `${group}/${version}`, kind });
        expect(props).toEqual(sample);
      }
    }
  }

  writeFiles(out, { 'use.ts': uses.join('\n') });
  expect(typeErrors([...groups, 'use'].map((name) => join(out, `${name}.ts`)))).toEqual([]);
});

test("a real cluster gives the types that its definitions' files give", async () => {
  const rig = await startRig({ crds: ['crossplane', 'provider-dummy'] });
  onTestFinished(() => rig.stop());
  vi.stubEnv('KUBECONFIG', rig.kubeconfig);

  const store = xrd('Store', { scope: 'Namespaced' });
  const inactive = {
    ...managedCrd('Disk'),
    apiVersion: 'apiextensions.crossplane.io/v1alpha1',
    kind: 'ManagedResourceDefinition',
  };
  const { uid } = (await rig.api.apply(store)).metadata;
  await rig.api.apply(inactive);
  const made = crd('Store');
  const ownerReferences = [{ apiVersion: store.apiVersion, kind: store.kind, name: store.metadata.name, uid }];
  await rig.api.apply({ ...made, metadata: { ...made.metadata, ownerReferences } } as any);

  const fromFiles = project(store, inactive);
  await fromFiles.run({
    sources: [fromFiles.crds, sharedPath('crds/crossplane@v2.3.4'), sharedPath('crds/provider-dummy@v0.3.0')],
  });
  const fromCluster = project();
  const result = await fromCluster.run({ sources: ['cluster:'] });

  const modulesOf = (files: object) => Object.entries(files).filter(([path]) => path.endsWith('.ts'));
  expect(result.findings).toEqual([]);
  expect(kindNames(result)).toEqual(expect.arrayContaining(['Store', 'Disk', 'Robot', 'Composition']));
  expect(modulesOf(fromCluster.files())).toEqual(modulesOf(fromFiles.files()));

  const cluster = await connect();
  expect(fromCluster.record().sources).toEqual([{ source: `cluster:${cluster.context}` }]);
  expect(await cluster.list('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', { limit: 4 })).toHaveLength(26);
});

test('an https server is read only when its certificate is trusted', async () => {
  const cwd = tempFolder();
  const request =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', request.split(' '), { cwd, stdio: 'ignore' });
  const server = createServer(readFiles(cwd), (_, response) => response.end(JSON.stringify(crd('Widget'))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const args = ['import', `https://127.0.0.1:${(server.address() as AddressInfo).port}/crds.json`];

  expect(await crosswave(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('certificate') });
  expect(await crosswave(args, { cwd, env: { NODE_EXTRA_CA_CERTS: join(cwd, 'cert') } })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 kind'),
  });
});
