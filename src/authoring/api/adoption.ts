import type { SchemaRegistry } from '../../analysis/schema/registry';
import { closest } from '../../analysis/schema/suggest';
import { validateValue } from '../../analysis/schema/validate';
import { type Lifecycle, managedFacts, MANAGEMENT_POLICIES } from '../../base/crossplane/managed';
import { formatFieldPath, isRecord, type JsonRecord } from '../../base/manifest/object';
import { isDnsSubdomain } from '../../base/names';
import { compareText } from '../../base/text';
import { addFinding, type Mistake } from '../../synth/construct-findings';
import { captureSite, type SourceSite } from '../../synth/source-site';
import type { Pin } from '../accounts/pins';
import { dependantsOf } from '../compose/dependants';
import type { Program } from '../compose/compile';
import { type Composed, loopsOf } from '../compose/model';
import { SETTING } from '../compose/specialize';
import type { ClusterChart } from '../platform/chart';
import type { Offerable } from '../platform/needs';
import { EXACT_NAME, ManagedResource } from '../resource/managed-resource';
import { checkKnownProps, checkOptionalProp, checkProp, oneOf } from '../resource/props';
import { checkChart } from './claim';
import { fixInCode } from './values';

/** An existing cloud resource that takes the place of one that a claim would make. */
export interface Adoption {
  /** Its name or id in the cloud, as the provider's `crossplane.io/external-name` has it. */
  readonly externalName: string;

  /**
   * `observe` only reads it, and leaves out the managed resources that refer to it. Once you have seen what it holds,
   * `retain` takes control, and `manage` also deletes it with the claim.
   *
   * @default 'observe'
   */
  readonly lifecycle?: Lifecycle;

  /**
   * Fields of `forProvider` that replace the composition's for this resource, such as the region that it is in.
   *
   * @default - none
   */
  readonly forProvider?: Readonly<Record<string, unknown>>;
}

export interface AdoptionRequest extends Required<Adoption> {
  readonly api: Offerable;
  readonly chart: ClusterChart;
  /** Empty for a cluster-scoped API. */
  readonly namespace: string;
  readonly claim: string;
  /** The composition resource name. */
  readonly resource: string;
  readonly site: SourceSite;
  /** Its place among the cluster's requests. */
  readonly order: number;
}

/** An adoption whose resource the composition has. */
export interface Adopted extends AdoptionRequest {
  readonly composed: Composed;
  /** The managed resources that refer to it. */
  readonly dependants: readonly Composed[];
}

const OBJECT = { accepts: isRecord, description: 'an object', example: {} };
const CLAIM_NAME = {
  accepts: (value: unknown): boolean => typeof value === 'string' && isDnsSubdomain(value),
  description: "a claim's name",
  example: 'monthly',
};

export function requestAdoptions(api: Offerable, chart: ClusterChart, name: string, resources: unknown): void {
  if (!checkChart(api, chart, chart)) return;
  const { adoptions } = chart.cluster.openRequests();
  const site = captureSite();
  const claim = checkProp(chart, 'name', name, CLAIM_NAME);
  const namespace = api.KIND.scope === 'Namespaced' ? chart.place.namespace : '';
  for (const [resource, value] of Object.entries(checkProp<JsonRecord>(chart, 'resources', resources, OBJECT))) {
    const given = checkProp<JsonRecord>(chart, resource, value, {
      ...OBJECT,
      example: { externalName: 'acme-reports' },
    });
    checkKnownProps(chart, given, ['externalName', 'lifecycle', 'forProvider']);
    const lifecycles = oneOf(['observe', 'retain', 'manage']);
    adoptions.push({
      ...{ api, chart, namespace, claim, resource, site, order: adoptions.length },
      externalName: checkProp(chart, `${resource}.externalName`, given.externalName, EXACT_NAME),
      lifecycle: checkOptionalProp(chart, `${resource}.lifecycle`, given.lifecycle, lifecycles) ?? 'observe',
      forProvider: checkOptionalProp(chart, `${resource}.forProvider`, given.forProvider, OBJECT) ?? {},
    });
  }
}

function unknownResource({ api, resource }: AdoptionRequest, managed: readonly Composed[] | undefined): Mistake {
  if (!managed) {
    return {
      rule: 'adoption/not-composed',
      message: `On this cluster ${api.KIND.kind} is implemented by a written pipeline, which synth cannot change.`,
      fix: 'Implement it with `compose`, or set the external name in that pipeline.',
    };
  }
  const names = managed.map(({ id, within }) => [id, ...loopsOf(within).map(() => '<key>')].join('-'));
  const meant = closest(resource, names);
  return {
    rule: 'adoption/unknown-resource',
    message: `${api.KIND.kind} composes no managed resource named "${resource}".`,
    fix: meant ? `Did you mean "${meant}"?` : `Use one of: ${names.join(', ')}.`,
  };
}

/** In a loop, a resource is named by its id and the item's key. */
function composedAs(name: string, managed: readonly Composed[]): Composed | undefined {
  const looped = managed.filter(({ id, within }) => loopsOf(within).length > 0 && name.startsWith(`${id}-`));
  const plain = managed.find(({ id, within }) => id === name && loopsOf(within).length === 0);
  return plain ?? looped.sort((a, b) => b.id.length - a.id.length)[0];
}

/** The account of an adoption's claim. */
export function pinOf({ namespace }: Adopted, pins: readonly Pin[]): Pin | undefined {
  return pins.find(({ tenants, further }) => (namespace ? tenants.includes(namespace) : !further));
}

const keyOf = ({ namespace, claim, resource }: AdoptionRequest): string => `${namespace}/${claim}/${resource}`;

function repetition(request: Adopted, earlier: readonly Adopted[]): Mistake | undefined {
  if (earlier.every((one) => keyOf(one) !== keyOf(request))) return undefined;
  return {
    rule: 'adoption/twice',
    message: `The resource "${request.resource}" of the claim "${request.claim}" is already bound.`,
    fix: 'Keep one of the two calls of `adopt`.',
  };
}

/** The claim may be out of sight, and then nothing else would judge these before the cluster does. */
function invalidSetting({ composed, resource, forProvider }: Adopted, schemas: SchemaRegistry): Mistake | undefined {
  const schema = schemas.find(composed.object)?.schema?.properties?.spec?.properties?.forProvider;
  const problems = schema ? validateValue(forProvider, { type: 'object', properties: schema.properties }) : [];
  const problem = problems.find(({ kind }) => kind !== 'not-checked');
  if (!problem) return undefined;
  return {
    rule: 'adoption/invalid-setting',
    field: formatFieldPath([resource, 'forProvider', ...problem.path]),
    message: problem.message,
    fix: fixInCode(problem),
  };
}

/** Finds each request's resource in the composition. `program` is absent for a written pipeline. */
export function resolveAdoptions(
  requests: readonly AdoptionRequest[],
  program: Program | undefined,
  schemas: SchemaRegistry,
): Adopted[] {
  const managed = program && [...program.desired.keys()].filter(({ object }) => object instanceof ManagedResource);
  const adopted: Adopted[] = [];
  for (const request of requests) {
    const composed = managed && composedAs(request.resource, managed);
    const one = program && composed && { ...request, composed, dependants: dependantsOf(composed, program) };
    const mistake = one
      ? (repetition(one, adopted) ?? invalidSetting(one, schemas))
      : unknownResource(request, managed);
    if (mistake) addFinding(request.chart, { field: request.resource, ...mistake }, request.site);
    else if (one) adopted.push(one);
  }
  return adopted.sort((a, b) => compareText(keyOf(a), keyOf(b)));
}

/** Where the cloud assigns the id and the name is a setting, the id ends with the name. Azure's also holds its group. */
export function settingsOf({ composed, externalName, forProvider }: Adopted): JsonRecord {
  const { field, parent } = managedFacts(composed.object).naming ?? {};
  const group = parent === 'resourceGroupName' && /\/resourceGroups\/([^/]+)/i.exec(externalName)?.[1];
  return {
    ...(field && { [field]: externalName.split('/').at(-1) }),
    ...(group && { [parent]: group }),
    ...forProvider,
  };
}

/** What a template looks up: by claim, then by resource. */
export function adoptionTable(adopted: readonly Adopted[]): JsonRecord {
  const byClaim = new Map<string, Map<string, JsonRecord>>();
  for (const one of adopted) {
    const { namespace, claim, resource, externalName, lifecycle } = one;
    const key = namespace ? `${namespace}/${claim}` : claim;
    const entry = {
      externalName,
      lifecycle,
      managementPolicies: MANAGEMENT_POLICIES[lifecycle],
      ...(!namespace && { deletionPolicy: lifecycle === 'manage' ? 'Delete' : 'Orphan' }),
      ...Object.fromEntries(Object.entries(settingsOf(one)).map(([field, value]) => [SETTING + field, value])),
    };
    byClaim.set(key, (byClaim.get(key) ?? new Map<string, JsonRecord>()).set(resource, entry));
  }
  return Object.fromEntries([...byClaim].map(([key, resources]) => [key, Object.fromEntries(resources)]));
}
