import { SYNC_OPTIONS, SYNC_WAVE } from '../../../base/manifest/argocd';
import { type KubeObject, stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { oncePerText } from '../../../base/memo';
import type { Placement, Unit } from '../model';
import { cascadingFinalizerOf, parseOptions, prunesAutomatically, syncOptionsOf } from './application';

const NO_OPTIONS: ReadonlyMap<string, string> = new Map();

function annotation(object: KubeObject, key: string): string | undefined {
  return stringAt(object, 'metadata', 'annotations', key);
}

/** Argo CD takes whatever is not an integer for wave 0. */
function waveOf(object: KubeObject): number {
  const text = annotation(object, SYNC_WAVE) ?? '';
  return /^[-+]?\d+$/.test(text) ? Number(text) : 0;
}

function hooksOf(object: KubeObject): string[] {
  return (annotation(object, 'argocd.argoproj.io/hook')?.split(',') ?? []).map((hook) => hook.trim());
}

function phaseOf(object: KubeObject): number {
  const hooks = hooksOf(object);
  if (hooks.includes('PreSync')) return -1;
  return hooks.length === 0 || hooks.includes('Sync') || hooks.includes('Skip') ? 0 : 1;
}

function removal(option: string | undefined, isAutomatic: boolean | undefined): Placement['prune'] {
  if (option === 'false') return 'never';
  if (option === 'confirm') return 'manual';
  if (isAutomatic === undefined) return 'unknown';
  return isAutomatic ? 'automatic' : 'manual';
}

/** Gives the function that places each member of an Application. */
export function placer(unit?: Unit): (manifest: Manifest) => Placement {
  const application = unit?.manifest.object;
  const inherited = application ? syncOptionsOf(application) : NO_OPTIONS;
  const prunes = application && prunesAutomatically(application);
  const cascades = application && cascadingFinalizerOf(application) >= 0;
  const withOwn = oncePerText((own) => new Map([...inherited, ...parseOptions(own.split(','))]));
  return (manifest) => {
    const { object } = manifest;
    const own = annotation(object, SYNC_OPTIONS);
    const options = own ? withOwn(own) : inherited;
    const wave = waveOf(object);
    return {
      manifest,
      unit,
      namespace: stringAt(object, 'metadata', 'namespace') || unit?.namespace,
      phase: phaseOf(object),
      wave,
      waves: (unit?.placement.waves ?? []).concat(wave),
      options,
      prune: removal(options.get('Prune'), prunes),
      cascade: removal(options.get('Delete'), cascades),
    };
  };
}

/** Places an object that no Application in sight deploys. */
export const place = placer();
