import {
  AksCluster,
  CompositeApi,
  EksCluster,
  type Finding,
  FindingsError,
  GkeCluster,
  Platform,
  schema as s,
  steps,
} from 'crosswave';
import { objectsOf } from 'crosswave/testing';
import { tempFolder } from './files';

export const REPO = 'https://github.com/acme/platform.git';
export const EKS = {
  environment: 'dev',
  accountId: '111122223333',
  region: 'eu-central-1',
  oidcIssuer: 'https://oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF',
};
export const GKE = { environment: 'dev', projectId: 'acme-dev', region: 'europe-west4' };
export const AKS = {
  environment: 'dev',
  subscriptionId: '11111111-1111-1111-1111-111111111111',
  tenantId: '22222222-2222-2222-2222-222222222222',
  clientId: '33333333-3333-3333-3333-333333333333',
  resourceGroup: 'acme-dev',
  region: 'westeurope',
  oidcIssuer: 'https://westeurope.oic.prod-aks.azure.com/tenant/cluster/',
};

export const newPlatform = (props = {}) => new Platform({ name: 'acme', repoUrl: REPO, milestone: 'in-use', ...props });
export const eks = (props = {}, platform = newPlatform(), id = 'east') =>
  new EksCluster(platform, id, { ...EKS, ...props });
export const gke = (props = {}, platform = newPlatform(), id = 'west') =>
  new GkeCluster(platform, id, { ...GKE, ...props });
export const aks = (props = {}, platform = newPlatform(), id = 'north') =>
  new AksCluster(platform, id, { ...AKS, ...props });

export function newApi(scope, props = {}): CompositeApi<any, any, any> {
  const common = { group: 'platform.acme.io', kind: 'Thing', version: 'v1', spec: { size: s.integer({ default: 1 }) } };
  return new CompositeApi(Platform.of(scope), (props as any).kind ?? 'thing', { ...common, ...props });
}

/** An API that the cluster offers, and that composes nothing. */
export function offerApi(cluster, props = {}, composes: any[] = []) {
  const api = newApi(cluster, props);
  api.usePipeline('any', { steps: [steps.autoReady()], composes });
  cluster.offer(api);
  return api;
}

export const all = (cluster, kind: string): any[] => objectsOf(cluster).filter((object) => object.kind === kind);
export const one = (cluster, kind: string, name: string): any => cluster.find(kind, name).toJson();

/** The errors that stop synth. None if it goes through. */
export function errorsOf(construct): Finding[] {
  try {
    Platform.of(construct).synth({ outdir: tempFolder(), check: true });
    return [];
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    return error.findings.filter(({ severity }) => severity === 'error');
  }
}

export const rulesOf = (construct) => errorsOf(construct).map(({ rule }) => rule);
