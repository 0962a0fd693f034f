import type { Construct } from 'constructs';
import { AccessKey, Policy, User, UserPolicyAttachment } from 'crosswave/aws/iam';
import {
  Bucket,
  BucketOwnershipControls,
  BucketPublicAccessBlock,
  BucketServerSideEncryptionConfiguration,
} from 'crosswave/aws/s3';
import { type AwsStatement, type ClaimRefs, type ComposeScope, CompositeApi, type Input, schema as s, text } from '..';
import { allowPolicy } from './aws-policy';

export interface StaticSiteApiProps {
  /** A domain of yours, such as `platform.acme.io`. */
  readonly group: string;

  /** @default 'v1alpha1' */
  readonly version?: string;
}

const SPEC = {
  bucketName: s.string({
    description: "The readable part of the bucket's name. status.bucketName has the whole.",
    pattern: '^[a-z0-9][-a-z0-9.]*[a-z0-9]$',
    minLength: 3,
    maxLength: 63,
    immutable: true,
  }),
  region: s.string({ pattern: '^[a-z]{2,4}(-[a-z]+)+-[0-9]$', maxLength: 32, immutable: true }),
};

const STATUS = {
  bucketName: s.string(),
  bucketArn: s.string(),
  secretName: s.string({ description: 'The Secret, in this namespace, with the key that may write to the bucket.' }),
};

const ON_BUCKET = ['s3:GetBucketLocation', 's3:ListBucket'];
const ON_OBJECTS = ['s3:AbortMultipartUpload', 's3:DeleteObject', 's3:GetObject', 's3:PutObject'];

type Claim = ClaimRefs<{ readonly bucketName: string; readonly region: string }>;

function addPrivateBucket(scope: ComposeScope<'aws'>, xr: Claim): Bucket {
  const { region } = xr.spec;
  // Never `externalName`: Crossplane adopts whatever bucket has that name.
  const bucket = new Bucket(scope, 'bucket', { namePart: xr.spec.bucketName, forProvider: { region } });
  const of = { region, bucket: bucket.atProvider.id };
  new BucketPublicAccessBlock(scope, 'public-access-block', {
    forProvider: {
      ...of,
      blockPublicAcls: true,
      blockPublicPolicy: true,
      ignorePublicAcls: true,
      restrictPublicBuckets: true,
    },
  });
  new BucketOwnershipControls(scope, 'ownership', {
    forProvider: { ...of, rule: { objectOwnership: 'BucketOwnerEnforced' } },
  });
  new BucketServerSideEncryptionConfiguration(scope, 'encryption', {
    forProvider: { ...of, rule: [{ applyServerSideEncryptionByDefault: { sseAlgorithm: 'AES256' } }] },
  });
  return bucket;
}

function addWriter(scope: ComposeScope<'aws'>, bucketName: Input<string>): AccessKey {
  const arn = text`arn:${scope.cluster.partition}:s3:::${bucketName}`;
  const user = new User(scope, 'user', { forProvider: {} });
  const policy = new Policy(scope, 'policy', {
    forProvider: {
      policy: allowPolicy([
        { actions: ON_BUCKET, resources: [arn] },
        { actions: ON_OBJECTS, resources: [text`${arn}/*`] },
      ]),
    },
  });
  new UserPolicyAttachment(scope, 'attachment', {
    forProvider: { user: user.atProvider.id, policyArn: policy.atProvider.arn },
  });
  return new AccessKey(scope, 'key', { forProvider: { user: user.atProvider.id } });
}

/** The kind `StaticSite`, on AWS: a private bucket that outlives its claim, and a key that may write to it alone. */
export class StaticSiteApi extends CompositeApi<typeof SPEC, typeof STATUS> {
  constructor(scope: Construct, id: string, { version = 'v1alpha1', ...props }: StaticSiteApiProps) {
    super(scope, id, {
      ...props,
      version,
      kind: 'StaticSite',
      description: "A private bucket for a site's files, and a key that may write to it.",
      spec: SPEC,
      status: STATUS,
      columns: [{ name: 'BUCKET', jsonPath: '.status.bucketName' }],
    });

    this.compose('aws', (composition, xr) => {
      const bucket = addPrivateBucket(composition, xr);
      const key = addWriter(composition, bucket.cloudName);
      const secretName = text`${xr.name}-credentials`;
      composition.secret('credentials', {
        name: secretName,
        data: {
          AWS_ACCESS_KEY_ID: key.connectionDetail('username'),
          AWS_SECRET_ACCESS_KEY: key.connectionDetail('password'),
          AWS_REGION: xr.spec.region,
          BUCKET_NAME: bucket.cloudName,
        },
      });
      return { bucketName: bucket.cloudName, bucketArn: bucket.atProvider.arn, secretName };
    });

    this.needs({
      aws: ({ partition, namePrefix }) => {
        const grant: AwsStatement = {
          actions: [...ON_BUCKET, ...ON_OBJECTS],
          resources: [`arn:${partition}:s3:::${namePrefix}*`],
        };
        return { grants: [grant] };
      },
    });
  }
}
