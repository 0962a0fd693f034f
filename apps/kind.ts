// A platform to try on kind, with no cloud account. docs/delivery.md has the commands.
import { k8s } from 'cdk8s-plus-28';
import { type ClusterProps, LocalCluster, Platform } from 'crosswave';
import { ProviderConfig } from 'crosswave/dummy';
import { Robot } from 'crosswave/dummy/iam';

const platform = new Platform({ name: 'demo', repoUrl: 'https://github.com/acme/platform.git', outdir: 'dist-kind' });

const targets: Record<string, Partial<ClusterProps>> = {
  'kind-argocd': { delivery: 'argocd' },
  'kind-flux': { delivery: 'component-operator' },
  // Needs no Git repository: the files travel in a Blueprint.
  'kind-blueprint': { delivery: 'component-operator', blueprint: true },
};

for (const [name, target] of Object.entries(targets)) {
  const { providerConfigs, resources } = new LocalCluster(platform, name, { environment: 'local', ...target });

  // The "cloud": a small server that keeps robots in memory.
  const labels = { app: 'robots' };
  new k8s.KubeDeployment(providerConfigs, 'robot-server', {
    metadata: { name: 'robots' },
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { containers: [{ name: 'server', image: 'ghcr.io/upbound/provider-dummy-server:main' }] },
      },
    },
  });
  new k8s.KubeService(providerConfigs, 'robot-service', {
    metadata: { name: 'robots' },
    spec: { selector: labels, ports: [{ port: 9090 }] },
  });
  new ProviderConfig(providerConfigs, 'platform', { spec: { endpoint: 'http://robots.crossplane-system.svc:9090' } });

  // provider-dummy follows from this.
  new Robot(resources, 'blue', { forProvider: { color: 'blue' } });
}

platform.synth();
