import { HEALTH_KEY_PREFIX } from '../../../base/manifest/argocd';
import { groupOf, type JsonRecord, listAt, recordAt, stringAt, valueAt } from '../../../base/manifest/object';
import type { ReadResult } from '../../../base/manifest/read';
import { matchesGlob } from '../glob';
import { declaredSources, isArgoCd } from './application';
import { embeddedYaml, inlineValues } from './helm';

/** One file's share of argocd-cm. */
export interface Settings {
  readonly file?: string;
  /** Lua, by `group/Kind` or by a pattern of that form. */
  readonly healthScripts: ReadonlyMap<string, string>;
}

function scriptsIn(data: JsonRecord): Map<string, string> {
  const combined = Object.entries(recordAt(embeddedYaml(stringAt(data, 'resource.customizations'))));
  const scripts = new Map(combined.map(([pattern, entry]) => [pattern, stringAt(entry, 'health.lua') ?? '']));
  for (const [key, script] of Object.entries(data)) {
    if (!key.startsWith(HEALTH_KEY_PREFIX) || typeof script !== 'string') continue;
    scripts.set(key.slice(HEALTH_KEY_PREFIX.length).replace('_', '/'), script);
  }
  return new Map([...scripts].filter(([, script]) => script.trim() !== ''));
}

/** The operator's own resource has a list for health checks. */
function dataOfOperator(spec: unknown): JsonRecord {
  const checks = listAt(spec, 'resourceHealthChecks').map((entry): [string, unknown] => [
    `${HEALTH_KEY_PREFIX}${stringAt(entry, 'group') ?? ''}_${stringAt(entry, 'kind') ?? ''}`,
    valueAt(entry, 'check'),
  ]);
  return { ...recordAt(spec, 'extraConfig'), ...Object.fromEntries(checks) };
}

/** The keys of argocd-cm in the ConfigMap, in a patch for it, or in the values of Argo CD's chart. */
function dataIn(document: unknown): JsonRecord | undefined {
  const name = stringAt(document, 'metadata', 'name');
  const data = recordAt(document, 'data');
  if (name === 'argocd-cm') return data;
  if (name !== undefined) return undefined;
  if (Object.keys(data).some((key) => key.startsWith('resource.customizations'))) return data;
  const chart = valueAt(document, 'argo-cd') ?? document;
  return valueAt(chart, 'configs', 'cm') ? recordAt(chart, 'configs', 'cm') : undefined;
}

export function settingsIn({ manifests, skipped }: ReadResult): Settings[] {
  const found: Settings[] = [];
  const add = (file: string | undefined, data: JsonRecord | undefined): void => {
    if (data) found.push({ file, healthScripts: scriptsIn(data) });
  };
  for (const { file, object } of manifests) {
    if (object.kind === 'ConfigMap') add(file, dataIn(object));
    else if (isArgoCd(object, 'ArgoCD')) add(file, dataOfOperator(object.spec));
    else if (isArgoCd(object, 'Application')) {
      const charts = declaredSources(object).filter(({ spec }) => stringAt(spec, 'chart') === 'argo-cd');
      for (const { spec } of charts) add(file, dataIn(inlineValues(spec)));
    }
  }
  for (const { file, documents } of skipped) for (const { value } of documents) add(file, dataIn(value));
  return found;
}

/** The health scripts that may apply to a kind. */
export function scriptsFor(
  settings: readonly Settings[],
  type: { readonly apiVersion: string; readonly kind: string },
): string[] {
  const key = [groupOf(type), type.kind].filter(Boolean).join('/');
  const exact = settings.flatMap(({ healthScripts }) => healthScripts.get(key) ?? []);
  if (exact.length > 0) return exact;
  return settings.flatMap(({ healthScripts }) =>
    [...healthScripts].filter(([pattern]) => matchesGlob(pattern, key)).map(([, script]) => script),
  );
}

const MANAGED_BY = 'app.kubernetes.io/managed-by';

/** Lua is not run. A script that reads the managed-by label is taken to gate the values that it names. */
export function scriptGates(script: string, application: unknown): boolean {
  if (!script.includes(MANAGED_BY)) return true;
  const manager = stringAt(application, 'metadata', 'labels', MANAGED_BY);
  return manager !== undefined && (script.includes(`"${manager}"`) || script.includes(`'${manager}'`));
}
