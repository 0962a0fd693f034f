import { groupOf, type KubeObject, stringAt } from '../../../../base/manifest/object';
import type { Placement, Unit } from '../../../gitops';
import { listThatForbids, permitsDestination, permitsSource } from '../../../gitops/argocd/project';
import type { ClusterRule, Violation } from '../../rule';
import type { ClusterView } from '../../view';
import { creatorsIn, existingIn } from '../order/namespaces';

function* forbiddenInSpec(
  { manifest, sources, namespace }: Unit,
  project: KubeObject,
  title: string,
): Iterable<Violation> {
  for (const { repository, field } of sources) {
    if (permitsSource(project, repository)) continue;
    yield {
      object: manifest,
      field: [...field, 'repoURL'],
      message: `The sourceRepos of ${title} do not admit this repository.`,
    };
  }
  // Without a namespace of its own, each object's is judged.
  if (namespace !== undefined && !permitsDestination(project, manifest.object, namespace)) {
    const message = `The destinations of ${title} do not admit this cluster with the namespace ${namespace}.`;
    yield { object: manifest, field: ['spec', 'destination'], message };
  }
}

/** The list that keeps a member out. A kind of unknown scope is forbidden only if it would be with either. */
function listAgainst(member: Placement, unit: Unit, project: KubeObject, cluster: ClusterView): string | undefined {
  const { object } = member.manifest;
  const judge = (namespaced: boolean): string | undefined => {
    const subject = {
      group: groupOf(object),
      kind: object.kind,
      name: stringAt(object, 'metadata', 'name'),
      namespaced,
    };
    const { namespace } = member;
    const isElsewhere = namespaced && namespace !== undefined && namespace !== unit.namespace;
    const isOutside = isElsewhere && !permitsDestination(project, unit.manifest.object, namespace);
    return listThatForbids(project, subject) ?? (isOutside ? 'destinations' : undefined);
  };
  const scope = cluster.schemas.summary(object)?.scope;
  if (scope) return judge(scope === 'Namespaced');
  return stringAt(object, 'metadata', 'namespace') ? judge(true) : judge(true) && judge(false);
}

/** Argo CD asks the project only if the namespace does not exist yet. */
function* forbiddenNamespace(unit: Unit, project: KubeObject, cluster: ClusterView): Iterable<Violation> {
  const { namespace: name, createsNamespace, manifest } = unit;
  if (!createsNamespace || !name || cluster.memo(existingIn).has(name)) return;
  const list = listThatForbids(project, { group: '', kind: 'Namespace', name, namespaced: false });
  if (
    list === undefined ||
    cluster
      .memo(creatorsIn)
      .get(name)
      ?.some((creator) => creator.unit !== unit)
  )
    return;
  yield {
    object: manifest,
    field: ['spec', 'syncPolicy', 'syncOptions'],
    severity: cluster.complete ? 'error' : 'warning',
    message: `CreateNamespace=true may not create ${name}, by spec.${list} of AppProject ${project.metadata?.name}.`,
  };
}

export const projectForbids: ClusterRule = {
  id: 'argocd/project-forbids',
  severity: 'error',
  why: 'One object, repository or destination that the AppProject does not allow fails the whole sync.',
  fix: 'Move the object to an Application that may hold it, or widen the AppProject.',
  *check(cluster) {
    for (const unit of cluster.deployment.units) {
      const project = unit.project?.object;
      if (!project) continue;
      const title = `AppProject ${project.metadata?.name}`;
      yield* forbiddenInSpec(unit, project, title);
      yield* forbiddenNamespace(unit, project, cluster);
      for (const member of unit.members) {
        const list = listAgainst(member, unit, project, cluster);
        if (list === undefined) continue;
        yield {
          object: member.manifest,
          field: list === 'destinations' ? ['metadata', 'namespace'] : ['kind'],
          message: `Application ${unit.name} may not deploy it, by spec.${list} of ${title}.`,
        };
      }
    }
  },
};
