import type { Platform } from 'crosswave';
import * as iam from 'crosswave/aws/iam';
import * as s3 from 'crosswave/aws/s3';
import { RoleAssignment } from 'crosswave/azure/authorization';
import { FederatedIdentityCredential, UserAssignedIdentity } from 'crosswave/azure/managedidentity';
import { ProjectIAMMember, ServiceAccount, ServiceAccountIAMMember } from 'crosswave/gcp/cloudplatform';
import { Bucket, BucketIAMMember } from 'crosswave/gcp/storage';
import { AWS_KINDS } from '../../../src/authoring/clouds/aws/actions';
import { aks, eks, gke, GROUP, offer } from './fixtures';

// Clusters that use every kind that is known on their cloud.

export function busyEks(platform: Platform, name: string, props = {}) {
  const cluster = eks(platform, name, props);
  const classes: Record<string, any> = { iam, s3 };
  const kinds = Object.keys(AWS_KINDS).map((key) => classes[key.split('.')[1]!][key.split('.')[0]!]);
  offer(cluster, kinds, {
    aws: ({ namePrefix }) => ({
      grants: [
        { actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/${aws:username}/*'] },
        { actions: ['s3:PutObject'], resources: [`arn:aws:s3:::${namePrefix}*`] },
      ],
    }),
  });
  return cluster;
}

export function busyGke(platform: Platform, name: string) {
  const cluster = gke(platform, name);
  offer(cluster, [ServiceAccount, ServiceAccountIAMMember, ProjectIAMMember, Bucket, BucketIAMMember], {
    gcp: {
      grants: [
        { role: 'roles/pubsub.subscriber' },
        { role: 'roles/storage.objectViewer', bucket: 'acme-artifacts' },
        { role: 'roles/storage.objectViewer', bucket: 'acme-shared', project: 'acme-shared' },
      ],
    },
  });
  return cluster;
}

export function busyAks(platform: Platform, name: string, props = {}) {
  const cluster = aks(platform, name, props);
  const scope = `${GROUP}/providers/Microsoft.Storage/storageAccounts/artifacts`;
  offer(cluster, [UserAssignedIdentity, FederatedIdentityCredential, RoleAssignment], {
    azure: { grants: ['Storage Blob Data Reader', 'Acme ${role} 100%s'].map((role) => ({ role, scope })) },
  });
  return cluster;
}
