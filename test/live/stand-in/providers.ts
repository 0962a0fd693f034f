import { isTrue, type Live } from '../support/api';
import { crdNames } from '../support/shared';
import { KINDS, NAMESPACE, type Context } from './context';

/** `provider-aws-iam`, from a reference with any registry, tag and digest. */
export function packageName(provider: Live): string {
  return provider.spec.package.split('/').at(-1).split(/[:@]/)[0];
}

/** The family that a service's package depends on. */
export function familyOf(provider: Live) {
  const cloud = /^provider-(aws|gcp|azure)-/.exec(packageName(provider))?.[1];
  return cloud && `provider-family-${cloud}`;
}

const crdsByPackage = new Map<string, string[]>();

/** The names of the CRDs in a provider's package. */
export function crdsOf(provider: Live) {
  const name = packageName(provider);
  if (!crdsByPackage.has(name)) {
    // provider-aws-iam holds iam.aws.upbound.io and its namespaced twin; provider-family-aws holds aws.upbound.io.
    const prefix = name
      .replace(/^provider-(family-)?/, '')
      .split('-')
      .reverse()
      .join('.');
    const holds = (crd: string) =>
      [`${prefix}.upbound.io`, `${prefix}.m.upbound.io`].includes(crd.replace(/^\w+\./, ''));
    crdsByPackage.set(name, name === 'provider-dummy' ? crdNames(name) : crdNames('*').filter(holds));
  }
  return crdsByPackage.get(name)!;
}

/** The provider whose pod is up and reconciles this CRD's objects. */
export function runningProvider({ store }: Context, crdName: string) {
  return store
    .all(KINDS.provider)
    .find((provider) => isTrue(provider, 'Healthy') && crdsOf(provider).includes(crdName));
}

/** What a package's pod runs with. Unless its runtime config names a ServiceAccount, Crossplane makes a bare one. */
export function runtimeOf({ store }: Context, pkg: Live) {
  const configName: string = pkg.spec.runtimeConfigRef?.name ?? 'default';
  const config = store.get({ ...KINDS.runtimeConfig, name: configName });
  const pod = config?.spec?.deploymentTemplate?.spec?.template;
  const name = pod?.spec?.serviceAccountName;
  const serviceAccount = name
    ? store.get({ ...KINDS.serviceAccount, name, namespace: NAMESPACE })?.metadata
    : { name: pkg.metadata.name, ...config?.spec?.serviceAccountTemplate?.metadata };
  const problem = !config
    ? `cannot get DeploymentRuntimeConfig "${configName}"`
    : !serviceAccount
      ? `error looking up service account ${NAMESPACE}/${name}: not found`
      : undefined;
  return { problem, serviceAccount, podLabels: pod?.metadata?.labels ?? {} };
}
