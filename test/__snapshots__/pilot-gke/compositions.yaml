---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: iamroles.platform.acme.io
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  enforcedCompositionRef:
    name: iamroles.platform.acme.io
  group: platform.acme.io
  names:
    kind: IamRole
    plural: iamroles
  scope: Namespaced
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: IDENTITY
          jsonPath: ".status.identity"
          type: string
      referenceable: true
      schema:
        openAPIV3Schema:
          description: A cloud identity for one Kubernetes ServiceAccount.
          properties:
            spec:
              properties:
                access:
                  default: []
                  description: "What the identity may do, by the platform's names."
                  items:
                    enum:
                      - read-artifacts
                    type: string
                  type: array
                  x-kubernetes-list-type: set
                serviceAccountName:
                  description: The Kubernetes ServiceAccount to create. Only its pods can use the identity.
                  maxLength: 63
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                  type: string
                  x-kubernetes-validations:
                    - message: every pod that names no ServiceAccount would get the identity
                      rule: "self != 'default'"
                    - message: cannot change once the claim exists
                      rule: "self == oldSelf"
              required:
                - serviceAccountName
              type: object
            status:
              properties:
                identity:
                  description: "The role's ARN, the Google service account's email, or the Azure client id."
                  type: string
                resourceErrors:
                  additionalProperties:
                    type: string
                  description: The last error of each composed resource that has one.
                  type: object
                waitingFor:
                  description: The composed resources whose values others wait for.
                  items:
                    type: string
                  type: array
              type: object
          required:
            - spec
          type: object
      served: true
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: iamroles.platform.acme.io
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  compositeTypeRef:
    apiVersion: platform.acme.io/v1alpha1
    kind: IamRole
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: function-go-templating
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        inline:
          template: |
            {{- $cluster := dict
              "account" "acme-dev"
              "name" "pilot-gke"
              "namePrefix" "pilot-gke--"
              "workloadPool" "acme-dev.svc.id.goog" }}
            {{- $xr := .observed.composite.resource }}
            {{- $observed := or .observed.resources dict }}
            {{- $waitingFor := list }}
            {{- $account := index $observed "account" }}
            {{- $accountEmail := ((($account.resource).status).atProvider).email }}
            {{- $workloadIdentity := index $observed "workload-identity" }}
            {{- $storageObjectviewer26f1a65d := index $observed "storage-objectviewer-26f1a65d" }}
            {{- $storageObjectviewer26f1a65dUsage := index $observed "storage-objectviewer-26f1a65d-usage" }}
            {{- $serviceAccount := index $observed "service-account" }}

            {{- $accountName := printf
              "%s-%s"
              (printf "account-%s" (replace "." "-" $xr.metadata.name) | trunc 41)
              (printf "IamRole.platform.acme.io/%s/account" $xr.metadata.name | sha256sum | trunc 10) }}
            {{- $accountCloudName := printf
              "%s-%s"
              (printf "%s%s-%s-account" $cluster.namePrefix $xr.metadata.namespace (replace "." "-" $xr.metadata.name) | trunc 13)
              (printf "%s/%s/%s/IamRole.platform.acme.io/%s/account" $cluster.account $cluster.name $xr.metadata.namespace $xr.metadata.name | sha256sum | trunc 16) }}
            ---
            apiVersion: cloudplatform.gcp.m.upbound.io/v1beta1
            kind: ServiceAccount
            metadata:
              name: {{ quote $accountName }}
              annotations:
                crossplane.io/external-name: {{ quote $accountCloudName }}
                gotemplating.fn.crossplane.io/composition-resource-name: account
            spec:
              forProvider:
                description: {{ quote (printf "IamRole %s/%s on %s" $xr.metadata.namespace $xr.metadata.name $cluster.name) }}
              managementPolicies:
                - "*"
              providerConfigRef:
                kind: ClusterProviderConfig
                name: platform

            {{- $workloadIdentityName := printf
              "%s-%s"
              (printf "workload-identity-%s" (replace "." "-" $xr.metadata.name) | trunc 41)
              (printf "IamRole.platform.acme.io/%s/workload-identity" $xr.metadata.name | sha256sum | trunc 10) }}
            {{- if eq $accountEmail nil }}{{ $waitingFor = append $waitingFor "account" }}{{ end }}
            {{- if or $workloadIdentity.resource (ne $accountEmail nil) }}
            ---
            apiVersion: cloudplatform.gcp.m.upbound.io/v1beta1
            kind: ServiceAccountIAMMember
            metadata:
              name: {{ quote $workloadIdentityName }}
              annotations:
                gotemplating.fn.crossplane.io/composition-resource-name: workload-identity
            spec:
              forProvider:
                member: {{ quote (printf "serviceAccount:%s[%s/%s]" $cluster.workloadPool $xr.metadata.namespace $xr.spec.serviceAccountName) }}
                role: roles/iam.workloadIdentityUser
                {{- if ne $accountEmail nil }}
                serviceAccountId: {{ quote (printf "projects/%s/serviceAccounts/%s" $cluster.account $accountEmail) }}
                {{- else if ne ((($workloadIdentity.resource).spec).forProvider).serviceAccountId nil }}
                serviceAccountId: {{ template "yaml" ((($workloadIdentity.resource).spec).forProvider).serviceAccountId }}
                {{- end }}
              managementPolicies:
                - "*"
              providerConfigRef:
                kind: ClusterProviderConfig
                name: platform
            {{- end }}

            {{- if has "read-artifacts" $xr.spec.access }}
            {{- $storageObjectviewer26f1a65dName := printf
              "%s-%s"
              (printf "storage-objectviewer-26f1a65d-%s" (replace "." "-" $xr.metadata.name) | trunc 41)
              (printf "IamRole.platform.acme.io/%s/storage-objectviewer-26f1a65d" $xr.metadata.name | sha256sum | trunc 10) }}
            {{- if eq $accountEmail nil }}{{ $waitingFor = append $waitingFor "account" }}{{ end }}
            {{- if or $storageObjectviewer26f1a65d.resource (ne $accountEmail nil) }}
            ---
            apiVersion: storage.gcp.m.upbound.io/v1beta1
            kind: BucketIAMMember
            metadata:
              name: {{ quote $storageObjectviewer26f1a65dName }}
              annotations:
                gotemplating.fn.crossplane.io/composition-resource-name: storage-objectviewer-26f1a65d
            spec:
              forProvider:
                bucket: acme-artifacts
                {{- if ne $accountEmail nil }}
                member: {{ quote (printf "serviceAccount:%s" $accountEmail) }}
                {{- else if ne ((($storageObjectviewer26f1a65d.resource).spec).forProvider).member nil }}
                member: {{ template "yaml" ((($storageObjectviewer26f1a65d.resource).spec).forProvider).member }}
                {{- end }}
                role: roles/storage.objectViewer
              managementPolicies:
                - "*"
              providerConfigRef:
                kind: ClusterProviderConfig
                name: platform
            {{- end }}

            {{- $storageObjectviewer26f1a65dUsageName := printf
              "%s-%s"
              (printf "storage-objectviewer-26f1a65d-usage-%s" (replace "." "-" $xr.metadata.name) | trunc 41)
              (printf "IamRole.platform.acme.io/%s/storage-objectviewer-26f1a65d-usage" $xr.metadata.name | sha256sum | trunc 10) }}
            ---
            apiVersion: protection.crossplane.io/v1beta1
            kind: Usage
            metadata:
              name: {{ quote $storageObjectviewer26f1a65dUsageName }}
              annotations:
                gotemplating.fn.crossplane.io/composition-resource-name: storage-objectviewer-26f1a65d-usage
                {{- if ne $storageObjectviewer26f1a65dUsage.resource nil }}
                gotemplating.fn.crossplane.io/ready: "True"
                {{- end }}
            spec:
              by:
                apiVersion: storage.gcp.m.upbound.io/v1beta1
                kind: BucketIAMMember
                resourceRef:
                  name: {{ quote $storageObjectviewer26f1a65dName }}
              of:
                apiVersion: cloudplatform.gcp.m.upbound.io/v1beta1
                kind: ServiceAccount
                resourceRef:
                  name: {{ quote $accountName }}
              replayDeletion: true
            {{- end }}

            {{- if eq $accountEmail nil }}{{ $waitingFor = append $waitingFor "account" }}{{ end }}
            {{- if or $serviceAccount.resource (ne $accountEmail nil) }}
            ---
            apiVersion: v1
            kind: ServiceAccount
            metadata:
              name: {{ quote $xr.spec.serviceAccountName }}
              annotations:
                gotemplating.fn.crossplane.io/composition-resource-name: service-account
                {{- if ne $accountEmail nil }}
                iam.gke.io/gcp-service-account: {{ quote $accountEmail }}
                {{- else if ne (index (or (($serviceAccount.resource).metadata).annotations dict) "iam.gke.io/gcp-service-account") nil }}
                iam.gke.io/gcp-service-account: {{ template "yaml" (index (or (($serviceAccount.resource).metadata).annotations dict) "iam.gke.io/gcp-service-account") }}
                {{- end }}
            {{- end }}

            {{- /* Crossplane does not pass a composed resource's error up to the claim. */}}
            {{- $errors := dict }}
            {{- range $name, $entry := $observed }}
              {{- range $condition := (($entry.resource).status).conditions }}
                {{- if and (eq $condition.status "False") (has $condition.type (list "Synced" "LastAsyncOperation")) }}
                  {{- $_ := set $errors $name (or $condition.message $condition.reason "not synced") }}
                {{- end }}
              {{- end }}
            {{- end }}
            {{- $waitingFor = uniq $waitingFor }}
            ---
            apiVersion: platform.acme.io/v1alpha1
            kind: IamRole
            {{- if $waitingFor }}
            metadata:
              annotations:
                gotemplating.fn.crossplane.io/ready: "False"
            {{- end }}
            status:{{ if not (or (ne $accountEmail nil) $errors $waitingFor) }} {}{{ end }}
              {{- if ne $accountEmail nil }}
              identity: {{ quote $accountEmail }}
              {{- end }}
              {{- if $errors }}
              resourceErrors: {{ template "yaml" $errors }}
              {{- end }}
              {{- if $waitingFor }}
              waitingFor: {{ template "yaml" $waitingFor }}
              {{- end }}

            {{- define "yaml" }}
              {{- if kindIs "string" . }}{{ quote . }}
              {{- else if kindIs "map" . }}{ {{ range $key, $value := . }}{{ quote $key }}: {{ template "yaml" $value }}, {{ end }}}
              {{- else if kindIs "slice" . }}[{{ range . }}{{ template "yaml" . }}, {{ end }}]
              {{- else }}{{ toJson . }}
              {{- end }}
            {{- end }}
        source: Inline
    - step: auto-ready
      functionRef:
        name: function-auto-ready
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: crosswave:compose:iamroles.platform.acme.io
  labels:
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - apiGroups:
      - protection.crossplane.io
    resources:
      - usages
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: crosswave-managed-resources
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: managed-resources
spec:
  failurePolicy: Fail
  matchConditions:
    - name: of-a-provider
      expression: "['.crossplane.io', '.upbound.io'].exists(domain, ('.' + request.kind.group).endsWith(domain))"
    - name: managed
      expression: "(request.operation == 'DELETE' ? oldObject : object).?spec.?forProvider.hasValue()"
  matchConstraints:
    excludeResourceRules:
      - apiGroups:
          - ""
          - apps
          - batch
          - coordination.k8s.io
          - discovery.k8s.io
          - events.k8s.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
          - DELETE
        resources:
          - "*"
    resourceRules:
      - apiGroups:
          - "*"
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
          - DELETE
        resources:
          - "*"
  validations:
    - expression: variables.mayWrite
      message: "A managed resource acts with the controller's cloud credentials, so only the platform may write one. Make or change a claim instead, or ask the platform team."
      reason: Forbidden
    - expression: "variables.keepsItsConfig || variables.usesPinnedConfig"
      messageExpression: |-
        'A managed resource must use the pinned provider config. Set spec.providerConfigRef to {' +
        (variables.isNamespaced ? 'kind: ClusterProviderConfig, ' : '') + 'name: ' + variables.pinnedConfig + '}.'
      reason: Forbidden
  variables:
    - name: isNamed
      expression: |-
        request.userInfo.username in ['system:serviceaccount:argocd:argocd-application-controller'] ||
        request.userInfo.?groups.orValue([]).exists(group, group in ['system:serviceaccounts:crossplane-system'])
    - name: couldLiftGuardrails
      expression: "authorizer.group('admissionregistration.k8s.io').resource('validatingadmissionpolicybindings').check('delete').allowed()"
    - name: changesOnlyFinalizers
      expression: |-
        request.operation == 'UPDATE' &&
        object.?spec == oldObject.?spec &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
    - name: mayWrite
      expression: "variables.isNamed || variables.changesOnlyFinalizers || variables.couldLiftGuardrails"
    - name: pinnedConfig
      expression: "'platform'"
    - name: keepsItsConfig
      expression: |-
        request.operation == 'DELETE' ||
        request.operation == 'UPDATE' && object.spec.?providerConfigRef == oldObject.spec.?providerConfigRef
    - name: isNamespaced
      expression: "request.?namespace.orValue('') != ''"
    - name: usesPinnedConfig
      expression: |-
        object.spec.?providerConfigRef.?name.orValue('') == variables.pinnedConfig &&
        (!variables.isNamespaced || object.spec.providerConfigRef.?kind.orValue('') in ['', 'ClusterProviderConfig'])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: crosswave-managed-resources
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: managed-resources
spec:
  policyName: crosswave-managed-resources
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: crosswave-provider-configs
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: provider-configs
spec:
  failurePolicy: Fail
  matchConditions:
    - name: of-a-provider
      expression: "['.crossplane.io', '.upbound.io'].exists(domain, ('.' + request.kind.group).endsWith(domain))"
  matchConstraints:
    resourceRules:
      - apiGroups:
          - "*"
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
          - DELETE
        resources:
          - clusterproviderconfigs
          - providerconfigs
  validations:
    - expression: variables.mayWrite
      message: A provider config decides which cloud credentials are used, so only the platform may write one. A claim needs none. For another account, ask the platform team.
      reason: Forbidden
  variables:
    - name: isNamed
      expression: |-
        request.userInfo.username in ['system:serviceaccount:argocd:argocd-application-controller'] ||
        request.userInfo.?groups.orValue([]).exists(group, group in ['system:serviceaccounts:crossplane-system'])
    - name: couldLiftGuardrails
      expression: "authorizer.group('admissionregistration.k8s.io').resource('validatingadmissionpolicybindings').check('delete').allowed()"
    - name: changesOnlyFinalizers
      expression: |-
        request.operation == 'UPDATE' &&
        object.?spec == oldObject.?spec &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
    - name: mayWrite
      expression: "variables.isNamed || variables.changesOnlyFinalizers || variables.couldLiftGuardrails"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: crosswave-provider-configs
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: provider-configs
spec:
  policyName: crosswave-provider-configs
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: crosswave-claims
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: claims
spec:
  failurePolicy: Fail
  matchConditions:
    - name: not-crossplane
      expression: "request.userInfo.username != 'system:serviceaccount:crossplane-system:crossplane'"
  matchConstraints:
    resourceRules:
      - apiGroups:
          - platform.acme.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - iamroles
  validations:
    - expression: "!has(variables.given.compositionRef) || variables.given.?compositionRef == variables.stored.?compositionRef"
      message: A claim cannot choose its Composition. Remove spec.crossplane.compositionRef.
      reason: Forbidden
    - expression: "!has(variables.given.compositionSelector) || variables.given.?compositionSelector == variables.stored.?compositionSelector"
      message: A claim cannot choose its Composition. Remove spec.crossplane.compositionSelector.
      reason: Forbidden
    - expression: "!has(variables.given.compositionRevisionRef) || variables.given.?compositionRevisionRef == variables.stored.?compositionRevisionRef"
      message: A claim cannot choose a revision of its Composition. Remove spec.crossplane.compositionRevisionRef.
      reason: Forbidden
    - expression: "!has(variables.given.compositionRevisionSelector) || variables.given.?compositionRevisionSelector == variables.stored.?compositionRevisionSelector"
      message: A claim cannot choose a revision of its Composition. Remove spec.crossplane.compositionRevisionSelector.
      reason: Forbidden
    - expression: "!has(variables.given.compositionUpdatePolicy) || variables.given.compositionUpdatePolicy == 'Automatic' || variables.given.?compositionUpdatePolicy == variables.stored.?compositionUpdatePolicy"
      message: A claim cannot choose to stay on a revision of its Composition. Remove spec.crossplane.compositionUpdatePolicy.
      reason: Forbidden
    - expression: "variables.given.?resourceRefs.orValue([]) == variables.stored.?resourceRefs.orValue([])"
      message: "A claim cannot choose the resources that it owns. Leave spec.crossplane.resourceRefs to Crossplane: keep it out of the manifest, and change a claim with apply or patch, not with replace."
      reason: Forbidden
  variables:
    - name: given
      expression: "object.?spec.?crossplane.orValue({})"
    - name: stored
      expression: "request.operation == 'UPDATE' ? oldObject.?spec.?crossplane.orValue({}) : {}"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: crosswave-claims
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: claims
spec:
  policyName: crosswave-claims
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: crosswave-providers
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: providers
spec:
  failurePolicy: Ignore
  matchConditions:
    - name: serves-the-config
      expression: "oldObject.spec.package.matches('/(provider-family-gcp|provider-gcp-cloudplatform)[:@]')"
  matchConstraints:
    resourceRules:
      - apiGroups:
          - pkg.crossplane.io
        apiVersions:
          - "*"
        operations:
          - DELETE
        resources:
          - providers
  paramKind:
    apiVersion: gcp.m.upbound.io/v1beta1
    kind: ClusterProviderConfig
  validations:
    - expression: "params.?status.?users.orValue(0) == 0"
      messageExpression: |-
        'The provider config ' + params.metadata.name + ' is still used by ' + string(params.status.users) +
        ' managed resource(s), which could not be deleted without this provider. ' +
        'Delete the claims first, then the other managed resources and the probe.'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: crosswave-providers
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
  labels:
    crosswave.io/guardrail: providers
spec:
  paramRef:
    parameterNotFoundAction: Allow
    selector: {}
  policyName: crosswave-providers
  validationActions:
    - Deny
