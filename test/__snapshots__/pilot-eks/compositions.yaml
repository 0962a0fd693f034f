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
              "account" "111122223333"
              "environment" "dev"
              "name" "pilot-eks"
              "namePrefix" "xp-pilot-eks--"
              "oidcProvider" "oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF"
              "oidcProviderArn" "arn:aws:iam::111122223333:oidc-provider/oidc.eks.eu-central-1.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF"
              "permissionsBoundary" "arn:aws:iam::111122223333:policy/crossplane-pilot-eks-boundary" }}
            {{- $xr := .observed.composite.resource }}
            {{- $observed := or .observed.resources dict }}
            {{- $waitingFor := list }}
            {{- $role := index $observed "role" }}
            {{- $roleId := ((($role.resource).status).atProvider).id }}
            {{- $roleArn := ((($role.resource).status).atProvider).arn }}
            {{- $accessReadArtifacts := index $observed "access-read-artifacts" }}
            {{- $serviceAccount := index $observed "service-account" }}

            {{- $roleName := printf
              "%s-%s"
              (printf "role-%s" (replace "." "-" $xr.metadata.name) | trunc 41)
              (printf "IamRole.platform.acme.io/%s/role" $xr.metadata.name | sha256sum | trunc 10) }}
            {{- $roleCloudName := printf
              "%s-%s"
              (printf "%s%s-%s-role" $cluster.namePrefix $xr.metadata.namespace (replace "." "-" $xr.metadata.name) | trunc 47)
              (printf "%s/%s/%s/IamRole.platform.acme.io/%s/role" $cluster.account $cluster.name $xr.metadata.namespace $xr.metadata.name | sha256sum | trunc 16) }}
            ---
            apiVersion: iam.aws.m.upbound.io/v1beta1
            kind: Role
            metadata:
              name: {{ quote $roleName }}
              annotations:
                crossplane.io/external-name: {{ quote $roleCloudName }}
                gotemplating.fn.crossplane.io/composition-resource-name: role
            spec:
              forProvider:
                assumeRolePolicy: {{ quote (toJson (dict
                  "Version" "2012-10-17"
                  "Statement" (list (dict
                    "Effect" "Allow"
                    "Principal" (dict "Federated" $cluster.oidcProviderArn)
                    "Action" "sts:AssumeRoleWithWebIdentity"
                    "Condition" (dict
                      "StringEquals" (dict
                        (printf "%s:sub" $cluster.oidcProvider) (printf "system:serviceaccount:%s:%s" $xr.metadata.namespace $xr.spec.serviceAccountName)
                        (printf "%s:aud" $cluster.oidcProvider) "sts.amazonaws.com")))))) }}
                permissionsBoundary: {{ quote $cluster.permissionsBoundary }}
                tags:
                  crosswave-claim: {{ quote $xr.metadata.name }}
                  crosswave-cluster: {{ quote $cluster.name }}
                  crosswave-environment: {{ quote $cluster.environment }}
                  crosswave-tenant: {{ quote $xr.metadata.namespace }}
              managementPolicies:
                - "*"
              providerConfigRef:
                kind: ClusterProviderConfig
                name: platform

            {{- if has "read-artifacts" $xr.spec.access }}
            {{- $accessReadArtifactsName := printf
              "%s-%s"
              (printf "access-read-artifacts-%s" (replace "." "-" $xr.metadata.name) | trunc 41)
              (printf "IamRole.platform.acme.io/%s/access-read-artifacts" $xr.metadata.name | sha256sum | trunc 10) }}
            {{- if eq $roleId nil }}{{ $waitingFor = append $waitingFor "role" }}{{ end }}
            {{- if or $accessReadArtifacts.resource (ne $roleId nil) }}
            ---
            apiVersion: iam.aws.m.upbound.io/v1beta1
            kind: RolePolicy
            metadata:
              name: {{ quote $accessReadArtifactsName }}
              annotations:
                crossplane.io/external-name: read-artifacts
                gotemplating.fn.crossplane.io/composition-resource-name: access-read-artifacts
            spec:
              forProvider:
                policy: {{ quote (toJson (dict
                  "Version" "2012-10-17"
                  "Statement" (list (dict "Effect" "Allow" "Action" (list "s3:GetObject") "Resource" (list "arn:aws:s3:::acme-artifacts/*"))))) }}
                {{- if ne $roleId nil }}
                role: {{ quote $roleId }}
                {{- else if ne ((($accessReadArtifacts.resource).spec).forProvider).role nil }}
                role: {{ template "yaml" ((($accessReadArtifacts.resource).spec).forProvider).role }}
                {{- end }}
              managementPolicies:
                - "*"
              providerConfigRef:
                kind: ClusterProviderConfig
                name: platform
            {{- end }}
            {{- end }}

            {{- if eq $roleArn nil }}{{ $waitingFor = append $waitingFor "role" }}{{ end }}
            {{- if or $serviceAccount.resource (ne $roleArn nil) }}
            ---
            apiVersion: v1
            kind: ServiceAccount
            metadata:
              name: {{ quote $xr.spec.serviceAccountName }}
              annotations:
                {{- if ne $roleArn nil }}
                eks.amazonaws.com/role-arn: {{ quote $roleArn }}
                {{- else if ne (index (or (($serviceAccount.resource).metadata).annotations dict) "eks.amazonaws.com/role-arn") nil }}
                eks.amazonaws.com/role-arn: {{ template "yaml" (index (or (($serviceAccount.resource).metadata).annotations dict) "eks.amazonaws.com/role-arn") }}
                {{- end }}
                gotemplating.fn.crossplane.io/composition-resource-name: service-account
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
            status:{{ if not (or (ne $roleArn nil) $errors $waitingFor) }} {}{{ end }}
              {{- if ne $roleArn nil }}
              identity: {{ quote $roleArn }}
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
      expression: "oldObject.spec.package.matches('/(provider-family-aws|provider-aws-iam)[:@]')"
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
    apiVersion: aws.m.upbound.io/v1beta1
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
