import { oncePerText } from '../memo';
/** The parts of `xpkg.crossplane.io/crossplane-contrib/provider-aws-s3:v2.6.0@sha256:…`. */
export interface PackageReference {
  /** The host. Crossplane v2 has no default one. */
  readonly registry?: string;
  /** `crossplane-contrib/provider-aws-s3` */
  readonly path: string;
  /** `provider-aws-s3` */
  readonly name: string;
  readonly tag?: string;
  readonly digest?: string;
}

export const parsePackage = oncePerText((reference): PackageReference => {
  const [tagged = '', digest] = reference.split('@');
  const [, source = '', tag] = /^(.*?)(?::([^:/]*))?$/s.exec(tagged) ?? [];
  const parts = source.split('/');
  const registry = parts.length > 1 && /[.:]|^localhost$/.test(parts[0] ?? '') ? parts.shift() : undefined;
  return { registry, path: parts.join('/'), name: parts.at(-1) ?? '', tag, digest };
});

export function formatPackage({ registry, path, tag, digest }: Omit<PackageReference, 'name'>): string {
  return `${registry ? `${registry}/` : ''}${path}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}

/** Whether a tag names one release. `v2`, `v2.6` and `latest` move. */
export function isReleaseTag(tag: string): boolean {
  return /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?$/.test(tag);
}

/** Whether every pull of this reference gives the same code. */
export function isPinned({ tag, digest }: Pick<PackageReference, 'tag' | 'digest'>): boolean {
  return digest === undefined ? isReleaseTag(tag ?? '') : /^sha256:[0-9a-f]{64}$/.test(digest);
}

/** `provider-family-aws` for that package and for `provider-aws-s3`; undefined outside a family. */
export function familyOf(packageName: string): string | undefined {
  // The DevOps provider and Google's beta family only share the prefix.
  if (/^provider-(?:azure-devops|gcp-beta)\b/.test(packageName)) return undefined;
  const [, ofFamily, ofMember] = /^provider-(?:family-(aws|azure|gcp)|(aws|azure|gcp)-.+)$/.exec(packageName) ?? [];
  const cloud = ofFamily ?? ofMember;
  return cloud && `provider-family-${cloud}`;
}

/** The package that serves an API group, for the providers whose releases we pin. */
export function providerOfGroup(group: string): string | undefined {
  if (/^(?:[a-z0-9]+\.)?dummy\.upbound\.io$/.test(group)) return 'provider-dummy';
  const [, service, cloud] = /^(?:([a-z0-9]+)\.)?(aws|azure|gcp)\.(?:m\.)?upbound\.io$/.exec(group) ?? [];
  return cloud && (service ? `provider-${cloud}-${service}` : `provider-family-${cloud}`);
}

/** The API groups in and below which a pinned provider, or one of its family, registers kinds. */
export function rootGroupsOf(packageName: string): string[] {
  if (packageName === 'provider-dummy') return ['dummy.upbound.io'];
  const cloud = familyOf(packageName)?.replace('provider-family-', '');
  return cloud ? [`${cloud}.m.upbound.io`, `${cloud}.upbound.io`] : [];
}
