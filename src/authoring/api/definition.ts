import type { IConstruct } from 'constructs';
import type { CompositeResourceDefinitionSpec } from '../../../imports/apiextensions.crossplane.io';
import type { Schema, Scope } from '../../base/manifest/kind-schema';
import type { KubeObject } from '../../base/manifest/object';
import { addFinding, findingsOf } from '../../synth/construct-findings';
import { type CelRule, type Fields, schema } from '../compose/schema';
import type { Kind } from '../resource/kind';
import { checkKnownProps, checkOptionalProp, checkProp, matching, oneOf } from '../resource/props';
import { OpenApiWriter } from './open-api';
import { versionMismatches } from './versions';

export interface PrinterColumn {
  readonly name: string;
  /** Such as `.spec.region`. */
  readonly jsonPath: string;
  /** @default 'string' */
  readonly type?: 'string' | 'integer' | 'number' | 'boolean' | 'date';
  /** @default - none */
  readonly description?: string;
}

/** A further version that is served. Nothing converts between versions, so its fields must be stored ones. */
export interface ServedVersion {
  readonly name: string;
  /** @default - the fields of the main version */
  readonly spec?: Fields;
  /**
   * Marks the version as deprecated. Clients show this text.
   *
   * @default - not deprecated
   */
  readonly deprecationWarning?: string;
}

export interface CompositeApiProps<
  Spec extends Fields,
  Status extends Fields,
  Values extends Fields = Record<never, never>,
> {
  /** A domain of yours, such as `platform.acme.io`. */
  readonly group: string;
  readonly kind: string;
  /** The version that is stored, and that claims and compositions use. */
  readonly version: string;
  readonly spec: Spec;
  /**
   * All of these are optional.
   *
   * @default - none
   */
  readonly status?: Status;
  /**
   * What differs between clusters and is none of a claim's business, such as subnets. `offer` gives them.
   *
   * @default - none
   */
  readonly values?: Values;
  /** @default - the kind in lower case, made plural */
  readonly plural?: string;
  /** @default 'Namespaced' */
  readonly scope?: Scope;
  /** @default - none */
  readonly description?: string;
  /**
   * CEL rules over the whole `spec`.
   *
   * @default - none
   */
  readonly rules?: readonly CelRule[];
  /**
   * For `kubectl get`, beside Crossplane's own.
   *
   * @default - none
   */
  readonly columns?: readonly PrinterColumn[];
  /** @default - none */
  readonly shortNames?: readonly string[];
  /** @default - none */
  readonly otherVersions?: readonly ServedVersion[];
}

/** An XRD, however it was given. */
export interface ApiDefinition {
  readonly type: Kind;
  /** Of the version that claims use. */
  readonly schema: Schema;
  readonly values: Schema;
  readonly xrd: { readonly spec: CompositeResourceDefinitionSpec } | { readonly existing: KubeObject };
}

/** What a typed composition reports on every claim. Crossplane passes neither up. */
const OUR_STATUS: Fields = {
  resourceErrors: schema.map(schema.string(), {
    description: 'The last error of each composed resource that has one.',
  }),
  waitingFor: schema.array(schema.string(), { description: 'The composed resources whose values others wait for.' }),
};
const RESERVED = { spec: ['crossplane'], status: ['conditions', 'crossplane', ...Object.keys(OUR_STATUS)] };

const PROPS =
  'group kind version spec status values plural scope description rules columns shortNames otherVersions'.split(' ');
const GROUP = matching(
  /^(?=.{1,190}$)[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)+$/,
  'a domain in lower case',
  'platform.acme.io',
);
const KIND = matching(
  /^[A-Z][A-Za-z0-9]{0,58}$/,
  'a name in PascalCase, of at most 59 letters and digits',
  'ReportStore',
);
const PLURAL = matching(/^[a-z][a-z0-9]{0,62}$/, 'a word in lower case', 'reportstores');
const VERSION = matching(/^v\d+(?:(?:alpha|beta)\d+)?$/, 'a Kubernetes version', 'v1alpha1');
const JSON_PATH = matching(/^\./, 'a path that starts with a dot', '.spec.region');

function pluralOf(kind: string): string {
  const word = kind.toLowerCase();
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /(?:s|x|z|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}

function withoutReserved(owner: IConstruct, part: 'spec' | 'status', fields: Fields = {}): Fields {
  const taken = RESERVED[part].filter((name) => name in fields);
  for (const name of taken) {
    addFinding(owner, {
      rule: 'api/reserved-field',
      field: `${part}.${name}`,
      message: 'Crossplane or crosswave writes this field on every claim.',
      fix: 'Give your field another name.',
    });
  }
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !taken.includes(name)));
}

function checkOtherVersions(owner: IConstruct, props: CompositeApiProps<Fields, Fields, Fields>): void {
  // Fields can be compared only once they are known to be fields.
  if (findingsOf(owner).length > 0) return;
  const names = new Set([props.version]);
  for (const { name, spec } of props.otherVersions ?? []) {
    if (names.has(name)) {
      const message = `The version ${name} is given twice.`;
      addFinding(owner, { rule: 'props/invalid', field: 'otherVersions', message, fix: 'Keep one of them.' });
    }
    names.add(name);
    for (const mistake of spec ? versionMismatches(spec, props.spec ?? {}, name) : []) addFinding(owner, mistake);
  }
}

export function defineApi(owner: IConstruct, props: CompositeApiProps<Fields, Fields, Fields>): ApiDefinition {
  checkKnownProps(owner, props, PROPS);
  const group = checkProp(owner, 'group', props.group, GROUP);
  const kind = checkProp(owner, 'kind', props.kind, KIND);
  const plural = checkOptionalProp(owner, 'plural', props.plural, PLURAL) ?? pluralOf(kind);
  const scope = checkOptionalProp(owner, 'scope', props.scope, oneOf(['Namespaced', 'Cluster'])) ?? 'Namespaced';
  const version = checkProp(owner, 'version', props.version, VERSION);

  const writer = new OpenApiWriter(owner);
  const status = writer.object(
    { ...withoutReserved(owner, 'status', props.status), ...OUR_STATUS },
    'status',
    [],
    true,
  );
  const schemaFor = (spec: Fields, rules?: readonly CelRule[]): Schema => ({
    type: 'object',
    description: props.description,
    required: ['spec'],
    properties: { spec: writer.object(withoutReserved(owner, 'spec', spec), 'spec', rules), status },
  });
  const main = schemaFor(props.spec, props.rules);
  const common = {
    served: true,
    additionalPrinterColumns: props.columns?.map((column) => ({
      ...column,
      jsonPath: checkProp(owner, 'columns.jsonPath', column.jsonPath, JSON_PATH),
      type: column.type ?? 'string',
    })),
  };
  const others = (props.otherVersions ?? []).map(({ name, spec, deprecationWarning }) => ({
    ...common,
    name: checkProp(owner, 'otherVersions.name', name, VERSION),
    referenceable: false,
    schema: { openAPIV3Schema: { ...(spec ? schemaFor(spec) : main) } },
    ...(deprecationWarning !== undefined && { deprecated: true, deprecationWarning }),
  }));
  checkOtherVersions(owner, props);

  const versions = [
    { ...common, name: version, referenceable: true, schema: { openAPIV3Schema: { ...main } } },
    ...others,
  ];
  return {
    type: { apiVersion: `${group}/${version}`, kind, plural, scope },
    schema: main,
    values: writer.object(props.values ?? {}, 'values'),
    xrd: { spec: { group, scope, names: { kind, plural, shortNames: props.shortNames }, versions } },
  };
}
