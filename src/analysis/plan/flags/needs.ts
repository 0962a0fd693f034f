import { familyOf, parsePackage, providerOfGroup } from '../../../base/crossplane/packages';
import { allows } from '../../../base/crossplane/policies';
import {
  describeRef,
  groupKindOf,
  groupOf,
  type KubeObject,
  listAt,
  refOf,
  stringAt,
} from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { hasGeneratedName, isProviderConfig } from '../../check/resources';
import { COMPOSITION } from '../../check/view';
import { matchesGlob } from '../../gitops/glob';
import type { Context } from '../actions';
import { FUNCTION } from '../composer';
import { objectOf, objectsOn, type Subject } from '../subject';

const PROVIDER = 'Provider.pkg.crossplane.io';
const ACTIVATION = 'ManagedResourceActivationPolicy.apiextensions.crossplane.io';

const packageOf = (provider?: KubeObject): string => parsePackage(stringAt(provider, 'spec', 'package') ?? '').name;

/** Outside the families, a provider is named for a label of its groups: provider-helm for helm.crossplane.io. */
function serves(provider: string, resource: KubeObject): boolean {
  const own = providerOfGroup(groupOf(resource)) ?? '';
  if (provider === own || provider === familyOf(own)) return true;
  return groupOf(resource)
    .split('.')
    .includes(provider.replace(/^provider-(?:upjet-)?/, ''));
}

function describeUsers(users: readonly KubeObject[]): string {
  const [first] = users.map((user) =>
    describeRef({ ...refOf(user), ...(hasGeneratedName(user) && { name: undefined }) }),
  );
  return users.length === 1 ? `${first} needs it` : `${first} and ${count(users.length - 1, 'other')} need it`;
}

interface Need {
  readonly users: readonly KubeObject[];
  readonly effect: string;
}

const STUCK = 'Without it nothing removes their finalizers. Remove them first, and this in a later change.';

class Needs {
  /** One that is being deleted still needs its provider and its config, to lose its finalizer. */
  private readonly resources: readonly KubeObject[];
  private readonly staying: readonly KubeObject[];

  constructor(
    private readonly subjects: readonly Subject[],
    private readonly context: Context,
  ) {
    this.staying = objectsOn('after', subjects);
    this.resources = subjects
      .map((each) => each.after ?? objectOf(each))
      .filter((each) => context.clouds.after.isManaged(each));
  }

  public of(object: KubeObject, subject: Subject): Need | undefined {
    const kind = groupKindOf(object);
    const name = object.metadata?.name;
    if (kind === ACTIVATION) return this.activation(object, subject);
    if (kind === PROVIDER && (subject.isLeftover || packageOf(subject.after) !== packageOf(object))) {
      return { users: this.resources.filter((resource) => serves(packageOf(object), resource)), effect: STUCK };
    }
    if (subject.after && !subject.isLeftover) return undefined;
    if (isProviderConfig(object)) {
      const users = this.resources.filter((resource) => this.context.clouds.before.configOf(resource) === object);
      return {
        users,
        effect: 'Its finalizer holds it until they are gone. Remove them first, and this in a later change.',
      };
    }
    if (kind === FUNCTION) {
      const calls = (each: KubeObject): boolean =>
        listAt(each, 'spec', 'pipeline').some((step) => stringAt(step, 'functionRef', 'name') === name);
      return { users: this.staying.filter(calls), effect: 'Without it their claims are no longer reconciled.' };
    }
    if (kind === 'DeploymentRuntimeConfig.pkg.crossplane.io') {
      const users = this.staying.filter((each) => stringAt(each, 'spec', 'runtimeConfigRef', 'name') === name);
      return { users, effect: 'Without it their pods cannot be updated.' };
    }
    if (kind !== COMPOSITION) return undefined;
    const users = objectsOn(
      'after',
      this.subjects.filter(({ composition }) => composition === object),
    );
    return { users, effect: 'Crossplane does not choose another for them, so they are no longer reconciled.' };
  }

  private activation(policy: KubeObject, subject: Subject): Need {
    const others = objectsOn(
      'after',
      this.subjects.filter((each) => each !== subject || !each.isLeftover),
    );
    const policies = others.filter((each) => groupKindOf(each) === ACTIVATION);
    const activates = (by: KubeObject, resource: KubeObject): boolean => {
      const plural =
        this.context.composers.after.schemas.summary(resource)?.plural ?? `${resource.kind.toLowerCase()}s`;
      return listAt(by, 'spec', 'activate').some((glob) => matchesGlob(String(glob), `${plural}.${groupOf(resource)}`));
    };
    const isLost = (resource: KubeObject): boolean =>
      this.context.clouds.after.isManaged(resource) &&
      activates(policy, resource) &&
      !policies.some((each) => activates(each, resource));
    const effect = 'The kind stays active in this cluster, but one that is built again would lack it.';
    return { users: this.staying.filter(isLost), effect };
  }
}

/** What goes while something needs it. */
export function flagNeeds(subjects: readonly Subject[], context: Context): void {
  const needs = new Needs(subjects, context);
  for (const subject of subjects) {
    const { before, after, isLeftover, flags } = subject;
    const need = before && (before !== after || isLeftover) && needs.of(before, subject);
    if (!before || !need || need.users.length === 0) continue;
    const message = `${isLeftover ? 'Do not prune it yet: ' : ''}${describeUsers(need.users)}. ${need.effect}`;
    flags.push({ code: 'in-use', message });
    if (groupKindOf(before) === PROVIDER && !isLeftover && need.users.some((user) => allows(user, 'Delete'))) {
      subject.doubt = {
        reason: 'Its kinds go with its package. Their objects are deleted, and maybe their cloud resources.',
      };
    }
  }
}
