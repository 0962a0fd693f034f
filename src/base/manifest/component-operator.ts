// What SAP's component-operator reads of the objects and files that it applies.
import { groupKindOf, type KubeObject } from './object';

export const COMPONENT = { apiVersion: 'core.cs.sap.com/v1alpha1', kind: 'Component' } as const;

const PREFIX = 'component-operator.cs.sap.com/';
export const APPLY_ORDER = `${PREFIX}apply-order`;
export const DELETE_POLICY = `${PREFIX}delete-policy`;
export const STATUS_HINT = `${PREFIX}status-hint`;
/** On a live object. It ends with the namespace and the name of its Component. */
export const OWNER_ID = `${PREFIX}owner-id`;

/** A label of ours on a cluster's root Component: the cluster's name. */
export const ROOT_OF = 'crosswave.io/root-of';

/** In a Component's folder. Without it, every file there is run as a Go template. */
export const COMPONENT_CONFIG = '.component-config.yaml';

/** kstatus takes an object with no `Ready` condition for ready, and these kinds never have one. */
export const STATUS_HINTS: Readonly<Record<string, string>> = {
  'Provider.pkg.crossplane.io': 'conditions=Installed;Healthy',
  'Function.pkg.crossplane.io': 'conditions=Installed;Healthy',
  'Configuration.pkg.crossplane.io': 'conditions=Installed;Healthy',
  'CompositeResourceDefinition.apiextensions.crossplane.io': 'conditions=Established',
  'ManagedResourceActivationPolicy.apiextensions.crossplane.io': 'conditions=Healthy',
};

export function isComponent(object: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return groupKindOf(object) === groupKindOf(COMPONENT);
}

/** An entry of `additionalManagedTypes`. The group may be `*` or `*.suffix`, and the kind `*`. */
export interface ManagedType {
  readonly group: string;
  readonly kind: string;
}

export function coversType(entry: ManagedType, { group, kind }: ManagedType): boolean {
  const fitsGroup = entry.group.startsWith('*') ? group.endsWith(entry.group.slice(1)) : group === entry.group;
  return fitsGroup && (entry.kind === '*' || entry.kind === kind);
}
