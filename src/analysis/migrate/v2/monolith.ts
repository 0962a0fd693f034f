import { formatPackage } from '../../../base/crossplane/packages';
import { type KubeObject, stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { compareText } from '../../../base/text';
import { mapAt } from '../files/draft';
import { type Draft, draftFrom, Revision } from '../files/revision';
import type { Tree } from '../files/tree';
import { nameOf, packageOf, PROVIDER } from '../kinds';
import type { Report } from '../report';

/** Not crossplane-contrib/provider-aws: that is another provider, with other API groups, and has no family. */
function cloudOfMonolith(manifest: Manifest): string | undefined {
  return /(?:^|\/)upbound\/provider-(aws|azure|gcp)$/.exec(packageOf(manifest.object).path)?.[1];
}

export const monolithsOf = (tree: Tree): Manifest[] => tree.all(PROVIDER).filter(cloudOfMonolith);

/** Read from the text, so that templates and patches count too. */
function servicesIn(texts: Iterable<string>, cloud: string): string[] {
  const group = new RegExp(String.raw`\b([a-z0-9]+)\.${cloud}\.upbound\.io/`, 'g');
  const all = [...texts].flatMap((text) => Array.from(text.matchAll(group), ([, service = '']) => service));
  return [...new Set(all)].sort(compareText);
}

/**
 * Deleting a provider deletes its CRDs, and with them every managed resource, unless another package owns them too. So
 * the family is installed first, inactive, which makes it an owner.
 */
export function addFamilies(tree: Tree, exported: readonly KubeObject[], report: Report): Revision {
  const revision = new Revision(tree);
  const installed = new Set(
    tree.all(PROVIDER).map((manifest) => `${manifest.file}\n${packageOf(manifest.object).name}`),
  );
  const used = new Map<string, string[]>();
  for (const monolith of monolithsOf(tree)) {
    const [cloud = '', reference] = [cloudOfMonolith(monolith), packageOf(monolith.object)];
    if (!reference.tag) {
      const message = 'The monolithic provider has no tag, so the same release of its family cannot be named.';
      report.add(monolith, {
        rule: 'not-converted',
        field: ['spec', 'package'],
        message,
        fix: 'Write the tag of the release that runs.',
      });
      continue;
    }
    const services =
      used.get(cloud) ?? servicesIn([...tree.texts().values(), ...exported.map(({ apiVersion }) => apiVersion)], cloud);
    used.set(cloud, services);
    for (const name of [`provider-family-${cloud}`, ...services.map((service) => `provider-${cloud}-${service}`)]) {
      if (installed.has(`${monolith.file}\n${name}`)) continue;
      // The family takes over the monolith's comments.
      const member = name.includes('-family-') ? draftFrom(monolith) : (structuredClone(monolith.object) as Draft);
      const path = reference.path.replace(/[^/]+$/, name);
      // The family must have the name that Crossplane would install it under as a dependency.
      mapAt(member, 'metadata').name = path.replaceAll('/', '-');
      Object.assign(mapAt(member, 'spec'), {
        package: formatPackage({ ...reference, path, digest: undefined }),
        revisionActivationPolicy: 'Manual',
      });
      revision.addAfter(monolith, member, 'is new, and not yet active');
    }
    report.add(monolith, {
      rule: 'behaves-differently',
      field: ['spec', 'package'],
      message: `It gives way to its family, with the services in sight: ${services.join(', ') || 'none'}. The CRDs of any other service go with it. Each member has a ServiceAccount of its own, unless its config names one.`,
      fix: `See that "kubectl get managed" shows no other service, and that the cloud's trust policy admits the members' ServiceAccounts.`,
    });
  }
  return revision;
}

/** For the tree that `addFamilies` gave. */
export function retireMonoliths(tree: Tree): Revision {
  const revision = new Revision(tree);
  for (const monolith of monolithsOf(tree).filter((each) => packageOf(each.object).tag)) {
    const isMember = new RegExp(`^provider-(?:family-${cloudOfMonolith(monolith)}$|${cloudOfMonolith(monolith)}-)`);
    revision.remove(monolith, 'gives way to its family');
    for (const member of tree.all(PROVIDER)) {
      const isWaiting = stringAt(member.object, 'spec', 'revisionActivationPolicy') === 'Manual';
      if (member.file !== monolith.file || !isWaiting || !isMember.test(packageOf(member.object).name)) continue;
      delete mapAt(revision.edit(member, `takes over from ${nameOf(monolith.object)}`), 'spec')
        .revisionActivationPolicy;
    }
  }
  return revision;
}
