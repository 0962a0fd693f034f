import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';

/** Valid objects to mutate. The XRDs come first, and define the XRs. */
export const OBJECTS: any[] = parseYamlDocuments(`
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: stores.example.com}
spec:
  group: example.com
  names: {kind: Store, plural: stores}
  versions: &versions
    - {name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {
        type: object, required: [size], x-kubernetes-validations: [{rule: self.size <= self.limit}],
        properties: {size: {type: integer, minimum: 1}, limit: {type: integer, default: 9}}}}}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xqueues.example.com}
spec:
  group: example.com
  names: {kind: XQueue, plural: xqueues}
  claimNames: {kind: Queue, plural: queues}
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: example.com/v1, kind: Store, spec: {size: 2, crossplane: {compositionRef: {name: a}}}}
---
{apiVersion: example.com/v1, kind: Queue, spec: {compositeDeletePolicy: Foreground, writeConnectionSecretToRef: {name: a}}}
---
apiVersion: iam.aws.m.upbound.io/v1beta1
kind: Role
spec:
  managementPolicies: [Observe, Create]
  providerConfigRef: {kind: ProviderConfig, name: a}
  forProvider: {assumeRolePolicy: x, maxSessionDuration: 3600, tags: {a: b}, inlinePolicy: [{name: a, policy: b}]}
---
{apiVersion: s3.aws.upbound.io/v1beta2, kind: Bucket, spec: {deletionPolicy: Orphan, forProvider: {region: a, forceDestroy: true}}}
---
{apiVersion: pkg.crossplane.io/v1, kind: Provider, spec: {package: 'a.io/b/c:v1', revisionHistoryLimit: 1, runtimeConfigRef: {name: a}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
spec:
  compositeTypeRef: {apiVersion: a/v1, kind: A}
  pipeline: [{step: a, functionRef: {name: a}, input: {apiVersion: a/v1, kind: A, x: 1}}]
---
{apiVersion: protection.crossplane.io/v1beta1, kind: Usage, spec: {reason: a, of: {apiVersion: v1, kind: A, resourceRef: {name: a}}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
spec:
  project: a
  destination: {server: a, namespace: a}
  sources: [{repoURL: a, helm: {valuesObject: {a: 1}}}]
  syncPolicy: {automated: {prune: true}, retry: {limit: 3}, syncOptions: [a]}
---
{apiVersion: v1, kind: Namespace}
---
{apiVersion: v1, kind: ServiceAccount, automountServiceAccountToken: false}
---
{apiVersion: v1, kind: ConfigMap, data: {a: b}, binaryData: {c: aGk=}}
---
{apiVersion: v1, kind: Secret, data: {a: aGk=}, stringData: {b: c}}
---
{apiVersion: v1, kind: Service, spec: {type: ClusterIP, selector: {a: b}, ports: [{name: a, port: 80, protocol: TCP}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: [{apiGroups: [a], resources: [b], verbs: [get]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: a}
subjects: [{kind: ServiceAccount, name: a, namespace: a}]
---
apiVersion: apps/v1
kind: Deployment
spec:
  replicas: 1
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec:
      containers: [{name: a, image: a, imagePullPolicy: Always, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5}}}]
`).map((object: any) => ({
  metadata: { name: 'sample', labels: { 'a.b/c': 'd' }, annotations: { a: 'b' } },
  ...object,
}));
