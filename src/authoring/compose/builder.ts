import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { SchemaRegistry } from '../../analysis/schema/registry';
import { messageOf } from '../../base/errors';
import type { Schema } from '../../base/manifest/kind-schema';
import { type FieldPath, formatFieldPath, groupKindOf } from '../../base/manifest/object';
import { givenId } from '../../synth/construct-findings';
import { place } from '../clouds/placement';
import { CustomResource } from '../resource/custom-resource';
import type { ManagedRequest, Observer, Placement, ResourceHost } from '../resource/host';
import type { Kind } from '../resource/kind';
import { type Input, type Ref, tokenOf } from '../resource/ref';
import { stableId } from '../resource/stable-names';
import { DNS_LABEL, DNS_SUBDOMAIN, read, STRING } from './expression';
import { type Block, loopsOf, type Statement } from './model';
import { named, slug } from './naming';
import { concat, hash, text, truncateAscii } from './operators';
import { stop } from './recording';
import { refTo, toExpression } from './reference';

/** With the hash, 52 characters: the most that a CronJob or a StatefulSet can bear. */
const READABLE_NAME_LENGTH = 41;
const NAME_HASH_LENGTH = 10;
const LAST_INDEX = 99;

function snapshot(object: ApiObject): string {
  try {
    return JSON.stringify(object.toJson());
  } catch (error) {
    // An object of cdk8s-plus can be incomplete until later in the function.
    return messageOf(error);
  }
}

/** What is known of a field of the live object. Whatever read a field that the kind lacks would wait for ever. */
function schemaAt({ kind }: ApiObject, root: Schema | undefined, path: FieldPath): Schema | undefined {
  return path.reduce<Schema | undefined>((parent, step, depth) => {
    const missing = (fix: string): never =>
      stop('compose/unknown-field', `A ${kind} has no field ${formatFieldPath(path.slice(0, depth + 1))}.`, fix);
    if (typeof step === 'number') {
      const isIndex =
        Number.isInteger(step) && step >= 0 && step <= LAST_INDEX && (parent?.type ?? 'array') === 'array';
      return isIndex ? parent?.items : missing(`Index only a list, with a number from 0 to ${LAST_INDEX}.`);
    }
    if (parent?.type === 'array') return missing('Index a list with a number.');
    if (typeof parent?.additionalProperties === 'object') return parent.additionalProperties;
    // A schema says little of metadata, and some say nothing of a status.
    const isOpen = depth === 0 || path[0] === 'metadata' || parent?.['x-kubernetes-preserve-unknown-fields'];
    const fields = parent?.properties;
    if (!fields || isOpen || Object.hasOwn(fields, step)) return fields?.[step];
    return missing(`Use one of: ${Object.keys(fields).join(', ')}.`);
  }, root);
}

/** Follows a `compose` function as it runs: which objects it makes, under which conditions and loops. */
export class Builder implements ResourceHost, Observer {
  public readonly observer: Observer = this;
  public readonly body: Statement[] = [];
  public readonly readyOnceObserved = new Set<ApiObject>();
  /** From the present id to the former one, until an object takes it. */
  public readonly unusedRenames = new Set<string>();
  private readonly renames = new Map<string, string>();
  private readonly blocks: Block[] = [];
  private readonly collected = new Set<ApiObject>();
  private readonly names = new Map<string, string>();

  constructor(
    private readonly root: IConstruct,
    public readonly api: Kind,
    public readonly schemas: SchemaRegistry,
  ) {}

  public claimName(optionalToUse = false): Ref<string> {
    return refTo(read({ from: 'claim' }, ['metadata', 'name'], DNS_SUBDOMAIN), 'xr.name', optionalToUse);
  }

  public claimNamespace(optionalToUse = false): Input<string> {
    if (this.api.scope === 'Cluster') return '';
    return refTo(read({ from: 'claim' }, ['metadata', 'namespace'], DNS_LABEL), 'xr.namespace', optionalToUse);
  }

  public rename(id: string, formerId: string): void {
    this.renames.set(id, formerId);
    this.unusedRenames.add(id);
  }

  public idOf(object: ApiObject): string {
    return object instanceof CustomResource ? this.kept(givenId(object)) : stableId(object, (id) => this.kept(id));
  }

  /** A token for a Kubernetes name that no other claim, id or loop key gets. It never depends on the claim's uid. */
  public nameFor(id: string, within: readonly Block[] = this.blocks): string {
    const resource = this.resourceName(id, within);
    let token = this.names.get(id);
    if (token === undefined) {
      const claim = this.claimName(true);
      // The id comes first, since a Service's name cannot start with a digit, as a claim's can.
      const start = truncateAscii(slug(text`${resource}-${claim}`), READABLE_NAME_LENGTH);
      const digest = hash(text`${groupKindOf(this.api)}/${claim}/${resource}`, NAME_HASH_LENGTH);
      token = tokenOf(named(`${id} name`, text`${start}-${digest}`)) ?? '';
      this.names.set(id, token);
    }
    return token;
  }

  public objectName(_scope: IConstruct, id: string): string {
    return this.nameFor(this.kept(id));
  }

  public place(_scope: IConstruct, request: ManagedRequest): Placement {
    const id = this.kept(request.id);
    return place(
      { ...request, id },
      {
        fact: (name) => refTo(read({ from: 'cluster' }, [name], name === 'name' ? DNS_LABEL : STRING), name, true),
        namespace: this.claimNamespace(true),
        resource: this.resourceName(id, this.blocks),
        claim: {
          kind: groupKindOf(this.api),
          name: this.claimName(true),
          isNamespaced: this.api.scope === 'Namespaced',
        },
      },
    );
  }

  public field(resource: ApiObject, path: FieldPath): Ref<unknown> {
    const schema = schemaAt(resource, this.schemas.find(resource)?.schema, path);
    return refTo(read({ from: 'observed', resource }, path, schema ?? {}), `${givenId(resource)}.${path.at(-1)}`);
  }

  public connectionDetail(resource: ApiObject, key: string): Ref<string> {
    return refTo(read({ from: 'connection', resource }, [key], STRING), `${givenId(resource)}.connectionDetail(…)`);
  }

  /** Runs `work` inside a condition or a loop. */
  public enter<T>(block: Block, work: () => T): T {
    this.collect();
    const before = [...this.collected].map((object) => ({ object, json: snapshot(object) }));
    this.currentBody.push(block);
    this.blocks.push(block);
    const value = work();
    this.collect();
    this.blocks.pop();

    const changed = before.find(({ object, json }) => snapshot(object) !== json);
    if (changed) {
      stop(
        'compose/changed-in-block',
        `"${this.idOf(changed.object)}" was made outside this \`${block.type}\` and is changed inside it. The function runs once, so the change would always apply.`,
        'Only create resources here. For a field that depends on the claim, use `choose`, `mapList` or an optional value.',
      );
    }
    if (block.body.length === 0) {
      stop(
        'compose/empty-block',
        `This \`${block.type}\` makes no resource. Its function runs once, whatever the claim says, so all else that it does would always apply.`,
        'For a value that depends on the claim, use `choose(condition, value, undefined)`, `orElse` or `mapList`.',
      );
    }
    return value;
  }

  /** Gives the objects that were made since the last call to the innermost open block. */
  public collect(): void {
    for (const object of this.root.node.findAll()) {
      if (!(object instanceof ApiObject) || this.collected.has(object)) continue;
      this.collected.add(object);
      const id = this.idOf(object);
      const name = toExpression(this.resourceName(id, this.blocks));
      this.currentBody.push({ type: 'resource', object, id, name, within: [...this.blocks] });
    }
  }

  public get currentBody(): Statement[] {
    return this.blocks.at(-1)?.body ?? this.body;
  }

  private kept(id: string): string {
    this.unusedRenames.delete(id);
    return this.renames.get(id) ?? id;
  }

  private resourceName(id: string, within: readonly Block[]): Input<string> {
    const name = concat([id, ...loopsOf(within).flatMap(({ key }) => ['-', refTo(key, 'key', true)])]);
    // Marks it as used: not every caller has a use for it.
    toExpression(name);
    return name;
  }
}
