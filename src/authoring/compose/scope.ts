import { ApiObject, App, Chart, type IResolver, type ResolutionContext } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { SchemaRegistry } from '../../analysis/schema/registry';
import type { Schema } from '../../base/manifest/kind-schema';
import { rememberSite } from '../../synth/construct-findings';
import { CLOUDS, type ClusterFacts, type Target } from '../clouds/clouds';
import { CustomResource } from '../resource/custom-resource';
import { setHost } from '../resource/host';
import type { Kind } from '../resource/kind';
import { type Input, type Ref, type Refs, tokenOf } from '../resource/ref';
import { Builder } from './builder';
import { DNS_LABEL, type Expression, isObserved, read, readsOf, schemaOf, STRING } from './expression';
import { requireNoOuterPush } from './misuse';
import { condition, operand } from './operators';
import { stop } from './recording';
import { labelOf, refTo, toExpression } from './reference';

export interface SecretProps {
  /** @default - a name made from the id and the claim */
  readonly name?: Input<string>;
  /** @default - the claim's. A cluster-scoped API must give one. */
  readonly namespace?: Input<string>;
  /** Plain text by key: connection details, or any other string. */
  readonly data: Readonly<Record<string, Input<string | undefined>>>;
  /** @default 'Opaque' */
  readonly type?: string;
}

export interface ComposeContext {
  /** For the paths in findings. */
  readonly id: string;
  readonly on: Target;
  readonly api: Kind;
  /** The schema of the values that `offer` gives. */
  readonly values: Schema;
  readonly schemas: SchemaRegistry;
  readonly resolvers: readonly IResolver[];
}

const SECRET: Kind = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', scope: 'Namespaced' };

/** Lets a reference stand in the props of any `ApiObject`. It runs before cdk8s's resolvers, which would probe it. */
const REFERENCES: IResolver = {
  resolve(context: ResolutionContext): void {
    const token = tokenOf(context.value);
    if (token !== undefined) context.replaceValue(token);
  },
};

/** An observed value can be missing for a moment, and Crossplane deletes whatever a run leaves out. */
function fromClaimAlone(method: string, expression: Expression): Expression {
  if (!readsOf(expression).some(isObserved)) return expression;
  return stop(
    'compose/observed-condition',
    `\`${method}\` depends on what a resource reports. Whenever that is briefly missing, Crossplane would delete the resources inside.`,
    'Depend on the claim or the cluster only. A resource already waits for each observed value that it uses.',
  );
}

/** Where a composition's resources go. Any cdk8s construct can take it as its scope. `Values` is a `Refs`. */
export class ComposeScope<On extends Target = Target, Values = unknown> extends Chart {
  /** @internal */
  public readonly builder: Builder;
  private readonly on: Target;
  private readonly values: Schema;

  /** @internal In a tree of its own, so that none of it is taken for an object of the platform. */
  constructor({ id, on, api, values, schemas, resolvers }: ComposeContext) {
    super(new App({ resolvers: [REFERENCES, ...resolvers] }), id);
    this.on = on;
    this.values = values;
    this.builder = new Builder(this, api, schemas);
    setHost(this, this.builder);
  }

  /** Facts about the cluster and the claim's account, and the `values` that the API was offered with there. */
  public get cluster(): Refs<ClusterFacts<On>> & { readonly values: Values } {
    const names = ['environment', 'account', 'region', ...(this.on === 'any' ? [] : CLOUDS[this.on].facts)];
    const properties = {
      name: DNS_LABEL,
      values: this.values,
      ...Object.fromEntries(names.map((name) => [name, STRING])),
    };
    const schema: Schema = { type: 'object', properties, required: Object.keys(properties) };
    return refTo(read({ from: 'cluster' }, [], schema), 'scope.cluster', true) as this['cluster'];
  }

  /** Composes what `work` makes only while the condition holds. When it stops holding, Crossplane deletes that. */
  public when<T>(test: Input<boolean | undefined>, work: () => T): T {
    requireNoOuterPush('when', work);
    return this.builder.enter({ type: 'when', test: fromClaimAlone('when', condition('when', test)), body: [] }, work);
  }

  /** As `when`, for an optional field of the claim. `work` gets the value, no longer optional. */
  public whenSet<Value, T>(value: Ref<Value | undefined>, work: (value: Refs<Value>) => T): T {
    requireNoOuterPush('whenSet', work);
    const expression = fromClaimAlone('whenSet', toExpression(value));
    if (expression.op !== 'read') stop('compose/wrong-type', '`whenSet` needs a field of the claim.', 'Use `when`.');
    const given = { variable: { hint: 'given' }, value: { ...expression, optional: false } };
    const present = refTo(
      read({ from: 'variable', variable: given.variable }, [], expression.schema),
      labelOf(value),
      true,
    );
    return this.builder.enter({ type: 'when', test: { op: 'isSet', value: expression }, given, body: [] }, () =>
      work(present as Refs<Value>),
    );
  }

  /**
   * Composes what `work` makes once for each item of a list or a map. Each resource is named `<id>-<key>`, so the
   * order of the items does not matter, and an item whose key changes is deleted and made anew.
   */
  public forEach<Item>(
    items: Ref<readonly Item[] | undefined> | Ref<Readonly<Record<string, Item>> | undefined>,
    work: (item: Refs<Item>, key: Ref<string>) => void,
  ): void {
    const over = fromClaimAlone('forEach', toExpression(items));
    const schema = schemaOf(over);
    const values = typeof schema.additionalProperties === 'object' ? schema.additionalProperties : undefined;
    const item = { hint: 'item' };
    const mapKey = values && { hint: 'key' };
    const each = read({ from: 'variable', variable: item }, [], values ?? schema.items ?? {});
    const [keyField, ...moreKeys] = schema['x-kubernetes-list-map-keys'] ?? [];

    let key: Expression;
    if (mapKey) key = read({ from: 'variable', variable: mapKey }, [], STRING);
    else if (schema['x-kubernetes-list-type'] === 'set') key = each;
    else if (keyField && moreKeys.length === 0)
      key = read(each.root, [keyField], each.schema.properties?.[keyField] ?? {});
    else {
      stop(
        'compose/no-loop-key',
        `Nothing but their position tells the items of ${labelOf(items)} apart, so reordering them would replace resources.`,
        "In the schema, give the list `unique: true` or `key: '<field>'`. Loop over a plain array with `for`.",
      );
    }
    const keyText = refTo<string>({ op: 'text', parts: [key] }, 'key', true);
    this.builder.enter({ type: 'forEach', over, item, mapKey, key, body: [] }, () =>
      work(refTo(each, 'item', true) as Refs<Item>, keyText),
    );
  }

  /** Fails the claim with this message while the condition holds. Crossplane then changes and deletes nothing. */
  public reject(test: Input<boolean | undefined>, message: Input<string>): void {
    this.builder.currentBody.push({
      type: 'reject',
      test: fromClaimAlone('reject', condition('reject', test)),
      message: fromClaimAlone('reject', operand('reject', message, 'string')),
    });
  }

  /** A Secret in the claim's namespace. It waits for the connection details in it. */
  public secret(id: string, { name, namespace, data, type }: SecretProps): ApiObject {
    return new CustomResource(this, id, SECRET, { metadata: { name, namespace }, type, stringData: data });
  }

  /** Inside `compose`: a field of the live object, for a kind with no generated class. A number is an index into a list. */
  public observe<T = string>(resource: IConstruct, ...path: (string | number)[]): Ref<T> {
    return this.builder.field(ApiObject.of(resource), path) as Ref<T>;
  }

  /** Counts a resource as ready once it exists, for a custom kind that never reports `Ready`. */
  public readyOnceCreated(resource: IConstruct): void {
    this.builder.readyOnceObserved.add(ApiObject.of(resource));
  }

  /** Says that the resource which is about to be made with `id` had `formerId` before. Its names stay. */
  public renamed(id: string, formerId: string): void {
    this.builder.rename(id, formerId);
  }

  public override generateObjectName(apiObject: ApiObject): string {
    rememberSite(apiObject);
    return this.builder.nameFor(this.builder.idOf(apiObject));
  }
}
