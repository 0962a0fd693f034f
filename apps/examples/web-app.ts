// One kind that makes a Deployment, a Service, a bucket and a role.
import { Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { asNumber, asString, CompositeApi, EksCluster, json, Platform, schema as s, Tenant, text } from 'crosswave';
import { Role, RolePolicy } from 'crosswave/aws/iam';
import { Bucket } from 'crosswave/aws/s3';

const OBJECT_ACTIONS = ['s3:GetObject', 's3:PutObject'];
const PORT = 8080;

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const cluster = new EksCluster(platform, 'apps-eks', {
  environment: 'dev',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});

const webApps = new CompositeApi(platform, 'web-app', {
  group: 'platform.acme.io',
  kind: 'WebApp',
  version: 'v1alpha1',
  spec: { image: s.string({ minLength: 1 }), replicas: s.integer({ default: 2, minimum: 0, maximum: 20 }) },
  status: { bucket: s.string(), url: s.string() },
});

webApps.compose('aws', (scope, xr) => {
  const bucket = new Bucket(scope, 'uploads', { forProvider: { region: scope.cluster.region } });
  const account = new kplus.ServiceAccount(scope, 'account');

  const provider = asString(scope.cluster.oidcProvider);
  const trust = {
    Effect: 'Allow',
    Principal: { Federated: scope.cluster.oidcProviderArn },
    Action: 'sts:AssumeRoleWithWebIdentity',
    Condition: {
      StringEquals: {
        [`${provider}:sub`]: text`system:serviceaccount:${xr.namespace}:${account.name}`,
        [`${provider}:aud`]: 'sts.amazonaws.com',
      },
    },
  };
  const role = new Role(scope, 'role', {
    forProvider: { assumeRolePolicy: json({ Version: '2012-10-17', Statement: [trust] }) },
  });
  const access = { Effect: 'Allow', Action: OBJECT_ACTIONS, Resource: text`${bucket.atProvider.arn}/*` };
  new RolePolicy(scope, 'uploads-access', {
    forProvider: { role: role.atProvider.id, policy: json({ Version: '2012-10-17', Statement: [access] }) },
  });
  account.metadata.addAnnotation('eks.amazonaws.com/role-arn', asString(role.atProvider.arn));

  // cdk8s-plus takes plain strings and numbers, so references go in as tokens.
  const web = new kplus.Deployment(scope, 'web', { replicas: asNumber(xr.spec.replicas), serviceAccount: account });
  web.addContainer({
    image: asString(xr.spec.image),
    portNumber: PORT,
    envVariables: { BUCKET: kplus.EnvValue.fromValue(asString(bucket.atProvider.id)) },
    resources: { memory: { request: Size.mebibytes(128), limit: Size.mebibytes(256) } },
  });
  const service = web.exposeViaService();

  return { bucket: bucket.cloudName, url: text`http://${service.name}.${xr.namespace}:${PORT}` };
});

// The most that a role of this API can be given: it becomes part of the permissions boundary.
webApps.needs({
  aws: ({ partition, namePrefix }) => ({
    grants: [{ actions: OBJECT_ACTIONS, resources: [`arn:${partition}:s3:::${namePrefix}*`] }],
  }),
});

cluster.offer(webApps);
const team = new Tenant(cluster, 'storefront', { groups: ['storefront-developers'] });
webApps.claim(team, 'shop', { image: 'registry.example.com/shop:1.4.2', replicas: 3 });
webApps.claim(team, 'admin', { image: 'registry.example.com/admin:0.9.0' });

platform.synth();
