import { isRecord, type KubeObject, listAt, stringAt } from '../manifest/object';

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

/** The name of the config of a cluster's own account. */
export const PINNED_CONFIG = 'platform';

/** In the message with which admission refuses to create a claim. One that exists can still be changed. */
export const NO_NEW_CLAIM = 'is retiring, and admits no new claim.';

function jsonIn(object: KubeObject, annotation: string): unknown {
  try {
    return JSON.parse(stringAt(object, 'metadata', 'annotations', annotation) ?? 'null');
  } catch {
    // Somebody else's annotation.
    return undefined;
  }
}

/** The config that a Composition gives the claims of each namespace. Undefined for one that serves every namespace. */
export function configsPickedBy(composition: KubeObject): Map<string, string> | undefined {
  const configs = jsonIn(composition, CONFIGS);
  if (!isRecord(configs)) return undefined;
  return new Map(Object.entries(configs).map(([namespace, config]) => [namespace, String(config)]));
}

/** The namespaces for whose claims a Composition has an account. Undefined for one that serves every namespace. */
export function namespacesServedBy(composition: KubeObject): string[] | undefined {
  const configs = configsPickedBy(composition);
  return configs && [...configs.keys()];
}

/** An existing cloud resource that a Composition binds to one claim. */
export interface BoundResource {
  /** Absent for a cluster-scoped claim. */
  readonly namespace?: string;
  readonly claim: string;
  readonly resource: string;
  readonly externalName: string;
  readonly lifecycle: string;
}

export function resourcesBoundBy(composition: KubeObject): BoundResource[] {
  return listAt(jsonIn(composition, ADOPTIONS)).filter((entry): entry is BoundResource =>
    ['claim', 'resource', 'externalName', 'lifecycle'].every((field) => stringAt(entry, field) !== undefined),
  );
}

/** The id of the further account that each config leads to, by the config's name. */
export function accountIdsIn(objects: readonly KubeObject[]): Map<string | undefined, string> {
  return new Map(
    objects.flatMap((object) => {
      const id = stringAt(object, 'metadata', 'annotations', ACCOUNT_ID);
      return id === undefined ? [] : [[object.metadata?.name, id] as const];
    }),
  );
}

export function isRetiring(object: KubeObject | undefined): boolean {
  return stringAt(object, 'metadata', 'labels', RETIRING) === 'true';
}

export function tenantOf(object: KubeObject | undefined): string | undefined {
  return stringAt(object, 'metadata', 'labels', TENANT);
}
