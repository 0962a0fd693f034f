import type { Mistake } from '../../synth/construct-findings';
import type { FieldNode, Fields } from '../compose/schema';

// Nothing converts between versions: a claim that is written in one is stored, and composed, as it is in the main one.

function mismatch(field: string, message: string, fix: string): Mistake {
  return { rule: 'api/version-mismatch', field, message, fix };
}

function compareField(served: FieldNode, stored: FieldNode, version: string, path: string): Mistake[] {
  const [given, wanted] = [served, stored].map(({ base, values }) => (values ? 'map' : base.type));
  if (given !== wanted) {
    const message = `${version} has this field as ${given}, and the main version as ${wanted}.`;
    return [mismatch(path, message, 'Give it one type: nothing converts between versions.')];
  }
  if (stored.options.immutable && !served.options.immutable) {
    return [mismatch(path, `This immutable field could be changed through ${version}.`, 'Make it immutable there.')];
  }
  const [servedItem, storedItem] = [served, stored].map(({ items, values }) => (items ?? values)?.node);
  if (servedItem && storedItem) return compareField(servedItem, storedItem, version, `${path}[]`);
  return versionMismatches(served.fields ?? {}, stored.fields ?? {}, version, path);
}

/** Where a claim in a further version would lose a field, or break what the main version promises. */
export function versionMismatches(served: Fields, stored: Fields, version: string, path = 'spec'): Mistake[] {
  const unstored = Object.keys(served)
    .filter((name) => !Object.hasOwn(stored, name))
    .map((name) =>
      mismatch(
        `${path}.${name}`,
        `Only ${version} has this field, so the API server would drop it when it stores a claim.`,
        'Add it to the main version.',
      ),
    );
  const differing = Object.entries(stored).flatMap(([name, { node }]) => {
    const field = `${path}.${name}`;
    const other = Object.hasOwn(served, name) ? served[name]?.node : undefined;
    if (other) return compareField(other, node, version, field);
    const { immutable, optional, default: fallback } = node.options;
    if (!immutable && (optional || fallback !== undefined)) return [];
    const message = `${version} lacks this field, which is ${immutable ? 'immutable' : 'required'} in the main version.`;
    return [mismatch(field, message, `Add it to ${version}.`)];
  });
  return [...unstored, ...differing];
}
