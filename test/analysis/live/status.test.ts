import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { status } from 'crosswave';
import { expect, test } from 'vitest';
import { FAULTS } from '../../../src/analysis/live/faults/fault';
import { faultInMessage } from '../../../src/analysis/live/faults/messages';
import { isHealing } from '../../../src/analysis/live/units';
import { statusText } from '../../../src/cli/commands/status/text';
import { serve } from '../../codegen/sources/servers';
import { ROOT, tempFolder } from '../../support/files';
import { kubeconfigOf, listing } from '../../support/listing-server';

const LONG_AGO = '2020-01-01T00:00:00Z';

const conditions = (verdicts: Record<string, boolean | string>) => ({
  conditions: Object.entries(verdicts).map(([type, verdict]) => ({
    type,
    status: verdict === true ? 'True' : 'False',
    message: typeof verdict === 'string' ? verdict : undefined,
  })),
});

const provider = (name: string) => ({
  apiVersion: 'pkg.crossplane.io/v1',
  kind: 'Provider',
  metadata: { name },
  spec: { package: `xpkg.crossplane.io/crossplane-contrib/${name}:v2.6.0` },
  status: conditions({ Installed: true, Healthy: true }),
});
const IAM = provider('provider-aws-iam');

const role = (metadata = {}, verdicts: Record<string, boolean | string> = { Synced: true, Ready: true }) => ({
  apiVersion: 'iam.aws.m.upbound.io/v1beta1',
  kind: 'Role',
  metadata: { name: 'reader', namespace: 'team-a', uid: 'one', creationTimestamp: LONG_AGO, ...metadata },
  spec: { managementPolicies: ['*'] },
  status: conditions(verdicts),
});

const warning = (message: string) => ({
  apiVersion: 'v1',
  kind: 'Event',
  metadata: { name: 'event', namespace: 'team-a' },
  involvedObject: { uid: 'one' },
  message,
});

const optionsFor = (server: string) => ({ kubeconfig: join(tempFolder({ config: kubeconfigOf(server) }), 'config') });

async function statusOf(...objects: object[]) {
  const { origin, requests } = await serve(listing(objects));
  return { ...(await status(optionsFor(origin))), requests };
}

const PENDING = { 'crossplane.io/external-create-pending': LONG_AGO };
const DENIED = 'not authorized to perform: iam:TagRole';

test.each<[string, object[], string[]]>([
  ['a cluster with nothing of Crossplane', [warning('')], ['no-platform']],
  ['a cluster with only a provider', [IAM], []],
  ['a resource that works', [IAM, role()], []],
  ['a create that is on its way', [IAM, role({ annotations: PENDING })], []],
  ['a create whose result was lost', [IAM, role({ annotations: PENDING }, { Synced: false })], ['create-result-lost']],
  ['Ready but not Synced', [IAM, role({}, { Ready: true, Synced: 'time-out' })], ['blind']],
  ['an error with no known cause', [IAM, role({}, { Ready: false, Synced: 'time-out' })], ['not-synced']],
  ['a failed call in the background', [IAM, role({}, { Synced: true, LastAsyncOperation: DENIED })], ['access-denied']],
  ['a cause that only an event gives', [IAM, role({}, { Synced: 'failed' }), warning(DENIED)], ['access-denied']],
  ['an old event on a resource that works', [IAM, role(), warning(DENIED)], []],
  ['long not Ready', [IAM, role({}, { Synced: true, Ready: false })], ['not-ready']],
  ['a deletion that has just begun', [IAM, role({ deletionTimestamp: '2999-01-01T00:00:00Z' })], []],
  ['a deletion that never ends', [IAM, role({ deletionTimestamp: LONG_AGO })], ['stuck-on-finalizer']],
  ['a resource whose provider is gone', [provider('provider-aws-s3'), role()], ['provider-gone']],
  ['a resource of a provider that is not split by service', [provider('provider-aws'), role()], []],
])('%s', async (_, objects, rules) => {
  expect((await statusOf(...objects)).findings.map(({ rule }) => rule)).toEqual(rules.map((rule) => `status/${rule}`));
});

test('a stuck finalizer whose provider is gone is mended by restoring the provider', async () => {
  const stuck = role({ deletionTimestamp: LONG_AGO, finalizers: ['finalizer.managedresource.crossplane.io'] });
  const { findings } = await statusOf(provider('provider-aws-s3'), stuck);

  expect(findings[1]).toMatchObject({
    message: expect.stringContaining('Its provider, provider-aws-iam, is gone.'),
    fix: expect.stringMatching(/^Restore provider-aws-iam/),
  });
});

test.each([
  [
    'User: arn:aws:sts::1:assumed-role/x is not authorized to perform: s3:CreateBucket',
    'access-denied',
    's3:CreateBucket',
  ],
  [
    'operation error S3: GetBucketTagging, StatusCode: 403, api error AccessDenied',
    'access-denied',
    'GetBucketTagging',
  ],
  ['not authorized to perform: iam:CreateRole with an explicit deny', 'access-denied', 'wider allow will not help'],
  [
    "Error 403: Permission 'iam.serviceAccounts.create' denied on resource",
    'access-denied',
    'iam.serviceAccounts.create',
  ],
  ["AuthorizationFailed: does not have authorization to perform action 'a/b/write'", 'access-denied', 'a/b/write'],
  ["Error 403: Permission 'iam.serviceAccounts.setIamPolicy' denied", 'deny-policy', 'exceptionPrincipals'],
  ['AssumeRoleWithWebIdentity, InvalidIdentityToken: No OpenIDConnect provider found', 'trust-mismatch', 'issuer'],
  ['AADSTS700213: No matching federated identity record found', 'trust-mismatch', 'subject'],
  ['no matches for kind "Bucket" in version "s3.aws.m.upbound.io/v1beta1"', 'kind-not-activated', 'Bucket.s3.aws'],
  ['cannot run Function "function-kcl": cannot find an active FunctionRevision', 'function-missing', 'function-kcl'],
])('"%s" is %s', (message, rule, advice) => {
  expect(faultInMessage(message)).toMatchObject({ rule: `status/${rule}`, fix: expect.stringContaining(advice) });
});

test.each([
  [{}, true],
  [{ enabled: true }, true],
  [{ enabled: false, selfHeal: true }, false],
  [undefined, false],
])('an Application whose automated sync is %j follows Git: %s', (automated, follows) => {
  const type = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };

  expect(isHealing({ ...type, spec: { syncPolicy: { automated } } })).toBe(follows);
});

test('it only reads, and in pages', async () => {
  const roles = Array.from({ length: 600 }, (_, index) => role({ name: `role-${index}` }));
  const { resources, requests } = await statusOf(IAM, ...roles);

  expect(resources).toHaveLength(600);
  expect(requests.filter(({ url }) => url!.includes('/roles?'))).toHaveLength(3);
  expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
});

test('what the cluster says cannot steer the terminal', async () => {
  const annotations = { 'crossplane.io/external-name': 'a\x1b[2Jb' };
  const text = statusText(await statusOf(IAM, role({ annotations }, { Synced: 'x\x1b]0;title\x07' })), Date.now());

  expect(text).toContain('a\\u{1b}[2Jb');
  expect(text).not.toContain('\x1b');
});

test('a server that is not there, or stays silent, is an error that names it', async () => {
  const [closed, silent] = [await serve(() => {}), await serve(() => {})];
  closed.stop();

  await expect(status(optionsFor(closed.origin))).rejects.toThrow(`Cannot reach the cluster "dev" at ${closed.origin}`);
  await expect(status({ ...optionsFor(silent.origin), timeoutSeconds: 0.2 })).rejects.toThrow('silent for 0.2 s');
});

test('the runbook has a section for each fault, and for no other', () => {
  const sections = readFileSync(join(ROOT, 'docs/runbook.md'), 'utf8').match(/(?<=^## )status\/.+/gm);

  expect(sections).toEqual(Object.keys(FAULTS));
});
