import type { KindSummary } from '../../base/manifest/kind-schema';
import { groupOf, type KubeObject, versionOf } from '../../base/manifest/object';
import { oncePerType } from '../../base/memo';
import { type DefinedKind, definitionAt, type KindDefinition, kindsDefinedBy } from './definition';
import { builtInKinds, importedKinds, type LazyKind, OWN_IMPORTS } from './stored-kinds';
import { closest } from './suggest';

export type { KindDefinition } from './definition';

interface TypeRef {
  readonly apiVersion: string;
  readonly kind: string;
}

export type Lookup =
  | { readonly status: 'found'; readonly definition: KindDefinition }
  /** `summary` lists the served versions. Its group differs from the one asked for if the kind has moved. */
  | { readonly status: 'version-not-served'; readonly summary: KindSummary }
  /** Unless `groupIsComplete`, the kind may well exist: we hold only part of its group. */
  | { readonly status: 'unknown-kind'; readonly groupIsComplete: boolean; readonly suggestion?: string }
  | { readonly status: 'unknown-group' };

/** The pinned groups of which we hold every kind. Of the others, such as `ec2` or `argoproj.io`, we hold a few. */
const COMPLETE_GROUPS = [
  /^(?:apiextensions|pkg|ops|protection|(?:autoready|gotemplating|pt)\.fn)\.crossplane\.io$/,
  /^(?:(?:iam\.|s3\.)?aws|gcp)(?:\.m)?\.upbound\.io$/,
];

/** Where the kinds of Kubernetes' removed `extensions` group went. */
const SUCCESSORS_OF_EXTENSIONS = ['apps', 'networking.k8s.io'];

class Entry {
  private loaded: DefinedKind | undefined;
  private readonly definitions = new Map<string, KindDefinition | undefined>();

  constructor(private readonly kind: LazyKind) {}

  public get summary(): KindSummary {
    return this.kind.summary;
  }

  public at(version: string): KindDefinition | undefined {
    if (!this.definitions.has(version)) {
      this.definitions.set(version, definitionAt((this.loaded ??= this.kind.load()), version));
    }
    return this.definitions.get(version);
  }
}

/** The kinds that a cluster knows. It never changes: adding makes a thin layer, whose kinds hide those below. */
export class SchemaRegistry {
  private static builtIn: SchemaRegistry | undefined;
  private static pinned: SchemaRegistry | undefined;

  /** Kubernetes' own kinds alone. */
  public static kubernetes(): SchemaRegistry {
    return (SchemaRegistry.builtIn ??= new SchemaRegistry(builtInKinds()));
  }

  /** Kubernetes' kinds and those of the pinned releases. */
  public static standard(): SchemaRegistry {
    return (SchemaRegistry.pinned ??= SchemaRegistry.kubernetes().withImports(OWN_IMPORTS));
  }

  private readonly groups = new Map<string, Map<string, Entry>>();
  private readonly known = oncePerType((type) => ({ entry: this.entry(groupOf(type), type.kind) }));

  private constructor(
    kinds: readonly LazyKind[],
    private readonly parent?: SchemaRegistry,
  ) {
    for (const kind of kinds) {
      const { group, kind: name } = kind.summary;
      this.groups.set(group, (this.groups.get(group) ?? new Map<string, Entry>()).set(name, new Entry(kind)));
    }
  }

  /** Adds a folder that `crosswave import` wrote. */
  public withImports(folder: string): SchemaRegistry {
    return new SchemaRegistry(importedKinds(folder), this);
  }

  /** Adds the CRDs and XRDs among these objects. Of two that define one kind, the later wins. */
  public with(objects: Iterable<KubeObject>): SchemaRegistry {
    const kinds = [...objects].flatMap(kindsDefinedBy).map((kind) => ({ summary: kind, load: () => kind }));
    return kinds.length === 0 ? this : new SchemaRegistry(kinds, this);
  }

  /** Undefined unless the kind is known and the version served. {@link lookup} says which is amiss. */
  public find(type: TypeRef): KindDefinition | undefined {
    return this.known(type).entry?.at(versionOf(type));
  }

  /** Scope, plural and versions, whatever the version asked for. It reads no schema. */
  public summary(type: TypeRef): KindSummary | undefined {
    return this.known(type).entry?.summary;
  }

  /** Every known kind, or those of one group. */
  public kinds(group?: string): KindSummary[] {
    const own = group === undefined ? [...this.groups.values()] : [this.groups.get(group) ?? new Map<string, Entry>()];
    const below = this.parent?.kinds(group).filter((kind) => !this.groups.get(kind.group)?.has(kind.kind)) ?? [];
    return [...below, ...own.flatMap((entries) => Array.from(entries.values(), ({ summary }) => summary))];
  }

  public lookup(type: TypeRef): Lookup {
    const definition = this.find(type);
    if (definition) return { status: 'found', definition };
    const group = groupOf(type);
    const homes = group === 'extensions' ? SUCCESSORS_OF_EXTENSIONS : [group];
    const summary = homes.map((home) => this.entry(home, type.kind)).find(Boolean)?.summary;
    if (summary) return { status: 'version-not-served', summary };
    const names = this.kinds(group).map(({ kind }) => kind);
    if (names.length === 0) return { status: 'unknown-group' };
    // A cluster can switch on alpha and beta versions of Kubernetes' groups, with kinds that we do not hold.
    const builtIn = SchemaRegistry.kubernetes().kinds(group);
    const groupIsComplete =
      builtIn.some(({ versions }) => versions.includes(versionOf(type))) ||
      COMPLETE_GROUPS.some((pattern) => pattern.test(group));
    return { status: 'unknown-kind', groupIsComplete, suggestion: closest(type.kind, names) };
  }

  private entry(group: string, kind: string): Entry | undefined {
    return this.groups.get(group)?.get(kind) ?? this.parent?.entry(group, kind);
  }
}
