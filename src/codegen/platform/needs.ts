import { isManaged, isProviderConfig } from '../../analysis/check/resources';
import { flowOf } from '../../analysis/flow';
import { groupBy } from '../../analysis/gitops/collections';
import { isKind, packageOf, PROVIDER } from '../../analysis/migrate/kinds';
import { SchemaRegistry } from '../../analysis/schema/registry';
import { type CloudName, cloudOfGroup } from '../../base/crossplane/managed';
import { familyOf, formatPackage } from '../../base/crossplane/packages';
import { releaseOf } from '../../base/crossplane/releases';
import { groupOf, type KubeObject, recordAt } from '../../base/manifest/object';
import { compareText } from '../../base/text';
import { type Api, type Contents, typeKey } from './contents';

type Type = Pick<KubeObject, 'apiVersion' | 'kind'>;

function composedBy({ compositions }: Api): (Type & { isManaged: boolean })[] {
  return compositions
    .flatMap(({ object }) => flowOf(object).resources)
    .flatMap(({ apiVersion, kind, hasForProvider }) =>
      apiVersion && kind ? [{ apiVersion, kind, isManaged: hasForProvider }] : [],
    );
}

/** What the objects ask of a cluster. */
export class Needs {
  /** The one that most kinds belong to. */
  public readonly cloud: CloudName | undefined;
  private readonly managed: readonly Type[];
  private readonly providers: readonly KubeObject[];

  constructor({ apis, objects }: Contents) {
    const all = objects.map(({ object }) => object);
    this.managed = [
      ...apis.flatMap(composedBy).filter((type) => type.isManaged),
      ...all.filter((object) => isManaged(object, undefined)),
    ];
    this.providers = all.filter((object) => isKind(object, PROVIDER));
    const clouds = [...apis.flatMap(composedBy), ...this.managed, ...all.filter(isProviderConfig)].flatMap(
      (type) => cloudOfGroup(groupOf(type)) ?? [],
    );
    [this.cloud] = [...groupBy(clouds, (cloud) => cloud)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  }

  /** For the managed kinds that synth has no schema of, and so cannot activate by name. */
  public get activations(): string[] {
    return [
      ...new Set(this.managed.filter((type) => !this.isDerivable(type)).map((type) => `*.${groupOf(type)}`)),
    ].sort(compareText);
  }

  /** The providers that synth adds must be at their family's release. */
  public get versions(): Record<string, string> | undefined {
    const entries = this.providers.map(packageOf).flatMap(({ name, tag }) => {
      const family = familyOf(name);
      return family && tag && tag !== releaseOf(family)?.version ? [[family, tag] as const] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /** Crossplane installed these as dependencies. Left unsaid, synth would add a second family from its own source. */
  public get families(): KubeObject[] {
    const stated = new Set(this.providers.map((provider) => packageOf(provider).name));
    return this.providers.flatMap((member) => {
      const reference = packageOf(member);
      const family = familyOf(reference.name);
      if (!family || stated.has(family)) return [];
      stated.add(family);
      const path = reference.path.replace(/[^/]+$/, family);
      const spec = {
        package: formatPackage({ ...reference, path, digest: undefined }),
        packagePullSecrets: recordAt(member, 'spec').packagePullSecrets,
      };
      return [
        { apiVersion: member.apiVersion, kind: member.kind, metadata: { name: path.replaceAll('/', '-') }, spec },
      ];
    });
  }

  public composes(api: Api): Type[] {
    const types = composedBy(api).filter((type) => this.isDerivable(type));
    return [
      ...new Map(types.map(({ apiVersion, kind }) => [typeKey({ apiVersion, kind }), { apiVersion, kind }])).values(),
    ];
  }

  private isDerivable(type: Type): boolean {
    return !!SchemaRegistry.standard().summary(type) && (cloudOfGroup(groupOf(type)) ?? this.cloud) === this.cloud;
  }
}
