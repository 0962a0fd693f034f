import { type ClusterProps, IamRoleApi, type PlatformProps, Tenant, type TenantProps } from 'crosswave';
import { ACCESS } from './catalog';
import { eks, gke, newPlatform } from './platform';

interface Changes {
  readonly platform?: Partial<PlatformProps>;
  readonly east?: Partial<ClusterProps>;
  readonly tenant?: TenantProps;
  readonly claims?: readonly string[];
}

/** Two clusters with an API and a tenant each, under one delivery target. */
export function delivered(delivery: PlatformProps['delivery'], { claims = ['app'], ...changes }: Changes = {}) {
  const platform = newPlatform({ delivery, ...changes.platform });
  const roles = new IamRoleApi(platform, 'iam-role', { group: 'platform.acme.io', access: ACCESS });
  const [east, west] = [eks(changes.east, platform), gke({ environment: 'prod' }, platform)];
  for (const cluster of [east, west]) {
    cluster.offer(roles);
    const tenant = new Tenant(cluster, 'team-a', cluster === east ? changes.tenant : {});
    for (const name of cluster === east ? claims : ['app']) {
      roles.claim(tenant, name, { serviceAccountName: name, access: ['read'] });
    }
  }
  return { platform, east, west };
}
