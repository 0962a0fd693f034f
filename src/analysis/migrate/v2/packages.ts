import { formatPackage, parsePackage } from '../../../base/crossplane/packages';
import { type FieldPath, listAt, recordAt, stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import type { Revision } from '../files/revision';
import { FUNCTION, PACKAGE_SOURCE, PROVIDER } from '../kinds';
import type { Report } from '../report';

const PUBLISHED_AT: Readonly<Record<string, string>> = {
  upbound: 'xpkg.upbound.io',
  'crossplane-contrib': 'xpkg.crossplane.io',
};
/** The default of v1.15 to v1.19. */
const USUAL_REGISTRY = 'xpkg.upbound.io';

function qualify(manifest: Manifest, field: FieldPath, revision: Revision, report: Report): void {
  const given = stringAt(manifest.object, ...field);
  const reference = parsePackage(given ?? '');
  // What holds a placeholder is filled in by another program.
  if (!given || reference.registry || /[${}<]/.test(reference.path.split('/')[0] ?? '')) return;
  const [organization = ''] = reference.path.split('/');
  const registry = stringAt(PUBLISHED_AT, organization);
  const full = formatPackage({ ...reference, registry: registry ?? USUAL_REGISTRY });
  recordAt(revision.edit(manifest, `names ${full} in full`), ...field.slice(0, -1))[String(field.at(-1))] = full;
  if (registry) return;
  report.add(manifest, {
    rule: 'behaves-differently',
    field,
    message: `${given} names no registry, and ${USUAL_REGISTRY} is assumed. The default was index.docker.io before v1.15, is xpkg.crossplane.io in v1.20, and --registry overrides it.`,
    fix: 'If your cluster pulls it from elsewhere, write that host instead.',
  });
}

/** v2 has no default registry. */
export function qualifyPackages(revision: Revision, report: Report): void {
  const { tree } = revision;
  for (const manifest of [PROVIDER, FUNCTION, 'Configuration.pkg.crossplane.io'].flatMap((kind) => tree.all(kind))) {
    qualify(manifest, ['spec', 'package'], revision, report);
  }
  for (const manifest of tree.all(PACKAGE_SOURCE)) {
    for (const index of listAt(manifest.object, 'spec', 'dependsOn').keys()) {
      for (const key of ['provider', 'function', 'configuration', 'package']) {
        qualify(manifest, ['spec', 'dependsOn', index, key], revision, report);
      }
    }
  }
}
