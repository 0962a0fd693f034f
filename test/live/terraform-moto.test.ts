import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACCOUNT, eks, IAM, issuerOf, mainOf, newPlatform } from '../authoring/clouds/fixtures';
import { busyEks } from '../authoring/clouds/samples';
import { isAllowed } from '../authoring/clouds/simulate';
import { tempFolder, writeFiles } from '../support/files';
import { awsProvider, type Call, moduleCalls, openTofu, startMoto } from './support/terraform';

// They differ only past the point where every name is cut.
const [ONE, TWO] = ['1', '2'].map((end) => `payments-${'x'.repeat(53)}${end}`) as [string, string];

/** Crossplane's AWS providers run these same resources of Terraform's, so these are the calls that they make. */
function asTheController(cluster: string) {
  const name = `name = "\${module.${cluster}.name_prefix}thing"`;
  const boundary = `permissions_boundary = module.${cluster}.permissions_boundary_arn`;
  const policy = (rest: string) =>
    `jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", ${rest} }] })`;
  const read = `policy = ${policy('Action = "s3:GetObject", Resource = "arn:aws:s3:::v${var.revision}/*"')}`;
  const trust = `assume_role_policy = ${policy(`Sid = "v\${var.revision}", Action = "sts:AssumeRole", Principal = { AWS = "${IAM}:root" }`)}`;
  const [tags, bucket] = ['tags = { "v${var.revision}" = "b" }', 'bucket = aws_s3_bucket.it.id'];
  const [role, user, arn] = [
    'role = aws_iam_role.it.name',
    'user = aws_iam_user.it.name',
    'policy_arn = aws_iam_policy.it.arn',
  ];
  // moto drops these at creation.
  const forgotten = (fields: string) => `lifecycle { ignore_changes = [${fields}] }`;
  const resources = {
    iam_role: [name, boundary, trust, tags, 'description = var.revision', 'max_session_duration = 3600 * var.revision'],
    iam_role_policy: [name, role, read],
    iam_role_policy_attachment: [role, arn],
    iam_user: [name, boundary, tags, forgotten('permissions_boundary')],
    iam_policy: [name, read, tags],
    iam_user_policy_attachment: [user, arn],
    iam_access_key: [user, 'status = var.revision == 1 ? "Active" : "Inactive"'],
    s3_bucket: [name.replace('name', 'bucket'), tags, forgotten('tags, tags_all')],
    s3_bucket_public_access_block: [bucket, 'block_public_acls = true'],
    s3_bucket_ownership_controls: [bucket, 'rule { object_ownership = "BucketOwnerEnforced" }'],
    s3_bucket_cors_configuration: [bucket, 'cors_rule {\nallowed_methods = ["GET"]\nallowed_origins = ["*"]\n}'],
    s3_bucket_policy: [
      bucket,
      `policy = ${policy('Principal = "*", Action = "s3:GetObject", Resource = "${aws_s3_bucket.it.arn}/*"')}`,
    ],
    s3_bucket_versioning: [bucket, 'versioning_configuration { status = "Enabled" }'],
    s3_bucket_website_configuration: [bucket, 'index_document { suffix = "index.html" }'],
    s3_bucket_server_side_encryption_configuration: [
      bucket,
      'rule {\napply_server_side_encryption_by_default { sse_algorithm = "AES256" }\n}',
    ],
  };
  return Object.entries(resources)
    .map(([type, lines]) => `resource "aws_${type}" "it" {\nprovider = aws.controller\n${lines.join('\n')}\n}\n`)
    .join('');
}

/** What IAM calls each setting of a bucket, by its name in a request. */
const SETTINGS: Record<string, string> = {
  accelerate: 'AccelerateConfiguration',
  acl: 'BucketAcl',
  cors: 'BucketCORS',
  encryption: 'EncryptionConfiguration',
  lifecycle: 'LifecycleConfiguration',
  location: 'BucketLocation',
  logging: 'BucketLogging',
  'object-lock': 'BucketObjectLockConfiguration',
  ownershipControls: 'BucketOwnershipControls',
  policy: 'BucketPolicy',
  publicAccessBlock: 'BucketPublicAccessBlock',
  replication: 'ReplicationConfiguration',
  requestPayment: 'BucketRequestPayment',
  tagging: 'BucketTagging',
  versioning: 'BucketVersioning',
  website: 'BucketWebsite',
};

function s3Action(method: string, setting?: string) {
  if (!setting) return { HEAD: 'ListBucket', PUT: 'CreateBucket', DELETE: 'DeleteBucket' }[method];
  const verb =
    method === 'GET' ? 'Get' : method === 'DELETE' && ['policy', 'website'].includes(setting) ? 'Delete' : 'Put';
  return verb + (SETTINGS[setting] ?? `(${setting})`);
}

/** `action resource`. What names no resource is the provider asking who it is, which takes no permission. */
function permissionFor({ method, url, body }: Call) {
  const [, first, , arn] = url.pathname.split('/');
  if (arn) return `s3:${method === 'GET' ? 'ListTagsForResource' : 'TagResource'} ${decodeURIComponent(arn)}`;
  if (first) return `s3:${s3Action(method, [...url.searchParams.keys()][0])} arn:aws:s3:::${first}`;
  const form = Object.fromEntries(new URLSearchParams(body));
  const [type] = ['Role', 'User', 'Policy'].filter((one) => form[`${one}Name`]);
  const resource = type ? `${IAM}:${type.toLowerCase()}/${form[`${type}Name`]}` : form.PolicyArn;
  return resource ? `iam:${form.Action} ${resource}` : [];
}

test('two clusters apply in one account, plan nothing more, allow what a provider calls, and leave nothing', async () => {
  const platform = newPlatform();
  const clusters = [busyEks(platform, ONE), eks(platform, TWO)];
  eks(platform, 'elsewhere', { accountId: '444455556666', credentials: 'PodIdentity' });
  const root = tempFolder();
  platform.synth({ outdir: join(root, 'dist') });

  const { tofu, gate } = await openTofu(root, await startMoto(ACCOUNT));
  const callIam = async (Action: string, parameters = {}) => {
    const authorization = 'AWS4-HMAC-SHA256 Credential=admin/20260101/us-east-1/iam/aws4_request';
    const body = new URLSearchParams({ Action, Version: '2010-05-08', ...parameters });
    const response = await fetch(gate.url, { method: 'POST', headers: { authorization }, body });
    expect(response.status).toBe(200);
    return response.text();
  };
  const namesInIam = async () => {
    const listings = (await callIam('ListRoles')) + (await callIam('ListPolicies', { Scope: 'Local' }));
    return listings.match(/(?<=<(?:Role|Policy)Name>)crossplane-[^<]+/g) ?? [];
  };
  for (const name of [ONE, TWO]) await callIam('CreateOpenIDConnectProvider', { Url: issuerOf(name) });
  writeFiles(root, {
    'main.tf': awsProvider(gate.url, 'admin') + moduleCalls('dist', [ONE, TWO], 'tags = { team = "platform" }'),
    'controller.tf': awsProvider(gate.url, 'controller', 'controller') + asTheController(ONE),
    'elsewhere.tf': moduleCalls('dist', ['elsewhere'], 'count = var.wrong_account'),
    'variables.tf': 'variable "wrong_account" {\n  default = 0\n}\nvariable "revision" {\n  default = 1\n}\n',
  });

  await tofu('init');
  await tofu('apply', '-auto-approve');
  expect(new Set(await namesInIam()).size).toBe(4);
  const { resources } = JSON.parse(readFileSync(join(root, 'terraform.tfstate'), 'utf8'));
  const applied = (cluster: string, type: string) =>
    resources.find((one: any) => one.module === `module.${cluster}` && one.type === type).instances[0].attributes;
  for (const cluster of clusters) {
    const { metadata } = cluster.providers.toJson().find(({ kind }) => kind === 'ServiceAccount')!;
    const role = applied(cluster.name, 'aws_iam_role');
    expect(role.arn).toBe(metadata!.annotations!['eks.amazonaws.com/role-arn']);
    expect(role.assume_role_policy).toContain(`"system:serviceaccount:${metadata!.namespace}:${metadata!.name}"`);
    expect(role.tags).toEqual({ team: 'platform', 'crosswave-cluster': cluster.name });
    expect(applied(cluster.name, 'aws_iam_policy').arn).toBe(cluster.facts.permissionsBoundary);
    for (const address of ['aws_iam_role_policy.controller', 'aws_iam_policy.boundary']) {
      const stored = JSON.parse(applied(cluster.name, address.split('.')[0]!).policy);
      expect(stored).toEqual(mainOf(cluster)[address].policy);
    }
  }
  expect(applied(ONE, 'aws_iam_policy').policy).toContain('acme-artifacts/${aws:username}/*');

  expect(await tofu('plan', '-detailed-exitcode')).toContain('No changes.');
  await expect(tofu('plan', '-var=wrong_account=1', '-target=module.elsewhere')).rejects.toThrow(
    'The cluster elsewhere is in the account 444455556666.',
  );
  expect(await tofu('apply', '-auto-approve', '-refresh=false', '-var=revision=2')).toMatch(/0 added, 5 changed/);
  await tofu('destroy', '-auto-approve', '-refresh=false', '-var=revision=2');
  expect(await namesInIam()).toEqual([]);

  const asked = new Set(gate.calls.filter(({ key }) => key === 'controller').flatMap(permissionFor));
  expect(asked.size).toBeGreaterThan(55);
  const [own, neighbours] = clusters.map((one) => ({ policy: mainOf(one)['aws_iam_role_policy.controller'].policy }));
  const context = { 'iam:PermissionsBoundary': clusters[0]!.facts.permissionsBoundary };
  for (const permission of asked) {
    const [action, resource] = permission.split(' ') as [string, string];
    expect.soft(await isAllowed(own!, action, resource, context), permission).toBe(true);
    expect.soft(await isAllowed(neighbours!, action, resource, context), permission).toBe(false);
  }
});
