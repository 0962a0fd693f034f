import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, YamlOutputType } from 'cdk8s';
import { CORE_SCHEMA, load } from 'js-yaml';
import { EksCluster, IamRoleApi, Platform, Tenant } from '../../src';
import { cpuSeconds } from './measure';

export const clusterName = (index: number) => `eks-${String(index).padStart(4, '0')}`;

/** The pilot's EKS cluster many times, each with an account of its own. `claims` names those of one cluster. */
export function createFleet(clusters: number, claims: (cluster: string) => string[] = () => ['smoke']) {
  const platform = new Platform({ name: 'acme', repoUrl: 'https://github.com/acme/platform.git' });
  const roles = new IamRoleApi(platform, 'iam-role', {
    group: 'platform.acme.io',
    access: {
      'read-artifacts': { aws: [{ actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme-artifacts/*'] }] },
    },
  });
  for (let index = 0; index < clusters; index++) {
    const cluster = new EksCluster(platform, clusterName(index), {
      environment: 'dev',
      accountId: String(1e11 + index),
      region: 'eu-central-1',
      oidcIssuer: `https://oidc.eks.eu-central-1.amazonaws.com/id/${String(index).padStart(32, '0')}`,
    });
    cluster.offer(roles);
    const canary = new Tenant(cluster, 'canary', { synthetic: true });
    for (const name of claims(clusterName(index))) {
      roles.claim(canary, name, { serviceAccountName: name, access: ['read-artifacts'] });
    }
  }
  return platform;
}

function objectsIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /[\\/][a-z]+_[^\\/]+\.yaml$/.test(file))
    .map((file) => load(readFileSync(join(folder, file), 'utf8'), { schema: CORE_SCHEMA }) as any);
}

/**
 * CPU seconds that stock cdk8s takes to write the objects in `dist` to `out`, a file each. Reading them is not counted.
 * Each cluster gets an App with one chart, which spares cdk8s its pass over the whole fleet for every chart.
 */
export function stockCdk8s(dist: string, out: string) {
  let [seconds, objects] = [0, 0];
  for (const cluster of readdirSync(dist)) {
    const all = objectsIn(join(dist, cluster));
    objects += all.length;
    seconds += cpuSeconds(() => {
      const app = new App({ outdir: join(out, cluster), yamlOutputType: YamlOutputType.FILE_PER_RESOURCE });
      const chart = new Chart(app, cluster);
      all.forEach((object, index) => new ApiObject(chart, `object-${index}`, object));
      app.synth();
    });
  }
  return { seconds, objects };
}
