/** `change` is update or patch, and `delete` includes deletecollection. */
export type AuditVerb = 'create' | 'change' | 'delete';

export type AuditCategory = 'managed' | 'provider-config' | 'composition' | 'package' | 'claim';

/** `unknown`: it covers a kind whose effect is not known. */
export type AuditRisk = 'mints-identity' | 'deletes-data' | 'makes-public' | 'chooses-credentials' | 'unknown';

export interface AuditRef {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** An AppProject stands for whoever decides what its Applications sync. */
export interface AuditSubject extends AuditRef {
  readonly kind: 'User' | 'Group' | 'ServiceAccount' | 'AppProject';
}

/** One link of the chain from a subject to a right. */
export interface AuditStep {
  readonly how:
    | 'binding'
    | 'project'
    | 'bind'
    | 'escalate'
    | 'impersonate'
    | 'pod'
    | 'exec'
    | 'token'
    | 'package'
    | 'composition'
    | 'application';
  /** The binding or AppProject that grants, the role that is bound or widened, or the subject that is acted as. */
  readonly object: AuditRef;
  /** The role of a binding. */
  readonly role?: AuditRef;
  /** The group that a binding names, where Kubernetes puts the subject in it. */
  readonly group?: string;
  readonly file?: string;
  readonly line?: number;
}

/** What a ValidatingAdmissionPolicy says of a sample request. Another request may fare otherwise. */
export interface AuditGuardrail {
  readonly policy: string;
  readonly effect: 'denies' | 'warns' | 'unknown';
  readonly message: string;
  readonly verbs: readonly AuditVerb[];
  readonly resources: readonly string[];
}

export interface AuditAccount {
  /** The name of its provider config. */
  readonly config: string;
  /** The AWS account, GCP project or Azure subscription. Absent for the cluster's own, and in the audit of a live cluster. */
  readonly id?: string;
}

export interface AuditAdoption {
  readonly claim: AuditRef;
  readonly externalName: string;
  /** `observe`, `retain` or `manage`. */
  readonly lifecycle: string;
}

/** Each of the verbs is allowed on each of the resources. */
export interface AuditAccess {
  readonly category: AuditCategory;
  readonly verbs: readonly AuditVerb[];
  /** Such as `roles.iam.aws.m.upbound.io`. `*.GROUP` stands for the group's kinds that are not known by name. */
  readonly resources: readonly string[];
  /** Absent for the whole cluster. An AppProject's may be a pattern. */
  readonly namespace?: string;
  readonly exceptNamespaces?: readonly string[];
  /** The only objects that it applies to. */
  readonly names?: readonly string[];
  /** Of claims, on a cluster with further accounts: where they are provisioned. */
  readonly accounts?: readonly AuditAccount[];
  /** Of claims: the existing cloud resources that the platform has bound to some of them. */
  readonly adopted?: readonly AuditAdoption[];
  readonly risks: readonly AuditRisk[];
  readonly via: readonly AuditStep[];
  readonly guardrails: readonly AuditGuardrail[];
}

/** A way to sign in to the cloud as a provider, past RBAC and admission. */
export interface AuditCloudIdentity {
  readonly serviceAccount: AuditSubject;
  readonly providers: readonly string[];
  /** Empty for that ServiceAccount itself. */
  readonly via: readonly AuditStep[];
}

export interface SubjectAudit extends AuditSubject {
  readonly risks: readonly AuditRisk[];
  readonly cloudIdentities: readonly AuditCloudIdentity[];
  /** The gravest first. */
  readonly access: readonly AuditAccess[];
}

export interface ClusterAudit {
  /** Absent for files that no Application in the input deploys. */
  readonly name?: string;
  /** The gravest first. A subject that can do none of this is left out. */
  readonly subjects: readonly SubjectAudit[];
  /** The resources that were looked at. */
  readonly resources: Readonly<Record<AuditCategory, readonly string[]>>;
  /** What could not be worked out, and so may grant more. */
  readonly unknown: readonly string[];
}

export interface AuditResult {
  readonly clusters: readonly ClusterAudit[];
}
