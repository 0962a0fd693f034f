import { ApiObject, Chart, Names } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { isRecord } from '../../base/manifest/object';
import { kebabCase } from '../../base/names';
import { givenId } from '../../synth/construct-findings';

// cdk8s and cdk8s-plus hash a construct's path into names and selectors. Moving code would rename objects, and inside
// a composition every claim would get the same ones.

const ADDRESS_LABEL = 'cdk8s.io/metadata.addr';
/**
 * cdk8s-plus ends the ids of some children, such as a role's bindings, with hashes of paths. In a
 * network policy's they follow the name of a namespace, which may be missing.
 */
const PATH_HASH = /(?:undefined)?(?:c8[0-9a-f]{40})+$/;

/** The construct that the user made: cdk8s-plus wraps each object, whose own id is `Resource`. */
function ownerOf(construct: IConstruct): IConstruct {
  const { id, scope } = construct.node;
  return (id === 'Resource' || id === 'Default') && scope && !Chart.isChart(scope) ? ownerOf(scope) : construct;
}

function ownId(construct: IConstruct): string {
  const id = givenId(construct);
  if (!PATH_HASH.test(id)) return id;
  const stem = id.replace(PATH_HASH, '');
  const twins = construct.node.scope?.node.children.filter(({ node }) => node.id.replace(PATH_HASH, '') === stem);
  const position = twins?.indexOf(construct) ?? 0;
  const words = stem.replace(/^Allow(?:In|E)gress(?=.)/, '$&-');
  return position > 0 ? `${words}-${position + 1}` : words;
}

function standsForObject(construct: IConstruct): boolean {
  return construct instanceof ApiObject || construct.node.tryFindChild('Resource') instanceof ApiObject;
}

/** The construct's id, after those of the objects that it is part of. Constructs that only group do not count. */
export function stableId(construct: IConstruct, rename = (id: string): string => id): string {
  const owner = ownerOf(construct);
  const parents = owner.node.scopes.slice(0, -1).filter((scope) => !Chart.isChart(scope) && standsForObject(scope));
  const ids = [...parents, owner].map((part) => rename(ownId(part)));
  return parents.length === 0 ? ids.join('') : kebabCase(ids.join('-'));
}

/** Replaces the path hashes in cdk8s-plus's pod labels and selectors. `valueFor` gets the workload's object. */
export function addressRewriter(root: IConstruct, valueFor: (workload: ApiObject) => string): <T>(json: T) => T {
  let workloads: Map<string, ApiObject> | undefined;
  const workloadAt = (address: string): ApiObject | undefined => {
    workloads ??= new Map(
      root.node.findAll().flatMap((construct) => {
        const object = construct.node.tryFindChild('Resource');
        return object instanceof ApiObject ? [[Names.toLabelValue(construct), object]] : [];
      }),
    );
    return workloads.get(address);
  };

  const rewrite = (value: unknown, key?: string): unknown => {
    const workload = key === ADDRESS_LABEL && typeof value === 'string' && workloadAt(value);
    if (workload) return valueFor(workload);
    if (Array.isArray(value)) return value.map((item) => rewrite(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, rewrite(member, name)]));
  };
  return <T>(json: T) => rewrite(json) as T;
}
