import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { IamRoleApi, render } from 'crosswave';
import { assertComposes, assertDoesNotCompose, assertRejected, objectsOf, renderClaim } from 'crosswave/testing';
import { iamRole, withCatalog } from '../../support/catalog';
import { readFiles, ROOT } from '../../support/files';
import { aks, EKS, eks, errorsOf, gke, newPlatform } from '../../support/platform';

const SUBJECT = 'system:serviceaccount:team-a:worker';
const externalName = ({ metadata }) => metadata.annotations['crossplane.io/external-name'];

describe.each([
  {
    make: eks,
    id: 'role',
    nameOf: externalName,
    legal: /^xp-[\w+=,.@-]{1,61}$/,
    binding: 'eks.amazonaws.com/role-arn',
  },
  {
    make: gke,
    id: 'account',
    nameOf: externalName,
    legal: /^[a-z][-a-z0-9]{4,28}[a-z0-9]$/,
    binding: 'iam.gke.io/gcp-service-account',
  },
  {
    make: aks,
    id: 'identity',
    nameOf: ({ spec }) => spec.forProvider.name,
    legal: /^[a-z0-9][\w-]{2,127}$/,
    binding: 'azure.workload.identity/client-id',
  },
])('the $id', ({ make, id, nameOf, legal, binding }) => {
  const cluster: any = withCatalog(make());

  test('passes every check', () => {
    expect(errorsOf(cluster)).toEqual([]);
  });

  test('is in the status and on the ServiceAccount', () => {
    const { xr, resources, ready }: any = renderClaim(cluster, iamRole());
    expect(ready).toBe(true);
    expect(xr.status.identity).toMatch(/\w/);
    expect(resources['service-account'].metadata).toMatchObject({
      name: 'worker',
      annotations: { [binding]: xr.status.identity },
    });
  });

  test('goes with its claim, and so does all that came with it', () => {
    const managed = Object.values<any>(renderClaim(cluster, iamRole()).resources).filter(
      ({ spec }) => spec?.forProvider,
    );
    expect(new Set(managed.map(({ spec }) => spec.managementPolicies.join()))).toEqual(new Set(['*']));
  });

  test('has a legal name that holds the cluster, and that no other cluster, namespace or claim gets', () => {
    const label = fc.oneof(fc.constantFrom('a', 'b', 'c', 'a-b', 'b-c', '1'), fc.stringMatching(/^x{62}[a-c]$/));
    const claims = fc.sample(fc.tuple(label, fc.oneof(label, fc.constant('a.b'))), { numRuns: 60, seed: 1 });
    const distinct = [...new Set(claims.map((claim) => claim.join('/')))];
    const names = ['prod', 'prod-a', `${'p'.repeat(62)}a`, `${'p'.repeat(62)}b`].flatMap((name) => {
      const from = objectsOf(withCatalog(make({}, newPlatform(), name)));
      return distinct.map((claim) => {
        const [namespace, claimName] = claim.split('/');
        const chosen = nameOf(render({ xr: iamRole({}, claimName, namespace), from }).resources[id] as any);
        expect(chosen).toMatch(legal);
        expect(chosen).toContain(name.slice(0, 12));
        return chosen;
      });
    });
    expect(new Set(names).size).toBe(4 * distinct.length);
  });

  test('cannot go to the default ServiceAccount', () => {
    assertRejected(cluster, iamRole({ serviceAccountName: 'default' }), 'every pod');
  });
});

describe('on AWS', () => {
  const cluster: any = withCatalog(eks());

  test('only the one ServiceAccount can assume the role, within the cluster’s boundary', () => {
    const { forProvider }: any = assertComposes(cluster, iamRole(), { kind: 'Role' }).spec;
    const provider = EKS.oidcIssuer.slice('https://'.length);
    expect(forProvider.permissionsBoundary).toBe('arn:aws:iam::111122223333:policy/crossplane-east-boundary');
    expect(JSON.parse(forProvider.assumeRolePolicy).Statement).toEqual([
      {
        Effect: 'Allow',
        Action: 'sts:AssumeRoleWithWebIdentity',
        Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${provider}` },
        Condition: { StringEquals: { [`${provider}:sub`]: SUBJECT, [`${provider}:aud`]: 'sts.amazonaws.com' } },
      },
    ]);
  });

  test('it gets the access that the claim names, and no other', () => {
    const { forProvider }: any = assertComposes(cluster, iamRole(), { kind: 'RolePolicy' }).spec;
    expect(JSON.parse(forProvider.policy).Statement).toEqual([
      { Effect: 'Allow', Action: ['s3:GetObject'], Resource: ['arn:aws:s3:::acme-artifacts/*'] },
    ]);
    assertDoesNotCompose(cluster, iamRole({ access: [] }), { kind: 'RolePolicy' });
  });

  test('access that is defined only for another cloud is rejected', () => {
    assertRejected(cluster, iamRole({ access: ['report'] }), '"report" grants nothing on aws');
  });

  test('no cluster’s prefix starts another’s', () => {
    const prefixes = ['prod', 'prod-a', 'prod1', `${'p'.repeat(30)}a`, `${'p'.repeat(30)}b`].map(
      (name) => eks({}, newPlatform(), name).facts.namePrefix!,
    );
    for (const prefix of prefixes) expect(prefixes.filter((other) => other.startsWith(prefix))).toEqual([prefix]);
  });
});

describe('on GCP', () => {
  const cluster: any = withCatalog(gke());

  test('only the one ServiceAccount can use the account', () => {
    const forProvider = {
      role: 'roles/iam.workloadIdentityUser',
      member: 'serviceAccount:acme-dev.svc.id.goog[team-a/worker]',
    };
    assertComposes(cluster, iamRole(), { kind: 'ServiceAccountIAMMember', spec: { forProvider } });
  });

  test('a grant that two names share is one resource, which goes before the account', () => {
    const resources = Object.values<any>(renderClaim(cluster, iamRole({ access: ['read', 'report'] })).resources);
    const bindings = resources.filter(({ kind }) => /^(Bucket|Project)IAMMember$/.test(kind));
    expect(bindings.map(({ spec }) => spec.forProvider.role).sort()).toEqual([
      'roles/monitoring.metricWriter',
      'roles/storage.objectViewer',
    ]);
    expect(
      resources
        .filter(({ kind }) => kind === 'Usage')
        .map(({ spec }) => spec.by.resourceRef.name)
        .sort(),
    ).toEqual(bindings.map(({ metadata }) => metadata.name).sort());
  });
});

test('on Azure only the one ServiceAccount can use the identity', () => {
  const cluster: any = withCatalog(aks());
  assertComposes(cluster, iamRole(), {
    kind: 'FederatedIdentityCredential',
    spec: { forProvider: { subject: SUBJECT } },
  });
  assertComposes(cluster, iamRole(), {
    kind: 'RoleAssignment',
    spec: { forProvider: { roleDefinitionName: 'Storage Blob Data Reader' } },
  });
});

test.each([
  { given: 'no table', access: undefined, message: 'The prop `access`' },
  { given: 'a name in upper case', access: { Read: {} }, message: '"Read" must be' },
  { given: 'grants with no cloud', access: { read: [] }, message: 'for each cloud' },
  { given: 'an unknown cloud', access: { read: { gke: [] } }, message: 'the cloud "gke"' },
  { given: 'a statement outside a list', access: { read: { aws: {} } }, message: 'list of statements' },
  { given: 'a grant with no role', access: { read: { gcp: [{ bucket: 'a' }] } }, message: 'list of roles' },
])('$given in the access table is one error', ({ access, message }) => {
  const cluster = eks();
  cluster.offer(new IamRoleApi(cluster.platform, 'roles', { group: 'platform.acme.io', access: access as any }));
  expect(errorsOf(cluster)).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test('the catalog is written with the public API alone', () => {
  const exported = Object.keys(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).exports);
  for (const [path, source] of Object.entries(readFiles(join(ROOT, 'src/authoring/catalog')))) {
    for (const [, module] of source.matchAll(/from '(.+)';/g)) {
      const target = module.startsWith('.') ? join('catalog', path, '..', module) : module.replace('crosswave', '.');
      expect(
        ['.', 'cdk8s', 'constructs', ...exported].includes(target) || target.startsWith('catalog/'),
        `${path}: ${module}`,
      ).toBe(true);
    }
  }
});
