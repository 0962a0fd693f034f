import { isNamespacedGroup, managedFacts } from '../../../../base/crossplane/managed';
import { groupKindOf, groupOf, isRecord, type KubeObject, recordAt, stringAt } from '../../../../base/manifest/object';
import { valueAt, versionOf } from '../../../../base/manifest/object';
import { xrdScope } from '../../../schema/definition';
import { isManaged, namespacedTwinOf } from '../../resources';
import type { ObjectContext, ObjectRule } from '../../rule';
import { XRD } from '../../view';

const has = (object: KubeObject, key: string): boolean => valueAt(object, 'spec', key) != null;

/** Whether the kind's own schema has the field after all, as that of an older provider or of a user's XRD may. */
function declares({ definition }: ObjectContext, key: string): boolean {
  return definition?.schema.properties?.spec?.properties?.[key] !== undefined;
}

export const controllerConfig: ObjectRule = {
  id: 'legacy/controller-config',
  severity: 'error',
  why: 'Crossplane v2 has removed ControllerConfig.',
  fix: 'Use a DeploymentRuntimeConfig and spec.runtimeConfigRef. "crosswave migrate" converts both.',
  kinds: ['ControllerConfig', 'Provider', 'Function'].map((kind) => `${kind}.pkg.crossplane.io`),
  *checkObject(object) {
    const message = 'ControllerConfig no longer exists.';
    if (object.kind === 'ControllerConfig') yield { field: ['kind'], message };
    else if (has(object, 'controllerConfigRef')) yield { field: ['spec', 'controllerConfigRef'], message };
  },
};

export const secretStore: ObjectRule = {
  id: 'legacy/secret-store',
  severity: 'error',
  why: 'Crossplane v2 has removed external secret stores.',
  fix: 'Write a plain Secret with writeConnectionSecretToRef, and copy it with External Secrets Operator if need be.',
  *checkObject(object, context) {
    const message = 'External secret stores no longer exist.';
    const isStore = object.kind === 'StoreConfig' && /\.(?:crossplane|upbound)\.io$/.test(groupOf(object));
    if (isStore && !context.definition) yield { field: ['kind'], message };
    for (const key of ['publishConnectionDetailsTo', 'publishConnectionDetailsWithStoreConfigRef']) {
      if (!has(object, key) || declares(context, key)) continue;
      yield { field: ['spec', key], message, severity: context.definition ? 'error' : 'warning' };
    }
  },
};

export const connectionSecret: ObjectRule = {
  id: 'legacy/connection-secret',
  severity: 'error',
  why: 'A v2 XR has no connection secret. A managed resource has writeConnectionSecretToRef, with no "s" in it.',
  fix: 'Compose a Secret from the connection details of the managed resources.',
  *checkObject(object, context) {
    const { definition } = context;
    const [right, wrong] = ['writeConnectionSecretToRef', 'writeConnectionSecretsToRef'];
    if (has(object, wrong) && !declares(context, wrong)) {
      const fix = declares(context, right) || isManaged(object, definition) ? `Write ${right}.` : undefined;
      yield { field: ['spec', wrong], message: `There is no field ${wrong}.`, fix };
    }
    const message = 'A v2 XR has no connection secret.';
    if (definition?.origin === 'xrd' && has(object, right) && !declares(context, right)) {
      yield { field: ['spec', right], message };
    }
    if (has(object, 'connectionSecretKeys') && isModernXrd(object)) {
      yield { field: ['spec', 'connectionSecretKeys'], message };
    }
  },
};

function isModernXrd(object: KubeObject): boolean {
  return groupKindOf(object) === XRD && (versionOf(object) !== 'v1' || xrdScope(object) !== 'LegacyCluster');
}

export const claimNames: ObjectRule = {
  id: 'legacy/claim-names',
  severity: 'error',
  why: 'A v2 XRD offers no claim: its XR is itself namespaced.',
  fix: 'Remove claimNames, put the name that users write in spec.names, and set scope: Namespaced.',
  kinds: [XRD],
  *checkObject(object) {
    if (!has(object, 'claimNames') || !isModernXrd(object)) return;
    yield { field: ['spec', 'claimNames'], message: 'Only a v1 XRD with the scope LegacyCluster can offer a claim.' };
  },
};

export const clusterScoped: ObjectRule = {
  id: 'legacy/cluster-scoped',
  severity: 'error',
  why: 'An XRD has never had a field clusterScoped.',
  fix: 'Write spec.scope: Cluster, or spec.scope: Namespaced.',
  kinds: [XRD],
  *checkObject(object) {
    if (!has(object, 'clusterScoped')) return;
    const fix = `Write spec.scope: ${valueAt(object, 'spec', 'clusterScoped') ? 'Cluster' : 'Namespaced'}.`;
    yield { field: ['spec', 'clusterScoped'], message: 'There is no field clusterScoped.', fix };
  },
};

const NEWER_FORMS: Readonly<Record<string, string>> = {
  'Function pkg.crossplane.io/v1beta1': 'Write pkg.crossplane.io/v1.',
  'Usage apiextensions.crossplane.io/v1alpha1': 'Write a ClusterUsage at protection.crossplane.io/v1beta1.',
  'Usage apiextensions.crossplane.io/v1beta1': 'Write a ClusterUsage at protection.crossplane.io/v1beta1.',
  'CompositeResourceDefinition apiextensions.crossplane.io/v1':
    'Its scope cannot change, so make a new XRD at apiextensions.crossplane.io/v2. "crosswave migrate" writes it.',
};

export const deprecatedVersion: ObjectRule = {
  id: 'legacy/deprecated-version',
  severity: 'warning',
  why: 'Crossplane still serves this version, but only for what was written before v2.',
  fix: 'Write a Function at pkg.crossplane.io/v1, and an XRD at apiextensions.crossplane.io/v2.',
  kinds: [XRD, 'Function.pkg.crossplane.io', 'Usage.apiextensions.crossplane.io'],
  *checkObject({ apiVersion, kind }) {
    const fix = NEWER_FORMS[`${kind} ${apiVersion}`];
    if (fix) yield { field: ['apiVersion'], message: `${apiVersion} is the old version of ${kind}.`, fix };
  },
};

export const userPolicy: ObjectRule = {
  id: 'legacy/user-policy',
  severity: 'error',
  why: 'The AWS provider has no kind UserPolicy.',
  fix: 'Use a Policy and a UserPolicyAttachment.',
  kinds: ['UserPolicy.iam.aws.upbound.io', 'UserPolicy.iam.aws.m.upbound.io'],
  checkObject: (_, { definition }) => (definition ? [] : [{ field: ['kind'], message: 'UserPolicy does not exist.' }]),
};

export const nameField: ObjectRule = {
  id: 'legacy/name-field',
  severity: 'error',
  why: 'A Role, User, Policy or Bucket has no forProvider.name: its name in the cloud is its external name.',
  fix: 'Move the name to the annotation crossplane.io/external-name.',
  *checkObject(object, { definition }) {
    if (valueAt(object, 'spec', 'forProvider', 'name') == null) return;
    const { naming } = managedFacts(object);
    const fields = definition?.schema.properties?.spec?.properties?.forProvider?.properties;
    if (!naming || naming.field || (fields && 'name' in fields)) return;
    yield { field: ['spec', 'forProvider', 'name'], message: `A ${object.kind} has no forProvider.name.` };
  },
};

export const configRefKind: ObjectRule = {
  id: 'legacy/config-ref-kind',
  severity: 'error',
  why: 'A namespaced managed resource can use two kinds of provider config, and must say which.',
  fix: 'Add kind: ClusterProviderConfig, or kind: ProviderConfig for one in the same namespace.',
  *checkObject(object, { definition }) {
    const reference = valueAt(object, 'spec', 'providerConfigRef');
    if (!isRecord(reference) || reference.kind != null) return;
    if (!isNamespacedGroup(groupOf(object)) || !isManaged(object, definition)) return;
    yield { field: ['spec', 'providerConfigRef', 'kind'], message: 'providerConfigRef has no kind.' };
  },
};

export const resourceScope: ObjectRule = {
  id: 'legacy/resource-scope',
  severity: 'error',
  why:
    'Managed resources in the groups with ".m." are namespaced, and only the others are cluster-scoped. Kubernetes ' +
    'ignores a namespace on those, which is a warning.',
  fix: 'Use the group with ".m.", and keep the object and its connection Secret in one namespace.',
  *checkObject(object, { definition, composed }) {
    if (!isManaged(object, definition)) return;
    const group = groupOf(object);
    const twin = namespacedTwinOf(group);
    const field = ['metadata', 'namespace'];
    const namespace = stringAt(object, ...field);
    if (twin && namespace && !composed) {
      const message = `${group} is cluster-scoped, so the namespace is ignored.`;
      yield { field, severity: 'warning', message, fix: `Use ${twin}, or remove the namespace.` };
    }
    if (!isNamespacedGroup(group)) return;
    if (composed && !namespace) {
      const message = `${group} is namespaced, and a cluster-scoped XR has no namespace to give it.`;
      yield { field, message, fix: 'Set metadata.namespace.' };
    }
    if ('namespace' in recordAt(object, 'spec', 'writeConnectionSecretToRef')) {
      const message = 'A namespaced resource writes its Secret to its own namespace.';
      yield { field: ['spec', 'writeConnectionSecretToRef', 'namespace'], message, fix: 'Remove the namespace.' };
    }
  },
};
