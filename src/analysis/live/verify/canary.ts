// The claim that a run makes: a copy of a synthetic tenant's, which shares nothing with its original.
import { randomBytes } from 'node:crypto';
import { managedFacts } from '../../../base/crossplane/managed';
import { InputError, messageOf } from '../../../base/errors';
import {
  describeRef,
  groupKindOf,
  identityOf,
  type JsonRecord,
  type KubeObject,
  recordAt,
  refOf,
  stringAt,
} from '../../../base/manifest/object';
import { Renderer } from '../../render';
import { isManaged } from '../../render/settle/observed-object';
import { SchemaNode } from '../../schema/node';
import { SchemaRegistry } from '../../schema/registry';
import type { Declared } from '../declared';
import { externalNameOf, lifecycleOf } from '../state';
import { isProviderConfig } from '../survey';
import { Unmet } from '../wait';

/** On all that a run makes itself. Its value tells one run from another. */
export const RUN_LABEL = 'crosswave.io/verify';
export const CLUSTER_TAG = 'crosswave-cluster';

export interface Canary {
  readonly run: string;
  readonly claim: KubeObject;
  /** What it composes once settled, by composition resource name. */
  readonly composed: Readonly<Record<string, KubeObject>>;
}

export function describe(object: KubeObject): string {
  return describeRef(refOf(object));
}

export function originalsIn({ objects, name, folder }: Declared, wanted: string | undefined): KubeObject[] {
  const synthetic = new Set(
    objects
      .filter(({ kind, metadata }) => kind === 'Namespace' && metadata?.labels?.['crosswave.io/synthetic'] === 'true')
      .map(({ metadata }) => metadata?.name),
  );
  const renderer = new Renderer(objects);
  const claims = objects.filter((object) => synthetic.has(object.metadata?.namespace) && renderer.isComposite(object));
  if (claims.length === 0) {
    const fix = 'Add `new Tenant(cluster, "canary", { synthetic: true })` with a claim, and synthesize.';
    throw new InputError(`The cluster ${name} has no synthetic claim in ${folder} to copy. ${fix}`);
  }
  const nameOf = ({ metadata }: KubeObject): string => `${metadata?.namespace}/${metadata?.name}`;
  const chosen = claims.filter((claim) => wanted === undefined || nameOf(claim) === wanted);
  if (chosen.length > 0) return chosen;
  throw new InputError(`${name} has no synthetic claim "${wanted}". It has ${claims.map(nameOf).join(', ')}.`);
}

/** The names that an object takes up in the cluster and, if it may write there, in the cloud. */
function namesOf(object: KubeObject): string[] {
  const { naming, onePer } = managedFacts(object);
  const field = (key: string): string | undefined => stringAt(object, 'spec', 'forProvider', key);
  if (!isManaged(object) || lifecycleOf(object) === 'observe') return [identityOf(object)];
  const parent = onePer ?? naming?.parent;
  // A parent that has only one of a kind, such as a bucket's policy, is that one's name.
  const cloudName = onePer ? field(onePer) && 'setting' : naming?.field ? field(naming.field) : externalNameOf(object);
  const inCloud = cloudName ? [`${groupKindOf(object)} ${cloudName}${parent ? ` of ${field(parent)}` : ''}`] : [];
  return [identityOf(object), ...inCloud];
}

function copyOf(original: KubeObject, renderer: Renderer): Canary {
  const run = randomBytes(4).toString('hex');
  const { apiVersion, kind, metadata } = original;
  const compose = (xr: KubeObject): Canary['composed'] => renderer.render({ xr, settle: true }).resources;
  const taken = new Set(Object.values(compose(original)).flatMap(namesOf));
  const attempt = (spec: JsonRecord): Canary & { shared: string[] } => {
    const own = { name: `verify-${run}`, namespace: metadata?.namespace, labels: { [RUN_LABEL]: run } };
    const claim = { apiVersion, kind, metadata: own, spec };
    const composed = compose(claim);
    const names = Object.values(composed).flatMap(namesOf);
    return { run, claim, composed, shared: names.filter((name) => taken.has(name)) };
  };

  let best = attempt(recordAt(original, 'spec'));
  // A field such as serviceAccountName names what the claim composes, so the copy needs another value.
  for (const [field, value] of Object.entries(recordAt(original, 'spec'))) {
    if (typeof value !== 'string' || !best.shared.some((name) => name.includes(value))) continue;
    const renamed = attempt({ ...recordAt(best.claim, 'spec'), [field]: `verify-${run}` });
    if (renamed.shared.length < best.shared.length) best = renamed;
  }
  if (best.shared.length > 0) throw new Unmet(`A copy would take over the original's ${best.shared.join(' and ')}.`);
  return best;
}

/** The field of `forProvider` that holds a kind's tags. */
export function tagFieldOf(resource: KubeObject): string | undefined {
  const definition = SchemaRegistry.standard().find(resource);
  const fields = definition && SchemaNode.of(definition.schema).property('spec')?.property('forProvider');
  return ['tags', 'labels'].find((field) =>
    fields ? fields.property(field)?.values : stringAt(resource, 'spec', 'forProvider', field, CLUSTER_TAG),
  );
}

function flawOf(resource: KubeObject, { objects }: Declared): string | undefined {
  const lifecycle = lifecycleOf(resource);
  if (lifecycle === 'retain') return 'is retained, so each run would leave one in the cloud';
  const config = stringAt(resource, 'spec', 'providerConfigRef', 'name');
  if (!objects.some((object) => isProviderConfig(object) && object.metadata?.name === config)) {
    return 'does not use a provider config of the platform';
  }
  const tags = lifecycle === 'manage' ? tagFieldOf(resource) : undefined;
  if (tags && !stringAt(resource, 'spec', 'forProvider', tags, CLUSTER_TAG)) return `lacks the tag ${CLUSTER_TAG}`;
  return undefined;
}

/**
 * A copy of the first claim that is fit.
 *
 * @throws Unmet with what is wrong with each.
 */
export function chooseCanary(originals: readonly KubeObject[], declared: Declared): Canary {
  const renderer = new Renderer(declared.objects);
  const reasons: string[] = [];
  for (const original of originals) {
    try {
      const canary = copyOf(original, renderer);
      const resources = Object.entries(canary.composed).filter(([, object]) => isManaged(object));
      if (resources.length === 0)
        throw new Unmet('It composes no managed resource, so it proves nothing of the cloud.');
      for (const [id, resource] of resources) {
        const flaw = flawOf(resource, declared);
        if (flaw) throw new Unmet(`Its ${resource.kind} "${id}" ${flaw}.`);
      }
      return canary;
    } catch (error) {
      reasons.push(`${describe(original)}: ${messageOf(error)}`);
    }
  }
  throw new Unmet([...reasons, 'fix: Mend that, or give a synthetic tenant another claim.'].join('\n'));
}
