import { EksCluster, Platform } from 'crosswave';

/** What a code block of the manual may use without making it. */
export function context(): { platform: Platform; cluster: EksCluster } {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git' });
  const cluster = new EksCluster(platform, 'dev', {
    environment: 'dev',
    accountId: '111122223333',
    region: 'eu-central-1',
    oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
  });
  return { platform, cluster };
}
