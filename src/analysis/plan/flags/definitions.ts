import { describeRef, formatFieldPath, groupKindOf, type KubeObject, refOf } from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { groupBy } from '../../gitops/collections';
import { sampleClaims } from '../../samples';
import { definitionAt, isXrd, kindsDefinedBy } from '../../schema/definition';
import type { SchemaRegistry } from '../../schema/registry';
import { validateObject } from '../../schema/validate';
import type { Context } from '../actions';
import { canonical, differencesOf } from '../fields';
import { holderFinder, kindsOf } from '../residents';
import { objectOf, objectsOn, type Subject } from '../subject';

/** Why the API server would refuse to create a claim. */
function problemOf(claim: KubeObject, schemas: SchemaRegistry): string | undefined {
  const definition = schemas.find(claim);
  if (!definition) return schemas.summary(claim) && `${claim.apiVersion} is not served.`;
  const problem = validateObject(claim, definition).find(({ kind }) => kind !== 'not-checked');
  return problem && `${formatFieldPath(problem.path)}: ${problem.message}`;
}

function samplesOf(xrd: KubeObject): KubeObject[] {
  return kindsDefinedBy(xrd).flatMap((kind) =>
    kind.versions.flatMap((version) => {
      const definition = definitionAt(kind, version);
      return definition ? sampleClaims(definition) : [];
    }),
  );
}

function flagXrd({ before, after, flags }: Subject, claims: readonly KubeObject[], { composers }: Context): void {
  if (!before || !after || canonical(before.spec) === canonical(after.spec)) return;
  const brokenAmong = (all: readonly KubeObject[]): KubeObject[] =>
    all.filter((claim) => problemOf(claim, composers.after.schemas) && !problemOf(claim, composers.before.schemas));
  const known = brokenAmong(claims);
  const [first] = known.length > 0 ? known : brokenAmong(samplesOf(before));
  if (first) {
    const who =
      known.length > 0
        ? `${count(known.length, 'claim')}, such as ${describeRef(refOf(first))}`
        : 'some claims that were valid, if any exist outside Git';
    flags.push({
      code: 'breaks-claims',
      message: `It no longer admits ${who}. ${problemOf(first, composers.after.schemas)}`,
    });
  }
  if (differencesOf(before, after).some(({ path, before: old }) => path.includes('default') && old !== undefined)) {
    const message =
      'Existing claims keep the default that was stored with them. One that is made again gets the new one.';
    flags.push({ code: 'default-changed', message });
  }
}

/** XRDs that no longer fit their claims, and claims that do not fit their XRD. */
export function flagDefinitions(subjects: readonly Subject[], context: Context): void {
  const claims = subjects.filter(({ composed }) => composed);
  const byKind = groupBy(objectsOn('after', claims), groupKindOf);
  for (const subject of subjects.filter((each) => isXrd(objectOf(each)))) {
    flagXrd(
      subject,
      kindsOf(objectOf(subject)).flatMap((kind) => byKind.get(kind) ?? []),
      context,
    );
  }
  for (const { before, after, flags } of claims) {
    const problem =
      after && canonical(before) !== canonical(after) && problemOf(after, context.composers.after.schemas);
    if (problem)
      flags.push({
        code: 'refused',
        message: `The API server may refuse it, and then none of this follows. ${problem}`,
      });
  }
}

/** Kubernetes empties a namespace in no order, so a resource can outlive the Secret or the config that it needs. */
export function flagNamespaces(subjects: readonly Subject[], { clouds }: Context): void {
  const leaving = subjects.filter((each) => objectOf(each).kind === 'Namespace' && (!each.after || each.isLeftover));
  const holderOf = holderFinder(leaving);
  const resources = objectsOn('before', leaving.length > 0 ? subjects : []).filter((each) =>
    clouds.before.isManaged(each),
  );
  for (const [namespace, held] of groupBy(resources, holderOf)) {
    const message =
      `${namespace?.isLeftover ? 'Pruning it would take' : 'It takes'} ${count(held.length, 'managed resource')} along, ` +
      'which can hang on their finalizers and keep it Terminating. Remove them first, and the namespace in a later change.';
    namespace?.flags.push({ code: 'namespace-with-resources', message });
  }
}
