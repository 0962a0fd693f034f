import { type Expectation, matching } from '../resource/props';

export function issuerUrl(example: string): Expectation<string> {
  const description = "the cluster's OIDC issuer URL, with no slash at the end";
  return matching(/^https:\/\/[a-z0-9.-]+(?:\/[\w.-]+)*$/, description, example);
}

/** In a provider's pod: a token of its ServiceAccount, which the kubelet renews. */
export const TOKEN_FILE = '/var/run/secrets/crosswave/cloud-token/token';
/** In a provider's pod: the folder of each account's `signInFiles`. */
export const SIGN_IN_FILES = '/etc/crosswave/cloud-sign-in';
