import { groupOf } from '../../../src/base/manifest/object';
import type { Live } from '../support/api';
import type { Address } from './cloud';
import type { Context } from './context';
import { runtimeOf } from './providers';

export interface Session {
  readonly account: string;
  /** The identity that signed in, which therefore exists in the cloud. */
  readonly identity?: Address;
}

export const REFUSALS: Record<string, string> = {
  aws: 'operation error STS: AssumeRoleWithWebIdentity, StatusCode: 403, api error AccessDenied: Not authorized to perform sts:AssumeRoleWithWebIdentity',
  gcp: "googleapi: Error 403: Permission 'iam.serviceAccounts.getAccessToken' denied on resource (or it may not exist).",
  azure: 'AADSTS700213: No matching federated identity record found for presented assertion subject.',
};

type Runtime = ReturnType<typeof runtimeOf>;

const parseRole = (arn = '') => /^arn:[\w-]+:iam::(\d{12}):role\/(?:.*\/)?(.+)$/.exec(arn);

const boundEmailOf = ({ serviceAccount }: Runtime) => serviceAccount.annotations?.['iam.gke.io/gcp-service-account'];

function asGoogleAccount(spec: any, email = ''): Session | undefined {
  const [, externalName, account] = /^(.+)@(.+)\.iam\.gserviceaccount\.com$/.exec(email) ?? [];
  if (!externalName || !account) return undefined;
  return { account: spec.projectID, identity: { account, type: 'ServiceAccount.cloudplatform.gcp', externalName } };
}

/** A keyless source works only when the provider's own pod carries the identity. */
const SIGN_IN: Record<string, (spec: any, runtime: Runtime) => Session | undefined> = {
  IRSA(spec, { serviceAccount }) {
    const own = parseRole(serviceAccount.annotations?.['eks.amazonaws.com/role-arn']);
    if (!own) return undefined;
    const [, account, externalName] = parseRole(spec.assumeRoleChain?.at(-1)?.roleARN) ?? own;
    return { account: account!, identity: { account: account!, type: 'Role.iam.aws', externalName: externalName! } };
  },
  WebIdentity(spec) {
    const [, account, externalName] = parseRole(spec.credentials.webIdentity?.roleARN) ?? [];
    return account ? { account, identity: { account, type: 'Role.iam.aws', externalName: externalName! } } : undefined;
  },
  InjectedIdentity: (spec, runtime) => asGoogleAccount(spec, boundEmailOf(runtime)),
  ImpersonateServiceAccount: (spec, runtime) =>
    boundEmailOf(runtime) ? asGoogleAccount(spec, spec.credentials.impersonateServiceAccount?.name) : undefined,
  OIDCTokenFile(spec, { podLabels }) {
    const complete = spec.clientID && spec.tenantID && spec.subscriptionID;
    return complete && podLabels['azure.workload.identity/use'] === 'true'
      ? { account: spec.subscriptionID }
      : undefined;
  },
};

/** Throws what the cloud would answer. Other sources always work, and the config's name stands for their account. */
export function authenticate(context: Context, config: Live, provider: Live): Session {
  const signIn = SIGN_IN[config.spec?.credentials?.source];
  const session = signIn ? signIn(config.spec, runtimeOf(context, provider)) : { account: config.metadata.name };
  if (session && !context.faults.unauthenticated?.(config)) return session;
  throw new Error(REFUSALS[groupOf(config).split('.')[0]!] ?? 'cannot authenticate');
}
