import { type KubeObject, stringAt } from '../manifest/object';

// How accounts, adoption and retirement show in the manifests. Authoring writes these, and analysis reads them.

/** A label: the tenant that a namespace, or the Application of a team's own repository, belongs to. */
export const TENANT = 'crosswave.io/tenant';
/** A label, `"true"`, on a retiring API's XRD, and on a retiring tenant's namespace, Applications and AppProjects. */
export const RETIRING = 'crosswave.io/retiring';
/** A label on the config and the probe of a further account: its id in the code. */
export const ACCOUNT = 'crosswave.io/account';
/** An annotation on the config of a further account: its AWS account id, GCP project id or Azure subscription id. */
export const ACCOUNT_ID = 'crosswave.io/account-id';
/** An annotation on a Composition that picks its config by namespace: JSON, from each namespace to its config. */
export const CONFIGS = 'crosswave.io/configs';
/** An annotation on a Composition that binds existing resources: a JSON list of them. */
export const ADOPTIONS = 'crosswave.io/adoptions';
/** An annotation on a Composition that is not its API's unnamed one: the implementation's name. */
export const IMPLEMENTATION = 'crosswave.io/implementation';

/** In the message with which admission refuses to create a claim. One that exists can still be changed. */
export const NO_NEW_CLAIM = 'is retiring, and admits no new claim.';

/** The namespaces for whose claims a Composition has an account. Undefined for one that serves every namespace. */
export function namespacesServedBy(composition: KubeObject): string[] | undefined {
  const configs = stringAt(composition, 'metadata', 'annotations', CONFIGS);
  try {
    return configs === undefined ? undefined : Object.keys(JSON.parse(configs) as object);
  } catch {
    // Somebody else's annotation.
    return undefined;
  }
}
