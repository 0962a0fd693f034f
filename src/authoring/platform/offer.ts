import type { IConstruct } from 'constructs';
import type { CloudName } from '../../base/crossplane/managed';
import { isRecord } from '../../base/manifest/object';
import { addFinding, type Mistake } from '../../synth/construct-findings';
import { captureSite } from '../../synth/source-site';
import { CLOUDS } from '../clouds/clouds';
import { checkKnownProps, checkOptionalProp, dnsLabel, FLAG, oneOf } from '../resource/props';

export interface OfferOptions<Values = Record<string, unknown>> {
  /**
   * What the API's `values` are on this cluster. A composition reads them as `scope.cluster.values`.
   *
   * @default - the defaults of the API's fields
   */
  readonly values?: Values;

  /**
   * The values that differ in a further account, such as its subnets, by the account's id.
   *
   * @default - every account has `values`
   */
  readonly accountValues?: Readonly<Record<string, Partial<Values>>>;

  /**
   * The `name` of the implementation to install. The Composition's own name stays.
   *
   * @default - the one that lists the cluster's environment, or else the one with no name
   */
  readonly implementation?: string;

  /**
   * The cloud that claims are provisioned in, for an API that has implementations for several of the cluster's.
   *
   * @default - the cluster's own, or else the only other one
   */
  readonly cloud?: CloudName;

  /**
   * Admits no new claim, and keeps all that the existing ones need. The step before the API leaves the code.
   *
   * @default false
   */
  readonly retiring?: boolean;
}

/** A call of `offer`, with its props checked as far as they can be without the API. */
export interface Offer extends OfferOptions {
  /** Records a mistake at that call. */
  report(mistake: Mistake): void;
}

const OBJECT = { accepts: isRecord, description: 'an object', example: {} };
const OBJECTS = {
  accepts: (value: unknown): boolean => isRecord(value) && Object.values(value).every(isRecord),
  description: "an object of values for each account's id",
  example: {},
};

export function readOffer(cluster: IConstruct, options: OfferOptions<unknown>): Offer {
  const site = captureSite();
  checkKnownProps(cluster, options, ['values', 'accountValues', 'implementation', 'cloud', 'retiring']);
  return {
    report: (mistake) => addFinding(cluster, mistake, site),
    values: checkOptionalProp(cluster, 'values', options.values, OBJECT),
    accountValues: checkOptionalProp(cluster, 'accountValues', options.accountValues, OBJECTS),
    implementation: checkOptionalProp(cluster, 'implementation', options.implementation, dnsLabel('next')),
    cloud: checkOptionalProp(cluster, 'cloud', options.cloud, oneOf(Object.keys(CLOUDS) as [CloudName])),
    retiring: checkOptionalProp(cluster, 'retiring', options.retiring, FLAG),
  };
}
