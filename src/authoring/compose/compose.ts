import type { ApiObject } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import type { Schema } from '../../base/manifest/kind-schema';
import type { JsonRecord } from '../../base/manifest/object';
import { addFinding, findingsOf, type Mistake, placeOf } from '../../synth/construct-findings';
import { TOKEN } from '../../synth/token-format';
import { captureSite, locate, type SourceSite } from '../../synth/source-site';
import type { Target } from '../clouds/clouds';
import type { Members, Ref, Refs } from '../resource/ref';
import { addressRewriter } from '../resource/stable-names';
import type { Builder } from './builder';
import { compile, type CompiledTemplate, type Program } from './compile';
import { desiredOf, dict, type Entries, entriesOf, memberOf, requireNoSecret, withConnectionSecret } from './desired';
import { type Expression, read, readsOf } from './expression';
import { misuses } from './misuse';
import { type Composed, resourcesIn } from './model';
import { ComposeError, Recording, stop } from './recording';
import { refTo, toExpression } from './reference';
import type { DefaultedSpec, Fields, StatusOf } from './schema';
import { type ComposeContext, ComposeScope } from './scope';
import { requireWaitsEnd } from './waits';

/** The claim that is being composed. */
export interface ClaimRefs<Spec> {
  readonly spec: Refs<Spec>;
  readonly name: Ref<string>;
  /** Empty for a cluster-scoped API. */
  readonly namespace: Ref<string>;
}

/** Describes what a claim is made of, and returns its status. It runs once, on symbolic values. */
export type ComposeFunction<
  On extends Target,
  Spec extends Fields,
  Status extends Fields,
  Values extends Fields = Record<never, never>,
> = (
  scope: ComposeScope<On, Refs<DefaultedSpec<Values>>>,
  xr: ClaimRefs<DefaultedSpec<Spec>>,
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a function with no status has no `return`
) => Members<StatusOf<Status>> | void;

export interface Composition {
  /** Undefined after a mistake. */
  readonly compiled?: { readonly program: Program; readonly template: CompiledTemplate };
  readonly objects: readonly ApiObject[];
}

function claimRefs(builder: Builder, schema: Schema): ClaimRefs<unknown> {
  const makers: Readonly<Record<string, () => unknown>> = {
    spec: () => refTo(read({ from: 'claim' }, ['spec'], schema.properties?.spec ?? {}), 'xr.spec'),
    name: () => builder.claimName(),
    namespace: () => builder.claimNamespace(),
  };
  return new Proxy({} as ClaimRefs<unknown>, {
    get(_target, key) {
      const make = typeof key === 'string' && Object.hasOwn(makers, key) ? makers[key] : undefined;
      return make
        ? make()
        : stop('compose/unknown-field', `xr has no field "${String(key)}".`, 'Use xr.spec, xr.name or xr.namespace.');
    },
  });
}

/** Has a mistake that is found after the function has returned point at the resource's line. */
function about<T>(object: ApiObject, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ComposeError ? new ComposeError({ ...error.mistake, ...placeOf(object) }) : error;
  }
}

function checkResource({ object, id }: Composed, builder: Builder, ids: Set<string>): void {
  if (ids.has(id)) {
    stop(
      'compose/duplicate-id',
      `Two resources have the id "${id}", which is their name to Crossplane.`,
      'Give each its own.',
    );
  }
  ids.add(id);
  if (object.chart.node.scope !== object.node.root) {
    stop(
      'compose/nested-chart',
      `"${id}" is in a Chart of its own, which would give it the same name for every claim.`,
      'Group resources with a `Construct`.',
    );
  }
  if (builder.api.scope === 'Namespaced' && builder.schemas.summary(object)?.scope === 'Cluster') {
    stop(
      'compose/cluster-scoped',
      `A ${object.kind} is cluster-scoped, and a namespaced claim can compose only in its own namespace.`,
      "Use a namespaced kind, or give the API `scope: 'Cluster'`.",
    );
  }
}

/** Crossplane puts all that a namespaced claim composes in the claim's namespace, in silence. */
function checkNamespace({ object, id }: Composed, entries: Entries, { api, schemas }: Builder): void {
  const namespace = memberOf(entriesOf(memberOf(entries, 'metadata'), 'metadata'), 'namespace');
  if (api.scope === 'Namespaced') {
    if (!namespace || (namespace.op === 'read' && namespace.path.join('.') === 'metadata.namespace')) return;
    stop(
      'compose/namespace',
      `"${id}" names a namespace, and a namespaced claim can compose only in its own.`,
      "Leave the namespace out, or give the API `scope: 'Cluster'`.",
    );
  }
  if (namespace || schemas.summary(object)?.scope !== 'Namespaced') return;
  stop(
    'compose/namespace',
    `"${id}" is a namespaced ${object.kind}, and a cluster-scoped claim has no namespace to give it.`,
    'Give it a namespace.',
  );
}

function desiredState(scope: ComposeScope): Map<Composed, Entries> {
  const { builder } = scope;
  const resources = resourcesIn(builder.body);
  const nameOf = (object: ApiObject): string =>
    builder.nameFor(builder.idOf(object), resources.find((one) => one.object === object)?.within);
  const rewriteAddresses = addressRewriter(scope, nameOf);

  const ids = new Set<string>();
  const desired = new Map<Composed, Entries>();
  for (const resource of resources) {
    about(resource.object, () => {
      checkResource(resource, builder, ids);
      const entries = desiredOf(resource, rewriteAddresses(resource.object.toJson() as JsonRecord), builder);
      checkNamespace(resource, entries, builder);
      desired.set(resource, entries);
    });
  }

  const roots = [...desired.values()].flatMap((entries) => readsOf(dict(entries))).map(({ root }) => root);
  for (const [resource, entries] of desired) {
    if (!roots.some((root) => root.from === 'connection' && root.resource === resource.object)) continue;
    desired.set(resource, withConnectionSecret(entries, toExpression(`${nameOf(resource.object)}-connection`)));
  }
  return desired;
}

/** The API server would drop a field that the XRD lacks, in silence. */
function requireDeclared(value: Expression, schema: Schema, path: string): void {
  if (value.op !== 'dict' || !schema.properties || schema['x-kubernetes-preserve-unknown-fields']) return;
  for (const [key, member] of value.entries) {
    const name = key.op === 'literal' ? String(key.value) : '';
    const declared = Object.hasOwn(schema.properties, name) ? schema.properties[name] : undefined;
    if (!declared)
      stop('compose/unknown-field', `The API has no field ${path}.${name}.`, 'Add it to the `status` of the API.');
    requireDeclared(member, declared, `${path}.${name}`);
  }
}

function statusOf(returned: unknown, schema: Schema): Entries {
  if (returned instanceof Promise) {
    stop(
      'compose/async',
      'The function is async, and what follows its first `await` would be lost.',
      'Await before `compose`.',
    );
  }
  if (returned === undefined || Construct.isConstruct(returned)) return [];
  const status = toExpression(returned);
  requireNoSecret(status, "the claim's status");
  requireDeclared(status, schema.properties?.status ?? { properties: {} }, 'status');
  return entriesOf(status, 'the status');
}

function programOf(scope: ComposeScope, returned: unknown, schema: Schema): Program {
  const { builder } = scope;
  const status = statusOf(returned, schema);
  builder.collect();
  for (const id of builder.unusedRenames) {
    stop(
      'compose/unused-rename',
      `No resource with the id "${id}" is made after \`scope.renamed\`.`,
      'Call it just before you make that resource.',
    );
  }
  const desired = desiredState(scope);
  requireWaitsEnd(new Map([...desired].map(([resource, entries]) => [resource, dict(entries)])));
  return { api: builder.api, body: builder.body, desired, status };
}

/** Runs a `compose` function and compiles what it describes. Its mistakes are recorded on `owner`. */
export function compose(
  owner: IConstruct,
  context: ComposeContext,
  schema: Schema,
  describe: (scope: never, xr: never) => unknown,
): Composition {
  const call = captureSite();
  const recording = new Recording();
  const scope = new ComposeScope(context);
  let isSound = true;
  const report = (mistake: Mistake, site: SourceSite): void => {
    isSound = false;
    const place = mistake.file ? mistake : locate(site).file ? locate(site) : locate(call);
    addFinding(owner, { path: scope.node.path, ...mistake, file: place.file, line: place.line });
  };

  let compiled: Composition['compiled'];
  try {
    compiled = recording.run(() => {
      const returned = describe(scope as never, claimRefs(scope.builder, schema) as never);
      const program = programOf(scope, returned, schema);
      return { program, template: compile(program) };
    });
    for (const { mistake, site } of misuses(recording.uses)) report(mistake, site);
  } catch (error) {
    if (error instanceof ComposeError) report(error.mistake, error);
    else if (error instanceof Error && error.message.search(TOKEN) >= 0) {
      const fix = 'Correct the construct. If it computes with a token, give it a plain value, and patch the field.';
      report({ rule: 'construct/invalid', message: recording.withLabels(error.message), fix }, error);
    } else throw error;
  }
  for (const finding of scope.node.findAll().flatMap(findingsOf)) report(finding, call);
  return {
    compiled: isSound ? compiled : undefined,
    objects: resourcesIn(scope.builder.body).map(({ object }) => object),
  };
}
