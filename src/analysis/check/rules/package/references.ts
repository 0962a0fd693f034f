import { formatPackage, isPinned, type PackageReference, parsePackage } from '../../../../base/crossplane/packages';
import { COMMUNITY_REPOSITORY, releaseOf } from '../../../../base/crossplane/releases';
import { type KubeObject, listAt, stringAt } from '../../../../base/manifest/object';
import type { ObjectRule } from '../../rule';

export const PROVIDER = 'Provider.pkg.crossplane.io';
export const FUNCTION = 'Function.pkg.crossplane.io';
export const PACKAGE_KINDS = [PROVIDER, FUNCTION, 'Configuration.pkg.crossplane.io'];
export const PACKAGE_FIELD = ['spec', 'package'] as const;

/** The kinds of a package's own crossplane.yaml, which lists its dependencies. */
const META_KINDS = PACKAGE_KINDS.map((kind) => kind.replace('.pkg', '.meta.pkg'));

export function packageOf(object: KubeObject): PackageReference | undefined {
  const reference = stringAt(object, ...PACKAGE_FIELD);
  return reference ? parsePackage(reference) : undefined;
}

/** Crossplane v1 looked in xpkg.upbound.io. The community's packages have since moved. */
function qualified(reference: PackageReference): string {
  const isCommunity = reference.path.startsWith('crossplane-contrib/');
  if (!reference.path.includes('/')) return `${COMMUNITY_REPOSITORY}/${formatPackage(reference)}`;
  return formatPackage({ ...reference, registry: isCommunity ? 'xpkg.crossplane.io' : 'xpkg.upbound.io' });
}

export const noRegistry: ObjectRule = {
  id: 'package/no-registry',
  severity: 'error',
  why: 'Crossplane v2 has no default registry, and refuses a package or a dependency that names none.',
  fix: 'Start the reference with its host, such as xpkg.crossplane.io.',
  kinds: [...PACKAGE_KINDS, ...META_KINDS],
  *checkObject(object) {
    const dependencies = listAt(object, 'spec', 'dependsOn').flatMap((_, index) =>
      ['package', 'provider', 'function', 'configuration'].map((key) => ['spec', 'dependsOn', index, key]),
    );
    for (const field of [PACKAGE_FIELD, ...dependencies]) {
      const text = stringAt(object, ...field);
      const reference = text ? parsePackage(text) : undefined;
      if (!reference || reference.registry) continue;
      yield { field, message: `"${text}" names no registry.`, fix: `Write "${qualified(reference)}".` };
    }
  },
};

export const notPinned: ObjectRule = {
  id: 'package/not-pinned',
  severity: 'error',
  why:
    'Crossplane refuses a package with no version. With a tag that moves, which is a warning, two clusters can ' +
    'install different code from one commit.',
  fix: 'End it with a release tag such as ":v2.6.0", or with a digest.',
  kinds: PACKAGE_KINDS,
  *checkObject(object) {
    const reference = packageOf(object);
    if (!reference || isPinned(reference)) return;
    const { name, tag, digest } = reference;
    const version = releaseOf(name)?.version;
    const flaw = { field: PACKAGE_FIELD, fix: version && `End it with ":${version}", or with a digest.` };
    if (digest !== undefined) yield { ...flaw, message: 'The digest is not "sha256:" and 64 hexadecimal digits.' };
    else if (!tag) yield { ...flaw, message: `"${formatPackage(reference)}" names no version.` };
    else yield { ...flaw, severity: 'warning', message: `The tag "${tag}" is not one release, so it can move.` };
  },
};
