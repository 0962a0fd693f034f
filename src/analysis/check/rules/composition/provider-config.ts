import { isDeepStrictEqual } from 'node:util';
import { type FieldPath, valueAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import { ANY, type ConfigSource, flowOf, XR } from '../../../flow';
import { sampleClaims } from '../../../samples';
import type { KindDefinition } from '../../../schema/definition';
import { apiOf, renderIn, sampleNamespaceFor } from '../../renderings';
import type { ClusterRule, Violation } from '../../rule';
import { type ClusterView, COMPOSITION } from '../../view';
import { isProviderKind } from './kinds';
import { at } from './report';
import { isLegacy, lookUpField, spellField } from './xr-fields';

const CHOSEN_METADATA: ReadonlySet<unknown> = new Set(['name', 'generateName', 'labels', 'annotations', ANY]);
/** Crossplane sets these on the XR of a v1 claim, to its namespace or its type. */
const SET_BY_CROSSPLANE =
  /^(?:spec\.claimRef(?:\.namespace|\.kind|\.apiVersion)|metadata\.labels\["crossplane\.io\/claim-namespace"\])$/;

/** Whether the author of a claim can change what is at this path of its XR. */
function isChosen(path: FieldPath, picks: boolean, api: KindDefinition | undefined): boolean {
  const [section, field] = path;
  // As a condition, a whole section only says that it is there.
  if (field === undefined) return !picks && section !== 'status' && section !== 'kind' && section !== 'apiVersion';
  if (section === 'metadata' ? !CHOSEN_METADATA.has(field) : section !== 'spec') return false;
  const name = spellField(path);
  if ((!api || isLegacy(api)) && (SET_BY_CROSSPLANE.test(name) || (picks && name === 'spec.claimRef'))) return false;
  const lookup = api && lookUpField(api, path);
  if (!lookup?.exists) return !lookup;
  const { node, isAlwaysSet } = lookup;
  const isFixed = node?.schema.enum?.length === 1 || (picks && node?.type === 'object' && node.required.length > 0);
  return !(isAlwaysSet && isFixed);
}

function describe({ picks, resource: { name, kind } }: ConfigSource, field: string): string {
  const target = name === undefined ? `a composed ${kind ?? 'resource'}` : `the resource "${name}"`;
  return `A claim's ${field} ${picks ? 'decides' : 'flows into'} the providerConfigRef of ${target}, so a claim chooses whose credentials are used.`;
}

/** One for each field of the claim, however many resources it reaches. */
function tracedViolations(composition: Manifest, api: KindDefinition | undefined, cluster: ClusterView): Violation[] {
  const { configSources } = flowOf(composition.object);
  const violations = new Map<string, Violation>();
  for (const source of configSources) {
    const path = source.path.slice(XR.length);
    if (!isChosen(path, source.picks, api)) continue;
    if (source.inBulk && !(source.resource.kind === undefined || isProviderKind(source.resource, cluster))) continue;
    const field = spellField(path) || 'whole content';
    // A config that is made for the claim is often named after it. That misleads only if the name is taken.
    const isDoubtful = source.doubtful || (source.inBulk && !api) || makesOwnConfig(composition, source);
    if (violations.get(field)?.severity === 'error' || (violations.has(field) && isDoubtful)) continue;
    violations.set(field, {
      ...at(composition, source.place),
      severity: isDoubtful ? 'warning' : 'error',
      message: describe(source, field),
    });
  }
  return [...violations.values()];
}

/** Whether the Composition makes a config for the provider that the resource belongs to. */
function makesOwnConfig(composition: Manifest, { resource }: ConfigSource): boolean {
  const group = (apiVersion = ''): string => `.${apiVersion.split('/')[0]}`;
  return flowOf(composition.object).resources.some(
    ({ kind, apiVersion }) =>
      kind?.endsWith('ProviderConfig') && group(resource.apiVersion).endsWith(group(apiVersion)),
  );
}

/** Two claims in one namespace that get different configs for one resource prove that a claim has a say. */
function witnessedViolations(composition: Manifest, api: KindDefinition, cluster: ClusterView): Violation[] {
  const configs = new Map<string, unknown>();
  const namespace = sampleNamespaceFor(composition.object);
  for (const sample of [...sampleClaims(api, { namespace }), ...sampleClaims(api, { namespace, word: 'other' })]) {
    const { result } = renderIn(cluster, composition.object, sample) ?? {};
    for (const [name, resource] of Object.entries(result?.resources ?? {})) {
      const key = `${resource.apiVersion} ${resource.kind} ${name}`;
      const config = valueAt(resource, 'spec', 'providerConfigRef');
      if (!configs.has(key)) configs.set(key, config);
      if (isDeepStrictEqual(configs.get(key), config) || makesConfigOf(result?.resources ?? {}, config)) continue;
      const [one, other] = [configs.get(key), config].map((each) => JSON.stringify(each) ?? 'none');
      const message = `Two claims in one namespace give the resource "${name}" a different providerConfigRef: ${one} and ${other}.`;
      return [{ object: composition, field: ['spec', 'pipeline'], message }];
    }
  }
  return [];
}

function makesConfigOf(resources: object, config: unknown): boolean {
  return Object.values(resources).some(
    (each) =>
      /ProviderConfig$/.test(String(valueAt(each, 'kind'))) &&
      valueAt(each, 'metadata', 'name') === valueAt(config, 'name'),
  );
}

export const claimPicksConfig: ClusterRule = {
  id: 'identity/claim-picks-config',
  severity: 'error',
  why:
    'A provider config holds the credentials for a cloud account. If the spec, labels, annotations or name of a claim ' +
    "can reach providerConfigRef, whoever may write a claim can act with another team's credentials, or the platform's.",
  fix: "Write the config's name in the Composition, or derive it from the claim's namespace, which its author cannot choose.",
  *check(cluster) {
    for (const composition of cluster.all(COMPOSITION)) {
      const api = apiOf(composition.object, cluster);
      const traced = tracedViolations(composition, api, cluster);
      const needsWitness = api && traced.length === 0 && !flowOf(composition.object).isWhole;
      yield* needsWitness ? witnessedViolations(composition, api, cluster) : traced;
    }
  },
};
