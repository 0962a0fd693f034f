export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
/** With `true`, an object does not count towards its Application's health. */
export const IGNORE_HEALTH = 'argocd.argoproj.io/ignore-healthcheck';
export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';

/** A label of ours, on an Application that the platform is ready without. */
export const OPTIONAL = 'crosswave.io/optional';

/** The start of the argocd-cm key that holds a kind's health script; `<group>_<Kind>` follows. */
export const HEALTH_KEY_PREFIX = 'resource.customizations.health.';
