import type { IConstruct } from 'constructs';
import { isRecord } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import { Recording, stop } from '../compose/recording';
import type { ClusterChart } from '../platform/chart';
import type { Offerable } from '../platform/needs';
import { Tenant } from '../platform/tenant';
import { CustomResource } from '../resource/custom-resource';
import { checkKnownProps } from '../resource/props';

export interface ClaimOptions {
  /** @default - none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default - none */
  readonly annotations?: Readonly<Record<string, string>>;
}

/** Whether the API's claims belong in this chart. Otherwise the mistake is recorded on `owner`. */
export function checkChart({ KIND }: Offerable, chart: ClusterChart, owner: IConstruct): boolean {
  const isNamespaced = KIND.scope === 'Namespaced';
  if (isNamespaced ? chart instanceof Tenant : chart === chart.cluster?.resources) return true;
  addFinding(owner, {
    rule: 'claim/wrong-chart',
    message: `${KIND.kind} is ${isNamespaced ? 'namespaced' : 'cluster-scoped'}, and its claims do not belong here.`,
    fix: `Pass ${isNamespaced ? 'a Tenant' : '`cluster.resources`'} as the scope.`,
  });
  return false;
}

export function addClaim(
  api: Offerable,
  scope: ClusterChart,
  name: string,
  spec: unknown,
  options: ClaimOptions,
): CustomResource {
  if (Recording.isActive()) {
    stop(
      'claim/wrong-chart',
      '`claim` gives a fixed name, and inside `compose` each claim needs its own.',
      "Write `new CustomResource(scope, id, api.KIND, { spec })`, from 'crosswave/resource'.",
    );
  }
  const { labels, annotations } = options;
  const claim = new CustomResource(scope, name, api.KIND, { metadata: { name, labels, annotations }, spec });
  checkKnownProps(claim, options, ['labels', 'annotations']);

  checkChart(api, scope, claim);
  if (isRecord(spec) && 'crossplane' in spec) {
    addFinding(claim, {
      rule: 'claim/chooses-composition',
      field: 'spec.crossplane',
      message: 'A claim cannot choose its Composition, a revision of it, or the resources that it owns.',
      fix: 'Remove the field.',
    });
  }
  // The cluster may offer the API further down in the program.
  scope.cluster?.openRequests().claims.push({ claim, api });
  return claim;
}
