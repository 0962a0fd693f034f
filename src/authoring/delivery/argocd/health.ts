import { HEALTH_KEY_PREFIX } from '../../../base/manifest/argocd';
import { groupKindOf, groupOf } from '../../../base/manifest/object';
import { toYaml } from '../../../base/manifest/write-yaml';
import { Memo } from '../../../base/memo';
import { GENERATED_HEADER } from '../../../synth/object-texts';
import type { ResolvedSettings } from '../../platform/settings';
import type { DeliveryPlan, TypeName } from '../delivery';

/**
 * Argo CD has no health check for Applications, so waves between them wait for nothing. Copying the child's health is
 * not enough: a half-applied child is Healthy. Nor can it demand Synced: an unpruned leftover would block for good.
 */
function applicationGate(others: string | undefined): string {
  return `local labels = (obj.metadata or {}).labels or {}
if labels["app.kubernetes.io/managed-by"] ~= "crosswave" then
${others?.trim().replace(/\s*\r?\n/g, '\n') ?? '  return { status = "Healthy" }'}
end

local status = obj.status or {}
local operation = status.operationState or {}
local health = (status.health or {}).status
local function verdict(result) return { status = result, message = operation.message } end

-- A child whose path or chart is missing calls itself Healthy.
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "ComparisonError" or condition.type == "InvalidSpecError" then
    return { status = "Degraded", message = condition.message }
  end
end
-- Degraded fails the parent's sync, which then retries on the newest commit and so sees a fix.
if health == "Degraded" then return { status = "Degraded", message = "One of its resources is Degraded." } end
if obj.operation ~= nil or operation.phase == "Running" or operation.phase == "Terminating" then
  if (operation.retryCount or 0) > 0 then return verdict("Degraded") end
  return verdict("Progressing")
end

local function isApplied()
  local finishedAt = operation.phase == "Succeeded" and operation.finishedAt
  if finishedAt and status.reconciledAt and status.reconciledAt > finishedAt then return true end
  local sync = (status.sync or {}).status
  if sync ~= "Synced" and sync ~= "OutOfSync" then return false end
  for _, resource in ipairs(status.resources or {}) do
    if resource.status == "OutOfSync" and not resource.requiresPruning then return false end
  end
  return true
end

if isApplied() then
  if health == "Healthy" then return { status = "Healthy" } end
elseif operation.phase == "Failed" or operation.phase == "Error" then
  return verdict("Degraded")
end
return { status = "Progressing" }
`;
}

/** Degraded while the condition `failsOn` is False, and Healthy once all of `waitsFor` are True. */
function conditionsScript(failsOn: string, waitsFor: readonly string[], moreFailures = ''): string {
  return `local status = obj.status or {}
local conditions = {}
for _, condition in ipairs(status.conditions or {}) do conditions[condition.type] = condition end

local failure = conditions.${failsOn} or {}
if failure.status == "False" then return { status = "Degraded", message = failure.message or failure.reason } end
${moreFailures}for _, name in ipairs({ ${waitsFor.map((name) => `"${name}"`).join(', ')} }) do
  local condition = conditions[name] or {}
  if condition.status ~= "True" then
    return { status = "Progressing", message = condition.message or ("Waiting for " .. name) }
  end
end
return { status = "Healthy" }
`;
}

const PACKAGE = conditionsScript('Healthy', ['Installed', 'Healthy']);
// Ready can stay True long after the controller has lost sight of a resource.
const MANAGED = conditionsScript('Synced', ['Ready']);
const COMPOSITE = conditionsScript(
  'Synced',
  ['Ready'],
  `local first
for resource in pairs(status.resourceErrors or {}) do
  if first == nil or resource < first then first = resource end
end
if first then return { status = "Degraded", message = first .. ": " .. status.resourceErrors[first] } end
`,
);

const CROSSPLANE_SCRIPTS = {
  'pkg.crossplane.io_Provider': PACKAGE,
  'pkg.crossplane.io_Function': PACKAGE,
  'pkg.crossplane.io_Configuration': PACKAGE,
  'apiextensions.crossplane.io_CompositeResourceDefinition': conditionsScript('Synced', ['Established']),
  'apiextensions.crossplane.io_ManagedResourceActivationPolicy': conditionsScript('Healthy', ['Healthy']),
};

/** Keys for argocd-cm. Each names one kind, so they merge with whatever else is there. */
export function healthKeys(
  managedKinds: readonly TypeName[],
  compositeKinds: readonly TypeName[],
  otherApplications: string | undefined,
): Record<string, string> {
  const entries = (kinds: readonly TypeName[], script: string): [string, string][] =>
    kinds.map((type) => [`${groupOf(type)}_${type.kind}`, script]);
  const scripts: [string, string][] = [
    ['argoproj.io_Application', applicationGate(otherApplications)],
    ...Object.entries(CROSSPLANE_SCRIPTS),
    ...entries(managedKinds, MANAGED),
    ...entries(compositeKinds, COMPOSITE),
  ];
  return Object.fromEntries(scripts.map(([kind, script]) => [HEALTH_KEY_PREFIX + kind, script]));
}

const filesByKinds = new Memo<ReadonlyMap<string, string>>();

export function healthFiles(
  { managedKinds, compositeKinds }: Pick<DeliveryPlan, 'managedKinds' | 'compositeKinds'>,
  { otherApplicationsHealth }: ResolvedSettings,
): ReadonlyMap<string, string> {
  const kinds = [...managedKinds.map(groupKindOf), '', ...compositeKinds.map(groupKindOf)];
  return filesByKinds.get([otherApplicationsHealth, kinds.join()], () =>
    filesOf(healthKeys(managedKinds, compositeKinds, otherApplicationsHealth)),
  );
}

/** The same keys in three forms. Only the first is in bootstrap/ itself, where Argo CD takes it for no manifest. */
function filesOf(data: Record<string, string>): Map<string, string> {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' }, data };
  const component = {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    patches: [{ path: 'argocd-cm.yaml', target: { kind: 'ConfigMap', name: 'argocd-cm' } }],
  };
  const files = {
    'argocd-cm.patch.yaml': { data },
    'helm/values.yaml': { configs: { cm: data } },
    'kustomize/argocd-cm.yaml': configMap,
    'kustomize/kustomization.yaml': component,
  };
  return new Map(Object.entries(files).map(([path, value]) => [`bootstrap/${path}`, GENERATED_HEADER + toYaml(value)]));
}
