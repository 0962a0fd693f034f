import type { IConstruct } from 'constructs';
import { familyOf, formatPackage, isPinned, parsePackage } from '../../base/crossplane/packages';
import { COMMUNITY_REPOSITORY, releaseOf } from '../../base/crossplane/releases';
import { addFinding } from '../../synth/construct-findings';
import type { ResolvedSettings } from './settings';

export interface ResolvedPackage {
  /** `provider-aws-s3` */
  readonly name: string;
  /** `crossplane-contrib-provider-aws-s3`, as Crossplane would name it. A mirror does not change it. */
  readonly qualifiedName: string;
  readonly reference: string;
}

function isFullReference(wanted: string): boolean {
  return /[/:@]/.test(wanted);
}

/** The reference, if it names a registry and one exact release. Otherwise the mistake is recorded on `owner`. */
export function checkedReference(reference: string, owner: IConstruct): string | undefined {
  const parts = parsePackage(reference);
  if (parts.registry && isPinned(parts)) return reference;
  addFinding(
    owner,
    parts.registry
      ? {
          rule: 'package/not-pinned',
          message: `The package "${reference}" names no exact release, so two clusters could install different code.`,
          fix: 'End it with a release tag such as ":v2.6.0", or with a digest.',
        }
      : {
          rule: 'package/no-registry',
          message: `The package "${reference}" names no registry, and Crossplane v2 has no default one.`,
          fix: `Give its full reference, such as "${COMMUNITY_REPOSITORY}/${parts.name}:${parts.tag ?? 'v1.0.0'}".`,
        },
  );
  return undefined;
}

/** The packages of one cluster, each once, by name. A full reference wins over the pinned release. */
export class PackageSet {
  private readonly packages = new Map<string, ResolvedPackage>();
  private readonly references = new Map<string, string>();

  constructor(
    private readonly type: 'provider' | 'function',
    private readonly settings: ResolvedSettings,
  ) {}

  public get all(): ResolvedPackage[] {
    return [...this.packages.values()];
  }

  /** Adds a package by name or by full reference, with its family. Mistakes are recorded on `owner`. */
  public add(wanted: string, owner: IConstruct): void {
    this.resolve(wanted, owner, !isFullReference(wanted));
  }

  /** Adds the package that a kind was imported from. Like a pinned one, it is pulled from the cluster's mirror. */
  public addImported(reference: string, owner: IConstruct): void {
    this.resolve(reference, owner, !reference.startsWith(`${this.settings.registry}/`));
  }

  private resolve(wanted: string, owner: IConstruct, isMirrored: boolean): void {
    const isReference = isFullReference(wanted);
    const { name } = parsePackage(wanted);
    if (isReference ? !this.isFirstReference(name, wanted, owner) : this.packages.has(name)) return;
    const reference = isReference ? checkedReference(wanted, owner) : this.pinned(name, owner);
    if (!reference) return;

    const parts = parsePackage(reference);
    const registry = isMirrored ? (this.settings.registry ?? parts.registry) : parts.registry;
    this.packages.set(name, {
      name,
      qualifiedName: parts.path.split('/').slice(-2).join('-').replace(/[._]/g, '-'),
      reference: formatPackage({ ...parts, registry }),
    });
    const family = familyOf(name);
    if (family) this.add(family, owner);
  }

  private isFirstReference(name: string, reference: string, owner: IConstruct): boolean {
    const first = this.references.get(name);
    if (first === undefined) this.references.set(name, reference);
    else if (first !== reference) {
      addFinding(owner, {
        rule: 'package/two-references',
        message: `Both "${first}" and "${reference}" are asked for, and a cluster can run only one ${name}.`,
        fix: 'Add it by hand once, with the reference that the cluster is to run.',
      });
    }
    return first === undefined;
  }

  private pinned(name: string, owner: IConstruct): string | undefined {
    const family = familyOf(name) ?? name;
    const release = name.startsWith(`${this.type}-`) ? releaseOf(family) : undefined;
    if (!release) {
      const method = this.type === 'provider' ? 'addProvider' : 'addFunction';
      addFinding(owner, {
        rule: 'package/unknown',
        message: `No release of the ${this.type} "${name}" is pinned.`,
        fix: `Give its full reference: cluster.${method}('${COMMUNITY_REPOSITORY}/${name}:v1.0.0').`,
      });
      return undefined;
    }

    const versions: Readonly<Record<string, string | undefined>> = this.settings.versions;
    // A digest is of one image, so the members take only the family's tag.
    const [familyTag] = (versions[family] ?? release.version).split('@');
    let version = versions[name] ?? familyTag;
    if (version?.split('@')[0] !== familyTag) {
      addFinding(owner, {
        rule: 'package/family-mismatch',
        message: `${name} is at ${version?.split('@')[0]} but ${family} is at ${familyTag}, and they share their CRDs.`,
        fix: `Give both the same release in \`versions\`. That of ${family} holds for every member that has none.`,
      });
      version = familyTag;
    }
    return `${release.repository ?? COMMUNITY_REPOSITORY}/${name}:${version}`;
  }
}
