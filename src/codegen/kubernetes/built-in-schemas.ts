import type { BuiltInIndex } from '../../analysis/schema/stored-kinds';
import { type JsonRecord, listAt, recordAt, stringAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';

// Turns the documents under an API server's /openapi/v3 into the files of imports/kubernetes.

const ANY_OBJECT = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** Types that Go decodes in a way of their own. */
const SPECIAL_TYPES: Readonly<Record<string, JsonRecord>> = {
  'resource.Quantity': { 'x-kubernetes-int-or-string': true, format: 'quantity' },
  'intstr.IntOrString': { 'x-kubernetes-int-or-string': true, format: 'int32' },
  'runtime.RawExtension': { 'x-kubernetes-preserve-unknown-fields': true },
  'meta.v1.FieldsV1': ANY_OBJECT,
  'apiextensions.v1.CustomResourceSubresourceStatus': ANY_OBJECT,
  // It contains itself, which no schema may. `structuralProblems` judges it instead.
  'apiextensions.v1.JSONSchemaProps': ANY_OBJECT,
};

/** Fields that the OpenAPI documents call required, and that the server defaults or lets be empty. */
const NOT_REQUIRED: Readonly<Record<string, readonly string[]>> = {
  'rbac.v1.RoleRef': ['apiGroup'],
  'core.v1.HTTPHeader': ['value'],
  'core.v1.Sysctl': ['value'],
  'core.v1.PreferredSchedulingTerm': ['preference'],
  'core.v1.LimitRangeSpec': ['limits'],
  'scheduling.v1.PriorityClass': ['value'],
};

/** `core.v1.Pod`, from `io.k8s.api.core.v1.Pod`. */
function shortName(name: string): string {
  const parts = name.split('/').at(-1)?.split('.') ?? [];
  return parts.slice(/^v\d/.test(parts.at(-2) ?? '') ? -3 : -2).join('.');
}

function sortedEntries<T>(entries: Iterable<[string, T]>): [string, T][] {
  return [...entries].sort(([a], [b]) => compareText(a, b));
}

class TypeTable {
  public readonly types = new Map<string, JsonRecord>();

  constructor(private readonly sources: ReadonlyMap<string, unknown>) {}

  /** Adds a type and all that it refers to. */
  public add(fullName: string): string {
    const name = shortName(fullName);
    if (!this.types.has(name)) {
      this.types.set(name, SPECIAL_TYPES[name] ?? this.compact(this.sources.get(name), NOT_REQUIRED[name]));
    }
    return name;
  }

  /** Defaults and list types are left out: the server does not apply them to built-in kinds as it does to CRDs. */
  private compact(schema: unknown, notRequired: readonly string[] = []): JsonRecord {
    const reference = stringAt(schema, '$ref') ?? stringAt(schema, 'allOf', 0, '$ref');
    if (reference) return { $ref: this.add(reference) };
    const { type, format, enum: choices, properties, items, additionalProperties } = recordAt(schema);
    const required = listAt(schema, 'required').filter((name) => !notRequired.includes(name as string));
    const fields = sortedEntries(Object.entries(recordAt(properties))).map(
      ([key, field]) => [key, this.compact(field)] as const,
    );
    return {
      ...{ type, format, enum: choices },
      required: required.length > 0 ? required : undefined,
      properties: properties && Object.fromEntries(fields),
      items: items && this.compact(items),
      additionalProperties: additionalProperties && this.compact(additionalProperties),
    };
  }
}

interface Collection {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly type: string;
}

/** The kinds that can be created: those with a POST to a collection. */
function collectionsOf(document: unknown): Collection[] {
  return Object.entries(recordAt(document, 'paths')).flatMap(([path, operations]) => {
    const post = recordAt(operations, 'post');
    const names = recordAt(post, 'x-kubernetes-group-version-kind') as Record<'group' | 'version' | 'kind', string>;
    const [body] = Object.values(recordAt(post, 'requestBody', 'content'));
    const type = stringAt(body, 'schema', '$ref');
    if (!type || path.includes('{name}')) return [];
    return [
      { ...names, type, plural: path.slice(path.lastIndexOf('/') + 1), namespaced: path.includes('{namespace}') },
    ];
  });
}

/** One entry a line, so that a new release of Kubernetes makes a diff that can be read. */
function lines(open: string, entries: readonly string[], close: string): string {
  return `${open}\n${entries.join(',\n')}\n${close}\n`;
}

/** The text of each file of imports/kubernetes, from the documents of a server that has no CRD. */
export function generateBuiltInSchemas(documents: readonly unknown[]): Record<string, string> {
  const sources = documents.flatMap((document) => Object.entries(recordAt(document, 'components', 'schemas')));
  const table = new TypeTable(new Map(sources.map(([name, schema]) => [shortName(name), schema])));
  const kinds = new Map<string, BuiltInIndex[number]>();
  const collections = documents.flatMap(collectionsOf).sort((a, b) => compareText(b.version, a.version));
  for (const { group, version, kind, plural, namespaced, type } of collections) {
    const types = { ...kinds.get(`${group}/${kind}`)?.types, [version]: table.add(type) };
    const scope = namespaced ? 'Namespaced' : 'Cluster';
    kinds.set(`${group}/${kind}`, { group, kind, plural, scope, managed: false, versions: Object.keys(types), types });
  }
  return {
    'kinds.json': lines(
      '[',
      sortedEntries(kinds).map(([, kind]) => JSON.stringify(kind)),
      ']',
    ),
    'types.json': lines(
      '{',
      sortedEntries(table.types).map(([name, type]) => `"${name}":${JSON.stringify(type)}`),
      '}',
    ),
  };
}
