import type { Code } from 'json2jsii';
import type { Schema } from '../../base/manifest/kind-schema';
import { stringAt, valueAt } from '../../base/manifest/object';
import { type Declaration, type Declarations, emitDoc } from './declarations';
import type { ImportedKind } from './imported-kind';
import { type Field, literal, plainType, type ShapeTable, shapeType, type TypeExpression } from './shapes';
import { type Named, pascalCase, versionSuffix } from './type-names';

/** Deep enough for a container in a DeploymentRuntimeConfig. Below it, ApplicationSet alone has thousands of paths. */
const EXPORTED_DEPTH = 6;

/** The fields of a managed resource's spec that the base class types, or that the platform sets. */
const COMMON_SPEC_FIELDS = [
  'forProvider',
  'initProvider',
  'deletionPolicy',
  'managementPolicies',
  'providerConfigRef',
  'providerRef',
  'publishConnectionDetailsTo',
  'writeConnectionSecretToRef',
];

/** What the classes of one module share. */
export interface ModuleContext {
  readonly shapes: ShapeTable;
  readonly declarations: Declarations;
  readonly docs: boolean;
}

/** A declaration at the top of a module. It is emitted once all names are settled. */
export interface Statement {
  readonly named: Named;
  emit(code: Code): void;
}

/** A type that the class itself refers to. Its name is the class's and then `role`. */
interface Root {
  readonly role: string;
  readonly path: string;
  readonly type: TypeExpression;
}

/** The text of a class that depends on whether its kind is managed. */
interface Signature {
  readonly base: string;
  readonly kindType: string;
  readonly props: string;
}

function at(schema: Schema | undefined, ...keys: string[]): Schema | undefined {
  return keys.reduce((parent, key) => parent?.properties?.[key], schema);
}

/** A claim never names its composition, so Crossplane's own part of the spec is not offered. */
function asClaim(schema: Schema): Schema {
  const fields = Object.entries(at(schema, 'spec')?.properties ?? {}).filter(([key]) => key !== 'crossplane');
  const spec = { ...at(schema, 'spec'), properties: Object.fromEntries(fields) };
  return { ...schema, properties: { ...schema.properties, spec } };
}

/** GCP's `tags` are Resource Manager bindings, which cannot change without a new resource. */
function tagsField(group: string, forProvider: Schema | undefined): string | undefined {
  return (group.split('.').includes('gcp') ? ['labels'] : ['tags', 'labels']).find((key) => {
    return valueAt(at(forProvider, key), 'additionalProperties', 'type') === 'string';
  });
}

/** One version of a kind, under one name: its class and its types. */
class KindClass {
  public readonly named: Named;
  private readonly schema: Schema;
  private readonly managed: boolean;
  private readonly roots: readonly Root[];
  private readonly byRole = new Map<string, Named>();
  private readonly types: Declaration[];

  constructor(
    private readonly kind: ImportedKind,
    private readonly version: string,
    private readonly context: ModuleContext,
    /** The class that this one is a second name for. */
    private readonly original?: KindClass,
  ) {
    const suffixed = original !== undefined || version !== kind.version;
    const name = pascalCase(kind.kind) + (suffixed ? versionSuffix(version) : '');
    this.named = { place: `${kind.kind}${suffixed ? `@${version}` : ''}`, name, rank: suffixed ? -1 : -2 };
    const schema = kind.schemas[version] ?? {};
    this.schema = kind.composite ? asClaim(schema) : schema;
    this.managed = kind.managed && at(this.schema, 'spec', 'forProvider') !== undefined;
    this.roots = original?.roots ?? (this.managed ? this.managedRoots() : this.plainRoots());
    const starts = this.roots.map(({ role, path, type }) => {
      return { place: `${this.named.place}/${path}`, name: name + role, depth: path === '' ? 0 : 1, type };
    });
    this.types = context.declarations.walk(starts, original ? 1 : EXPORTED_DEPTH);
    this.roots.forEach(({ role }, index) => this.byRole.set(role, this.types[index] as Declaration));
    if (this.managed) this.byRole.set('Props', { place: `${this.named.place}/`, name: `${name}Props`, rank: 0 });
  }

  public statements(): Statement[] {
    const props = this.managed ? this.byRole.get('Props') : undefined;
    return [
      { named: this.named, emit: (code) => this.emitClass(code) },
      ...(props ? [{ named: props, emit: (code: Code) => this.emitManagedProps(code) }] : []),
      ...this.types.map((named) => ({ named, emit: (code: Code) => this.context.declarations.emit(code, named) })),
    ];
  }

  /** TypeScript's CommonJS output calls the global `Object`, so no class may hide it. */
  private get localName(): string {
    return this.named.name === 'Object' ? 'Object$' : this.named.name;
  }

  private rootAt(role: string, ...keys: string[]): Root[] {
    const schema = at(this.schema, ...keys);
    if (!schema) return [];
    return [{ role, path: keys.join('/'), type: this.context.shapes.typeOf({ ...schema, nullable: false }) }];
  }

  private plainRoots(): Root[] {
    const { shapes } = this.context;
    const metadata = { key: 'metadata', optional: true, type: plainType('resource.ResourceMetadata'), doc: '' };
    const fields = [metadata, ...shapes.fieldsOf(this.schema, ['apiVersion', 'kind', 'metadata', 'status'])];
    const shape = shapes.shapeOf(fields, this.schema['x-kubernetes-preserve-unknown-fields'] === true);
    return [{ role: 'Props', path: '', type: shapeType(shape) }, ...this.rootAt('Status', 'status')];
  }

  /** Such as provider-helm's `rollbackLimit`. */
  private ownSpecFields(): Field[] {
    return this.managed ? this.context.shapes.fieldsOf(at(this.schema, 'spec') ?? {}, COMMON_SPEC_FIELDS) : [];
  }

  private managedRoots(): Root[] {
    const { shapes } = this.context;
    const own = this.ownSpecFields();
    return [
      ...this.rootAt('ForProvider', 'spec', 'forProvider'),
      ...this.rootAt('InitProvider', 'spec', 'initProvider'),
      ...this.rootAt('AtProvider', 'status', 'atProvider'),
      ...(own.length > 0 ? [{ role: 'Spec', path: 'spec', type: shapeType(shapes.shapeOf(own, false)) }] : []),
    ];
  }

  private nameOf(role: string, otherwise = 'unknown'): string {
    return this.byRole.get(role)?.name ?? otherwise;
  }

  private emitManagedProps(code: Code): void {
    const common = `resource.ManagedResourceProps<${this.nameOf('ForProvider')}, ${this.nameOf('InitProvider', 'never')}>`;
    const own = this.byRole.has('Spec') ? ` & resource.Members<${this.nameOf('Spec')}>` : '';
    code.line(`export type ${this.nameOf('Props')} = ${common}${own};`);
  }

  private signature(): Signature {
    const props = this.nameOf('Props');
    return this.managed
      ? { base: `ManagedResource<${this.nameOf('AtProvider')}>`, kindType: 'ManagedKind', props }
      : { base: `CustomResource<${this.nameOf('Status')}>`, kindType: 'Kind', props: `resource.Members<${props}>` };
  }

  private facts(): Record<string, string | undefined> {
    const { group, kind, plural, scope } = this.kind;
    const facts = { apiVersion: `${group}/${this.version}`, kind, plural, scope };
    if (!this.managed) return facts;
    return { ...facts, tags: tagsField(group, at(this.schema, 'spec', 'forProvider')), package: this.kind.package };
  }

  private emitKind(code: Code, kindType: string): void {
    const own = this.ownSpecFields().map(({ key }) => literal(key));
    const more = own.length > 0 ? ' & { readonly specFields: readonly string[] }' : '';
    code.open(`public static readonly KIND: resource.${kindType}${more} = {`);
    for (const [key, value] of Object.entries(this.facts())) if (value) code.line(`${key}: ${literal(value)},`);
    if (more) code.line(`specFields: [${own.join(', ')}],`);
    code.close('};');
  }

  private emitClass(code: Code): void {
    const { localName, named } = this;
    if (this.original) return code.line(`export { ${this.original.localName} as ${named.name} };`);
    const { base, kindType, props } = this.signature();
    const warning = stringAt(this.kind.deprecated, this.version);
    const { docs } = this.context;
    const deprecation = warning !== undefined && `@deprecated ${(docs && warning) || 'Move to another version.'}`;
    const doc = [docs && this.schema.description, deprecation];
    emitDoc(code, doc.filter(Boolean).join('\n\n'));
    code.openBlock(`${localName === named.name ? 'export ' : ''}class ${localName} extends resource.${base}`);
    this.emitKind(code, kindType);
    code.line();
    code.openBlock(`constructor(scope: constructs.Construct, id: string, props: ${props})`);
    code.line(`super(scope, id, ${localName}.KIND, props);`);
    code.closeBlock();
    code.closeBlock();
    if (localName !== named.name) code.line(`export { ${localName} as ${named.name} };`);
  }
}

/** A kind's class under its plain name, and each of its versions under a suffixed one. */
export function statementsOf(kind: ImportedKind, context: ModuleContext): Statement[] {
  const plain = new KindClass(kind, kind.version, context);
  const suffixed = Object.keys(kind.schemas).map(
    (version) => new KindClass(kind, version, context, version === kind.version ? plain : undefined),
  );
  return [plain, ...suffixed].flatMap((kindClass) => kindClass.statements());
}
