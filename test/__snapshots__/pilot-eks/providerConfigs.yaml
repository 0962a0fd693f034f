---
apiVersion: aws.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: platform
spec:
  credentials:
    source: IRSA
---
apiVersion: iam.aws.m.upbound.io/v1beta1
kind: Role
metadata:
  name: platform-probe
  namespace: crossplane-system
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    crossplane.io/external-name: crossplane-pilot-eks
spec:
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    kind: ClusterProviderConfig
    name: platform
