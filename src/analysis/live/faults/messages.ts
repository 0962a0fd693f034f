// What the errors of Crossplane, Argo CD and the clouds mean.
import type { Fault } from './fault';

const TRUST_REFUSED = [
  /AssumeRoleWithWebIdentity.*(?:AccessDenied|InvalidIdentityToken)|No OpenIDConnect provider found/s,
  /not authorized to perform:? sts:(?:AssumeRole|TagSession)/i,
  /iam\.serviceAccounts\.getAccessToken|Unable to generate access token/,
  /AADSTS(?:70021|700211|700212|700213)\b/,
];

/** Each captures the action, or failing that the call. */
const ACTION_REFUSED = [
  /not authorized to perform:? ([\w-]+:\w+)/,
  /Permission ['"]?([\w.]+\.\w+)['"]? denied/i,
  /does not have ([\w.]+\.\w+) access/,
  /authorization to perform action '([^']+)'/,
  /operation error (\w+: \w+),.*(?:AccessDenied|UnauthorizedOperation)/s,
];
const REFUSED = /AccessDenied|UnauthorizedOperation|AuthorizationFailed|Error 403|PERMISSION_DENIED/;

const KIND_NOT_SERVED = [
  /no matches for kind "(?<kind>\w+)" in version "(?<group>[\w.-]+)\//,
  /could not find (?<group>[\w.-]+)\/(?<kind>\w+) for requested resource/,
];

const FUNCTION_MISSING = /cannot (?:run|get gRPC client connection for) Function "([^"]+)".*(?:revision|not found)/is;

function firstMatch(patterns: readonly RegExp[], text: string): RegExpExecArray | undefined {
  return patterns.map((pattern) => pattern.exec(text)).find(Boolean) ?? undefined;
}

export function kindNotActivated(kind: string, message: string): Fault {
  return {
    rule: 'status/kind-not-activated',
    message,
    fix: `Install the provider of ${kind}, and name the kind in a ManagedResourceActivationPolicy. Synth derives both from the kinds that an API composes or declares.`,
  };
}

export function functionMissing(name: string, message: string): Fault {
  return {
    rule: 'status/function-missing',
    message,
    fix: `Get the Function ${name} installed and healthy. It belongs to the providers chart, so look at that chart's sync.`,
  };
}

function denyPolicy(message: string, controller = 'EMAIL'): Fault {
  return {
    rule: 'status/deny-policy',
    message,
    fix: `If the cluster's terraform/ is applied, a deny policy of the organisation forbids setIamPolicy. Ask its owner to add principal://iam.googleapis.com/projects/-/serviceAccounts/${controller} to that rule's exceptionPrincipals.`,
  };
}

function accessDenied(message: string, action: string | undefined): Fault {
  const lacks = action ? `The controller may not call ${action}.` : 'The cloud refuses the controller.';
  const limit = /explicit deny|service control policy|permissions boundary/.exec(message)?.[0];
  return {
    rule: 'status/access-denied',
    message: `${lacks} ${message}`,
    fix: limit
      ? `A wider allow will not help, because the cloud names the ${limit} as the cause. Mend that policy, or the resource that breaks it.`
      : `Apply the cluster's terraform/. If ${action ?? 'the action'} is not in it, declare it in the API's permissions and synthesize again.`,
  };
}

/** The cause of an error, where its words show one. `controller` is the email of the GCP identity. */
export function faultInMessage(message: string, controller?: string): Fault | undefined {
  if (firstMatch(TRUST_REFUSED, message)) {
    return {
      rule: 'status/trust-mismatch',
      message: `The cloud does not trust the provider's ServiceAccount. ${message}`,
      fix: "Apply the cluster's terraform/. If it is applied, compare the issuer and the subject in the identity's trust policy with this cluster's issuer and the provider's ServiceAccount.",
    };
  }
  if (/\b403\b/.test(message) && /setIamPolicy|setting IAM policy/i.test(message)) {
    return denyPolicy(message, controller);
  }
  const action = firstMatch(ACTION_REFUSED, message)?.[1];
  if (action || REFUSED.test(message)) return accessDenied(message, action);
  const { kind, group } = firstMatch(KIND_NOT_SERVED, message)?.groups ?? {};
  if (kind && /\.(?:upbound|m\.crossplane)\.io$/.test(group ?? ''))
    return kindNotActivated(`${kind}.${group}`, message);
  const name = FUNCTION_MISSING.exec(message)?.[1];
  return name ? functionMissing(name, message) : undefined;
}
