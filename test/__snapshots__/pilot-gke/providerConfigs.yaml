---
apiVersion: gcp.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: platform
spec:
  credentials:
    source: InjectedIdentity
  projectID: acme-dev
---
apiVersion: cloudplatform.gcp.m.upbound.io/v1beta1
kind: ServiceAccount
metadata:
  name: platform-probe
  namespace: crossplane-system
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    crossplane.io/external-name: crossplane-pilot-gke
spec:
  forProvider: {}
  managementPolicies:
    - Observe
  providerConfigRef:
    kind: ClusterProviderConfig
    name: platform
