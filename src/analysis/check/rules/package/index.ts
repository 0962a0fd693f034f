import { familyOf, isReleaseTag, type PackageReference } from '../../../../base/crossplane/packages';
import { stringAt, valueAt } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import type { ClusterRule, Rule } from '../../rule';
import { clashes, mention, severityOfClash } from '../../together';
import type { ClusterView } from '../../view';
import { noRegistry, notPinned, PACKAGE_FIELD, PACKAGE_KINDS, packageOf, PROVIDER } from './references';

const sourceOf = ({ registry, path }: PackageReference): string => `${registry}/${path}`;
const repositoryOf = (reference: PackageReference): string => sourceOf(reference).replace(/\/[^/]*$/, '');
const nameOf = ({ object }: Manifest): string | undefined => stringAt(object, 'metadata', 'name');
const resolvesDependencies = ({ object }: Manifest): boolean =>
  valueAt(object, 'spec', 'skipDependencyResolution') !== true;

const installedTwice: ClusterRule = {
  id: 'package/installed-twice',
  severity: 'error',
  why: "Two packages from one source break Crossplane's lock, and with it every package in the cluster.",
  fix: 'Keep one of the two.',
  *check(cluster) {
    const packages = PACKAGE_KINDS.flatMap((kind) => cluster.all(kind));
    const source = ({ object }: Manifest): string | undefined => {
      const reference = packageOf(object);
      return reference && sourceOf(reference);
    };
    for (const { object, other, severity } of clashes(cluster, packages, source)) {
      if (nameOf(object) === nameOf(other)) continue;
      yield { object, severity, field: PACKAGE_FIELD, message: `${mention(other)} installs the same package.` };
    }
  },
};

interface Member {
  readonly object: Manifest;
  readonly reference: PackageReference;
}

interface Family {
  readonly name: string;
  /** The family's own package or, without it, the first member. */
  readonly lead: Member;
  readonly members: Member[];
}

function familiesOf(cluster: ClusterView): Family[] {
  const families = new Map<string, Member[]>();
  for (const object of cluster.all(PROVIDER)) {
    const reference = packageOf(object.object);
    const family = reference?.registry && familyOf(reference.name);
    if (!family) continue;
    if (!families.has(family)) families.set(family, []);
    families.get(family)?.push({ object, reference });
  }
  return [...families].flatMap(([name, members]) => {
    const lead = members.find(({ reference }) => reference.name === name) ?? members[0];
    return lead ? [{ name, lead, members }] : [];
  });
}

const familyVersions: ClusterRule = {
  id: 'package/family-versions',
  severity: 'error',
  why:
    'The members of a family share its provider configs, and are tested only at one version. Across major versions ' +
    'their APIs differ; a smaller gap is a warning.',
  fix: 'Give all the members of a family one version.',
  *check(cluster) {
    const major = (tag: string): number => parseInt(tag.replace(/^v/, ''));
    for (const { lead, members } of cluster.memo(familiesOf)) {
      const wanted = lead.reference.tag ?? '';
      for (const { object, reference } of isReleaseTag(wanted) ? members : []) {
        const { tag = '' } = reference;
        const clash = tag !== wanted && isReleaseTag(tag) && severityOfClash(cluster, object, lead.object);
        if (!clash || nameOf(object) === nameOf(lead.object)) continue;
        const message = `This is ${tag}, and ${mention(lead.object)} of the same family is ${wanted}.`;
        yield { object, field: PACKAGE_FIELD, message, severity: major(tag) === major(wanted) ? 'warning' : clash };
      }
    }
  },
};

const familyRegistries: ClusterRule = {
  id: 'package/family-registries',
  severity: 'error',
  why:
    'Each member depends on the family package of its own publisher. Two family packages then claim the same CRDs, ' +
    'and one never becomes healthy.',
  fix: 'Take all the members of a family from one registry and organization.',
  *check(cluster) {
    for (const { lead, members } of cluster.memo(familiesOf)) {
      for (const { object, reference } of members) {
        const [here, there] = [repositoryOf(reference), repositoryOf(lead.reference)];
        const clash = here !== there && severityOfClash(cluster, object, lead.object);
        if (!clash || nameOf(object) === nameOf(lead.object)) continue;
        const message = `This comes from ${here}, and ${mention(lead.object)} of the same family from ${there}.`;
        const isSecondFamily = reference.name === lead.reference.name || resolvesDependencies(object);
        yield { object, field: PACKAGE_FIELD, message, severity: isSecondFamily ? clash : 'warning' };
      }
    }
  },
};

const familyFloats: ClusterRule = {
  id: 'package/family-not-pinned',
  severity: 'warning',
  why: "When a member's family package is not installed, Crossplane installs its newest release, of any major version.",
  fix: 'Install the family package at the version of its members, one wave before them.',
  *check(cluster) {
    for (const { name, lead } of cluster.complete ? cluster.memo(familiesOf) : []) {
      const { object, reference } = lead;
      if (reference.name === name || !resolvesDependencies(object)) continue;
      const repository = repositoryOf(reference);
      const source = `${repository}/${name}:${reference.tag ?? '<version>'}`;
      const fix = `Add the Provider ${repository.split('/').at(-1)}-${name} with the package ${source}, one wave earlier.`;
      yield { object, field: PACKAGE_FIELD, message: `Nothing here installs ${name}.`, fix };
    }
  },
};

export const PACKAGE_RULES: readonly Rule[] = [
  noRegistry,
  notPinned,
  installedTwice,
  familyVersions,
  familyRegistries,
  familyFloats,
];
