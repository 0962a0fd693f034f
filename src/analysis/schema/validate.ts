import type { Schema } from '../../base/manifest/kind-schema';
import { type FieldPath, groupKindOf, isRecord, type JsonRecord, type KubeObject } from '../../base/manifest/object';
import { checkBuiltIn } from './built-in-checks';
import { checkRules } from './cel/rules';
import type { KindDefinition } from './definition';
import { checkMetadata, checkName, type MetadataRules, nameRuleOf, OBJECT_META } from './metadata';
import { KIND, PATH_SEGMENT } from './names';
import { SchemaNode } from './node';
import { normalize } from './normalize';
import type { Problem, ProblemKind } from './problem';
import { closest } from './suggest';
import { Walk } from './walk';

export { applyDefaults, prune } from './normalize';
export { isRefused, type Problem, type ProblemKind } from './problem';

export interface ValidateOptions {
  /** For an object that something else will name, such as a composed resource or a function's input. */
  readonly nameOptional?: boolean;
  /** Also judges `status`, which the API server drops from what is applied. */
  readonly withStatus?: boolean;
}

const MOST_FIELDS_LISTED = 12;

function unknownField(path: FieldPath, parent: SchemaNode): Problem {
  const name = String(path.at(-1));
  const known = parent.propertyNames;
  const meant = closest(name, known);
  const holder = known.find((sibling) => parent.property(sibling)?.property(name));
  let fix = 'Remove it, or check its indentation.';
  if (meant) fix = `Did you mean "${meant}"?`;
  else if (holder) fix = `Move it under "${holder}".`;
  else if (known.length > 0 && known.length <= MOST_FIELDS_LISTED) fix += ` The fields here are ${known.join(', ')}.`;
  return { kind: 'unknown-field', path, message: `There is no field "${name}" here.`, fix };
}

/** Rules assume the types and fields that the schema promises, so the API server runs none after one of these. */
const BLOCKS_RULES: ReadonlySet<ProblemKind> = new Set(['type', 'required', 'enum', 'format']);

const EMBEDDED: MetadataRules = { name: PATH_SEGMENT, nameRequired: false, namespaced: true };

/** The steps that the API server takes with one request, and the problems that they find. */
class Request {
  public readonly problems: Problem[] = [];

  constructor(
    private readonly builtIn: boolean,
    private readonly isSecret: boolean,
  ) {}

  public decode(value: unknown, node: SchemaNode, isResource: boolean, path: FieldPath = []): unknown {
    const onUnknown = (at: FieldPath, parent: SchemaNode): void => void this.problems.push(unknownField(at, parent));
    return normalize(
      value,
      node,
      { prune: true, defaults: true, builtIn: this.builtIn, onUnknown },
      { isResource, path },
    );
  }

  /** Returns the metadata without what is wrong in type, so that nothing reports that twice. */
  public metadata(given: unknown, rules: MetadataRules, path: FieldPath): JsonRecord {
    const metadata = this.decode(given ?? {}, OBJECT_META, false, path);
    const walk = new Walk(true, this.isSecret, path);
    walk.visit(metadata, OBJECT_META);
    for (const problem of walk.problems) this.problems.push(problem);
    if (!isRecord(metadata)) return {};
    checkMetadata(metadata, rules, path, this.problems);
    return typeof metadata.name === 'string' ? metadata : { ...metadata, name: undefined };
  }

  public validate(value: unknown, node: SchemaNode, old?: unknown): void {
    const walk = new Walk(this.builtIn, this.isSecret);
    walk.visit(value, node, old);
    for (const problem of walk.problems) this.problems.push(problem);
    for (const { path, value: resource } of walk.embedded) {
      for (const field of ['apiVersion', 'kind'].filter(
        (name) => typeof resource[name] !== 'string' || !resource[name],
      )) {
        const message = `An embedded object needs "${field}".`;
        this.problems.push({ kind: 'required', path: [...path, field], message, fix: `Set "${field}".` });
      }
      if (resource.kind) checkName(resource.kind, KIND, 'kind', [...path, 'kind'], this.problems);
      this.metadata(resource.metadata, EMBEDDED, [...path, 'metadata']);
    }
    if (walk.ruleSites.length === 0 || this.problems.some(({ kind }) => BLOCKS_RULES.has(kind))) return;
    for (const site of walk.ruleSites) checkRules(site, this.problems);
  }
}

/**
 * Why the API server would refuse to create the object with strict field validation or, given `oldObject`, to update
 * that one to it. Empty when it would accept it.
 */
export function validateObject(
  object: KubeObject,
  definition: KindDefinition,
  oldObject?: KubeObject,
  { nameOptional = false, withStatus = false }: ValidateOptions = {},
): Problem[] {
  const builtIn = definition.origin === 'built-in';
  const groupKind = groupKindOf(object);
  const root = SchemaNode.of(definition.schema);
  const request = new Request(builtIn, groupKind === 'Secret');
  const rules = {
    name: nameRuleOf(groupKind),
    nameRequired: !nameOptional,
    namespaced: definition.scope !== 'Cluster',
  };
  const metadata = request.metadata(object.metadata, rules, ['metadata']);
  const value: JsonRecord = { ...(request.decode(object, root, true) as JsonRecord), metadata };
  const options = { prune: true, defaults: true, builtIn };
  const old = oldObject && (normalize(oldObject, root, options, { isResource: true }) as JsonRecord);
  if (definition.hasStatusSubresource && !withStatus) {
    if (old?.status !== undefined) value.status = old.status;
    else if (value.status !== undefined) delete value.status;
  }
  request.validate(value, root, old);
  if (builtIn) checkBuiltIn(groupKind, value, old, request.problems);
  return request.problems;
}

/** The same judgement for a value that is not a whole object, such as a status or a default. */
export function validateValue(value: unknown, schema: Schema): Problem[] {
  const node = SchemaNode.of(schema);
  const request = new Request(false, false);
  request.validate(request.decode(value, node, node.embedded), node);
  return request.problems;
}
