import { type Cluster, IamRoleApi, render, StaticSiteApi } from 'crosswave';
import { Role, User } from 'crosswave/aws/iam';
import { Bucket, BucketVersioning } from 'crosswave/aws/s3';
import { describe, expect, test } from 'vitest';
import { AWS_KINDS } from '../../../src/authoring/clouds/aws/actions';
import { newApi } from '../../support/platform';
import { ACCOUNT, eks, findingsOf, IAM, mainOf, newPlatform, offer, rulesOf } from './fixtures';
import { busyEks } from './samples';
import { isAllowed } from './simulate';

const controllerOf = (cluster: Cluster) => ({ policy: mainOf(cluster)['aws_iam_role_policy.controller'].policy });
const boundaryOf = (cluster: Cluster) => mainOf(cluster)['aws_iam_policy.boundary'].policy;
const within = (boundary: string) => ({ 'iam:PermissionsBoundary': boundary });
const ownedBy = (account: string) => ({ 'aws:ResourceAccount': account });
const region = 'eu-central-1';

const ITSELF = `${IAM}:role/crossplane-dev`;
const BOUNDARY = `${IAM}:policy/crossplane-dev-boundary`;
const MINTED = `${IAM}:role/xp-dev--a`;

describe('with the catalog', () => {
  const platform = newPlatform();
  const cluster = eks(platform, 'dev');
  const access = { read: { aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] }] } };
  cluster.offer(new IamRoleApi(platform, 'roles', { group: 'acme.io', access }));
  cluster.offer(new StaticSiteApi(platform, 'sites', { group: 'acme.io' }));
  const controller = controllerOf(cluster);

  test.each([
    ['IamRole', { serviceAccountName: 'web', access: ['read'] }, 2],
    ['StaticSite', { bucketName: 'docs', region }, 8],
  ])('the controller may make what a %s renders, and its policies pass the boundary', async (kind, spec, count) => {
    const claim = { apiVersion: 'acme.io/v1alpha1', kind, metadata: { name: 'web', namespace: 'shop' }, spec };
    const { resources } = render({ xr: claim, from: cluster.compositions.toJson(), settle: true });
    const managed: any[] = Object.values(resources).filter(({ apiVersion }) => apiVersion.includes('.aws.'));
    expect(managed).toHaveLength(count);

    const nameOf = (object: any) => object.metadata.annotations['crossplane.io/external-name'];
    for (const object of managed) {
      const service = object.apiVersion.split('.')[0];
      const { on, parent, read, write } = AWS_KINDS[`${object.kind}.${service}`]!;
      const target = managed.find((one) => one.kind.toLowerCase() === on);
      if (parent) expect(object.spec.forProvider[parent]).toBe(nameOf(target));
      const arn = on === 'bucket' ? `arn:aws:s3:::${nameOf(target)}` : `${IAM}:${on}/${nameOf(target)}`;
      const { permissionsBoundary } = target.spec.forProvider;
      for (const action of `${read} ${write}`.split(' ')) {
        const context = permissionsBoundary ? within(permissionsBoundary) : {};
        expect(await isAllowed(controller, `${service}:${action}`, arn, context), `${action} ${arn}`).toBe(true);
      }
      if (!object.spec.forProvider.policy) continue;
      const minted = { policy: JSON.parse(object.spec.forProvider.policy), boundary: boundaryOf(cluster) };
      for (const { Action, Resource } of minted.policy.Statement) {
        for (const action of Action) expect(await isAllowed(minted, action, Resource[0].replace('*', 'a'))).toBe(true);
      }
    }
  });

  test.each([
    ['the probe', true, 'iam:GetRole', ITSELF, {}],
    ["the probe's read of inline policies", true, 'iam:GetRolePolicy', ITSELF, {}],
    ['a bounded role', true, 'iam:CreateRole', MINTED, within(BOUNDARY)],
    ['its deletion', true, 'iam:DeleteRole', MINTED, within(BOUNDARY)],
    ['an unbounded role', false, 'iam:CreateRole', MINTED, {}],
    ['an unbounded user', false, 'iam:CreateUser', `${IAM}:user/xp-dev--a`, {}],
    ['a role under another boundary', false, 'iam:CreateRole', MINTED, within(`${IAM}:policy/xp-dev--wide`)],
    ["an unbounded role's trust", false, 'iam:UpdateAssumeRolePolicy', MINTED, {}],
    ['lifting the boundary', false, 'iam:DeleteRolePermissionsBoundary', MINTED, within(BOUNDARY)],
    ["another cluster's role", false, 'iam:PutRolePolicy', `${IAM}:role/xp-dev-2--a`, within(BOUNDARY)],
    ["another cluster's key", false, 'iam:CreateAccessKey', `${IAM}:user/xp-dev-2--a`, {}],
    ["another cluster's controller", false, 'iam:GetRole', `${ITSELF}-2`, {}],
    ["another cluster's bucket", false, 's3:PutBucketPublicAccessBlock', 'arn:aws:s3:::xp-dev-2--a', {}],
    ['its own bucket', true, 's3:ListBucket', 'arn:aws:s3:::xp-dev--a', ownedBy(ACCOUNT)],
    ["a stranger's bucket under its prefix", false, 's3:ListBucket', 'arn:aws:s3:::xp-dev--a', ownedBy('999988887777')],
    ['the boundary', false, 'iam:CreatePolicyVersion', BOUNDARY, {}],
    ['itself', false, 'iam:PutRolePolicy', ITSELF, within(BOUNDARY)],
    ['deleting a bucket that is retained', false, 's3:DeleteBucket', 'arn:aws:s3:::xp-dev--a', {}],
    ["a bucket's objects", false, 's3:GetObject', 'arn:aws:s3:::xp-dev--a/key', {}],
  ])('%s: %s', async (_, allowed, action, resource, context) => {
    expect(await isAllowed(controller, action, resource, context)).toBe(allowed);
  });

  test('an administrator within the boundary has only what the APIs grant', async () => {
    const policy = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };
    const minted = { policy, boundary: boundaryOf(cluster) };
    expect(await isAllowed(minted, 's3:GetObject', 'arn:aws:s3:::acme-artifacts/a')).toBe(true);
    expect(await isAllowed(minted, 's3:PutObject', 'arn:aws:s3:::acme-artifacts/a')).toBe(false);
    expect(await isAllowed(minted, 'iam:CreateUser', `${IAM}:user/a`, within(BOUNDARY))).toBe(false);
  });
});

test('each action that we know is one that IAM has for that kind of resource', async () => {
  const controller = controllerOf(busyEks(newPlatform(), 'dev'));
  for (const { on, read, write, delete: remove } of Object.values(AWS_KINDS)) {
    const [service, arn] = on === 'bucket' ? ['s3', 'arn:aws:s3:::xp-dev--a'] : ['iam', `${IAM}:${on}/xp-dev--a`];
    for (const action of `${read} ${write} ${remove}`.split(' ')) {
      expect(await isAllowed(controller, `${service}:${action}`, arn, within(BOUNDARY)), action).toBe(true);
    }
  }
});

test('a cluster that offers nothing can only read its own role', () => {
  const { Statement } = controllerOf(eks(newPlatform(), 'dev')).policy;
  const [allowed, ...others] = Statement.filter(({ Effect }: any) => Effect === 'Allow');
  expect([allowed.Resource, others]).toEqual([[ITSELF], []]);
  expect(allowed.Action.filter((action: string) => !/^iam:(Get|List)/.test(action))).toEqual([]);
});

test('the widest declaration lifts no guard', async () => {
  const cluster = eks(newPlatform(), 'dev');
  cluster.needs({ aws: { controller: [{ actions: ['*'], resources: ['*'] }] } });
  const controller = controllerOf(cluster);

  expect(await isAllowed(controller, 'iam:CreateRole', MINTED, within(BOUNDARY))).toBe(true);
  expect(await isAllowed(controller, 'iam:CreateRole', MINTED)).toBe(false);
  expect(await isAllowed(controller, 'iam:DeleteRole', ITSELF)).toBe(false);
  expect(await isAllowed(controller, 'iam:SetDefaultPolicyVersion', BOUNDARY)).toBe(false);
});

test('a declared condition binds its own statement alone', async () => {
  const cluster = eks(newPlatform(), 'dev');
  const queue = `arn:aws:sqs:${region}:111122223333:xp-dev--a`;
  const conditions = { StringEquals: { 'aws:RequestedRegion': region } };
  cluster.needs({ aws: { controller: [{ actions: ['sqs:CreateQueue'], resources: [queue], conditions }] } });
  cluster.needs({ aws: { controller: [{ actions: ['sqs:DeleteQueue'], resources: [queue] }] } });
  const controller = controllerOf(cluster);

  expect(await isAllowed(controller, 'sqs:CreateQueue', queue, conditions.StringEquals)).toBe(true);
  expect(await isAllowed(controller, 'sqs:CreateQueue', queue)).toBe(false);
  expect(await isAllowed(controller, 'sqs:DeleteQueue', queue)).toBe(true);
});

test('what is composed only to be observed is only read', async () => {
  const cluster = eks(newPlatform(), 'dev');
  const api = newApi(cluster);
  api.compose(
    'aws',
    (scope) => void new User(scope, 'u', { lifecycle: 'observe', externalName: 'xp-dev--a', forProvider: {} }),
  );
  cluster.offer(api);
  expect(await isAllowed(controllerOf(cluster), 'iam:GetUser', `${IAM}:user/xp-dev--a`)).toBe(true);
  expect(await isAllowed(controllerOf(cluster), 'iam:TagUser', `${IAM}:user/xp-dev--a`)).toBe(false);
});

describe("a chart's own resources", () => {
  const cluster = eks(newPlatform(), 'dev');
  const logs = new Bucket(cluster.resources, 'logs', { externalName: 'acme-logs', forProvider: { region } });
  new BucketVersioning(cluster.resources, 'logs-versioning', {
    forProvider: { region, bucketRef: { name: logs.name }, versioningConfiguration: { status: 'Enabled' } },
  });
  new Bucket(cluster.resources, 'seen', { externalName: 'acme-seen', lifecycle: 'observe', forProvider: { region } });
  new Bucket(cluster.resources, 'scratch', {
    externalName: 'acme-scratch',
    lifecycle: 'manage',
    forProvider: { region, forceDestroy: true },
  });

  test.each([
    ['s3:CreateBucket', 'acme-logs', true],
    ['s3:PutBucketVersioning', 'acme-logs', true],
    ['s3:DeleteBucket', 'acme-logs', false],
    ['s3:CreateBucket', 'acme-logs-2', false],
    ['s3:CreateBucket', 'xp-dev--a', false],
    ['s3:GetBucketAcl', 'acme-seen', true],
    ['s3:PutBucketTagging', 'acme-seen', false],
    ['s3:DeleteObjectVersion', 'acme-scratch/key', true],
    ['s3:DeleteObjectVersion', 'acme-logs/key', false],
  ])('%s on %s: %s', async (action, name, allowed) => {
    expect(await isAllowed(controllerOf(cluster), action, `arn:aws:s3:::${name}`)).toBe(allowed);
  });
});

test('a role that is adopted without the boundary is a warning', () => {
  const rules = (forProvider: object) => {
    const cluster = eks(newPlatform(), 'dev');
    new Role(cluster.resources, 'ci', { externalName: 'ci', forProvider: { assumeRolePolicy: '{}', ...forProvider } });
    return rulesOf(cluster.platform).filter((rule) => rule.startsWith('identity/'));
  };
  expect([rules({}), rules({ permissionsBoundary: BOUNDARY })]).toEqual([['identity/no-boundary'], []]);
});

test('a wildcard in an external name never reaches the policy', () => {
  const cluster = eks(newPlatform(), 'dev');
  new User(cluster.resources, 'all', { externalName: '*', lifecycle: 'observe', forProvider: {} });
  expect(rulesOf(cluster.platform)).toContain('identity/bad-name');
  expect(mainOf(cluster)).toEqual(mainOf(eks(newPlatform(), 'dev')));
});

test.each(['controller', 'grants'])('more in `%s` than IAM would take stops synth', (part) => {
  const cluster = eks(newPlatform(), 'dev');
  const resources = Array.from({ length: 500 }, (_, index) => `arn:aws:s3:::acme-bucket-${index}`);
  offer(cluster, [], { aws: { [part]: [{ actions: ['s3:ListBucket'], resources }] } });
  expect(findingsOf(cluster.platform)).toMatchObject([{ rule: 'identity/policy-too-large', severity: 'error' }]);
});
