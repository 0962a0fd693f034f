export const CROSSPLANE_CHART_REPO = 'https://charts.crossplane.io/stable';
export const CROSSPLANE_NAMESPACE = 'crossplane-system';

/** Where packages live, unless their row below says otherwise. */
export const COMMUNITY_REPOSITORY = 'xpkg.crossplane.io/crossplane-contrib';

export interface Release {
  readonly version: string;
  readonly repository?: string;
}

/** Every pinned version. A family's row holds for all of its members. imports/ is generated from the same releases. */
export const RELEASES = {
  crossplane: { version: '2.3.4' },
  'provider-family-aws': { version: 'v2.6.0' },
  'provider-family-azure': { version: 'v2.7.0' },
  'provider-family-gcp': { version: 'v2.6.0' },
  'provider-dummy': { version: 'v0.3.0', repository: 'xpkg.upbound.io/upbound' },
  'function-auto-ready': { version: 'v0.7.0' },
  'function-cue': { version: 'v0.4.1' },
  'function-go-templating': { version: 'v0.12.2' },
  'function-kcl': { version: 'v0.12.2' },
  'function-patch-and-transform': { version: 'v0.10.8' },
} as const satisfies Record<string, Release>;

export function releaseOf(name: string): Release | undefined {
  return Object.hasOwn(RELEASES, name) ? RELEASES[name as keyof typeof RELEASES] : undefined;
}
