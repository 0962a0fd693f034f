// Postgres on RDS. The database and its password outlive the claim, so a claim that is made again can still log in.
import { ApiObject } from 'cdk8s';
import {
  asString,
  type AwsStatement,
  CompositeApi,
  EksCluster,
  hash,
  type Input,
  lookup,
  orElse,
  Platform,
  type Ref,
  schema as s,
  Tenant,
  text,
} from 'crosswave';
import { Instance, SubnetGroup } from 'crosswave/aws/rds';

const PASSWORDS = 'postgres-passwords';
const USERNAME = 'app';
const EXTERNAL_NAME = 'crossplane.io/external-name';
const CLASSES = { small: 'db.t4g.small', medium: 'db.m7g.large', large: 'db.m7g.2xlarge' };

const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git', milestone: 'in-use' });

const databases = new CompositeApi(platform, 'postgres', {
  group: 'platform.acme.io',
  kind: 'PostgresDatabase',
  version: 'v1alpha1',
  spec: {
    size: s.enum(['small', 'medium', 'large'], { default: 'small' }),
    storageGiB: s.integer({
      default: 20,
      minimum: 20,
      maximum: 4096,
      rules: [{ rule: 'self >= oldSelf', message: 'RDS cannot shrink storage' }],
    }),
  },
  status: {
    host: s.string(),
    port: s.number(),
    username: s.string(),
    password: s.object({ secretName: s.string(), key: s.string() }, { description: 'For a secretKeyRef.' }),
  },
  values: {
    subnetIds: s.array(s.string({ pattern: '^subnet-[0-9a-f]+$' }), { minItems: 2 }),
    securityGroupIds: s.array(s.string({ pattern: '^sg-[0-9a-f]+$' }), { minItems: 1 }),
    kmsKeyArn: s.string({ pattern: '^arn:[a-z-]+:kms:', optional: true }),
    multiAz: s.boolean({ default: false }),
  },
});

// The provider owns a Secret that it has to create, and a claim owns one that it composes: either would go with the
// claim. So each tenant has one from the start, and the provider adds a key to it for each database.
databases.forEachTenant((tenant) => {
  const annotations = { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' };
  new ApiObject(tenant, PASSWORDS, { apiVersion: 'v1', kind: 'Secret', metadata: { name: PASSWORDS, annotations } });
});

/** An identifier cannot hold two dashes in a row, as the cluster's `namePrefix` does. */
const prefixOf = (cluster: Input<string>): Ref<string> => text`pg-${hash(cluster, 12)}-`;

databases.compose('aws', (scope, xr) => {
  const { region, values } = scope.cluster;
  const subnets = new SubnetGroup(scope, 'subnets', { forProvider: { region, subnetIds: values.subnetIds } });

  const identifier = text`${prefixOf(scope.cluster.name)}${hash(text`${xr.namespace}/${xr.name}`, 20)}`;
  const database = new Instance(scope, 'database', {
    lifecycle: 'retain',
    forProvider: {
      region,
      identifier,
      engine: 'postgres',
      engineVersion: '17',
      instanceClass: lookup(CLASSES, xr.spec.size, CLASSES.small),
      allocatedStorage: xr.spec.storageGiB,
      storageType: 'gp3',
      storageEncrypted: true,
      kmsKeyId: values.kmsKeyArn,
      multiAz: values.multiAz,
      backupRetentionPeriod: 7,
      deletionProtection: true,
      publiclyAccessible: false,
      dbSubnetGroupName: subnets.atProvider.id,
      vpcSecurityGroupIds: values.securityGroupIds,
      username: USERNAME,
      autoGeneratePassword: true,
      passwordSecretRef: { name: PASSWORDS, key: xr.name },
    },
  });
  // A new object has no external name, and would try to create the database again. The provider also finds one by its
  // identifier, and then writes AWS's own id here, which must stay.
  const assigned = scope.observe(database, 'metadata', 'annotations', EXTERNAL_NAME);
  database.metadata.addAnnotation(EXTERNAL_NAME, asString(orElse(assigned, identifier)));

  return {
    host: database.atProvider.address,
    port: database.atProvider.port,
    username: USERNAME,
    password: { secretName: PASSWORDS, key: xr.name },
  };
});

// Nothing here lets the controller delete a database.
databases.needs({
  aws: ({ partition, region, account, name, namePrefix, values }) => {
    const rds = `arn:${partition}:rds:${region}:${account}`;
    const ours = [`${rds}:db:${asString(prefixOf(name))}*`, `${rds}:subgrp:${namePrefix}*`];
    const controller: AwsStatement[] = [
      { actions: ['rds:DescribeDBInstances', 'rds:DescribeDBSubnetGroups'], resources: [`${rds}:*`] },
      { actions: ['rds:CreateDBSubnetGroup', 'rds:ModifyDBSubnetGroup'], resources: ours },
      { actions: ['rds:AddTagsToResource', 'rds:ListTagsForResource', 'rds:RemoveTagsFromResource'], resources: ours },
      {
        actions: ['rds:CreateDBInstance', 'rds:ModifyDBInstance'],
        resources: [...ours, `${rds}:og:default*`, `${rds}:pg:default*`],
      },
      {
        actions: ['iam:CreateServiceLinkedRole'],
        resources: [`arn:${partition}:iam::${account}:role/aws-service-role/rds.amazonaws.com/*`],
      },
    ];
    if (values.kmsKeyArn)
      controller.push({ actions: ['kms:CreateGrant', 'kms:DescribeKey'], resources: [values.kmsKeyArn] });
    return { kinds: [Instance, SubnetGroup], controller };
  },
});

const cluster = new EksCluster(platform, 'prod-eks', {
  environment: 'prod',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
});
cluster.offer(databases, {
  values: {
    subnetIds: ['subnet-0a1b2c3d4e5f60001', 'subnet-0a1b2c3d4e5f60002'],
    securityGroupIds: ['sg-0a1b2c3d4e5f60003'],
    multiAz: true,
  },
});
databases.claim(new Tenant(cluster, 'orders', { groups: ['orders-developers'] }), 'orders', { size: 'medium' });

platform.synth();
