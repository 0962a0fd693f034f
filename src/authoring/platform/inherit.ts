import type { IConstruct } from 'constructs';
import { familyOf, isPinned, isReleaseTag } from '../../base/crossplane/packages';
import { releaseOf, RELEASES } from '../../base/crossplane/releases';
import { isRecord, type JsonRecord } from '../../base/manifest/object';
import { addFinding } from '../../synth/construct-findings';
import { checkProp } from '../resource/props';
import { EXPECTATIONS, SETTING_NAMES } from './setting-forms';
import type { ResolvedSettings, Settings, Versions } from './settings';

function versionMistake(name: string, version: string): { rule: string; message: string; fix: string } | undefined {
  const pinned = releaseOf(familyOf(name) ?? name)?.version;
  if (!pinned) {
    return {
      rule: 'props/unknown',
      message: `No release is named "${name}".`,
      fix: `Use a family's member or one of: ${Object.keys(RELEASES).join(', ')}. Give other packages by their full reference.`,
    };
  }
  const [tag = '', digest] = version.split('@');
  if (!isReleaseTag(tag) || !isPinned({ tag, digest }) || (name === 'crossplane' && digest !== undefined)) {
    return {
      rule: 'package/not-pinned',
      message: `"${version}" is not one exact release of ${name}, so two clusters could install different code.`,
      fix: `Name a release such as "${pinned}"${name === 'crossplane' ? '' : ', with or without "@sha256:…" after it'}.`,
    };
  }
  if (familyOf(name) && /^v?[01]\./.test(version)) {
    return {
      rule: 'package/provider-version',
      message: `${name} ${tag} has no namespaced kinds, so neither the pinned config nor the probe could be applied.`,
      fix: `Use a release from v2 on, such as "${pinned}".`,
    };
  }
  if (name !== 'crossplane' || /^v?2\./.test(version)) return undefined;
  return {
    rule: 'package/crossplane-version',
    message: `Crossplane ${version} is not v2, and cannot run what crosswave writes.`,
    fix: `Use a v2 release such as "${pinned}". Upgrade a cluster to v1.20 first, then one minor release at a time.`,
  };
}

function checkVersions(owner: IConstruct, field: string, versions: Versions): Versions {
  const sound = Object.entries(versions).filter(([name, version]) => {
    if (version === undefined) return false;
    const mistake = versionMistake(name, String(version));
    if (mistake) addFinding(owner, { ...mistake, field: `${field}.${name}` });
    return !mistake;
  });
  // Packages are tagged with a "v", which the chart's version loses again.
  return Object.fromEntries(sound.map(([name, version]) => [name, String(version).replace(/^v?/, 'v')]));
}

function mergeValues(base: unknown, override: unknown): unknown {
  if (!isRecord(base) || !isRecord(override)) return override === undefined ? base : override;
  const keys = Object.keys({ ...base, ...override });
  return Object.fromEntries(keys.map((key) => [key, mergeValues(base[key], override[key])]));
}

/** `inherited` with what `props` overrides. Mistakes are recorded on `owner`, under `prefix`. */
export function inherit(
  owner: IConstruct,
  inherited: ResolvedSettings,
  props: Settings,
  prefix = '',
): ResolvedSettings {
  const given = SETTING_NAMES.filter((name) => props[name] !== undefined);
  const own = Object.fromEntries(
    given.map((name) => [name, checkProp<unknown>(owner, prefix + name, props[name], EXPECTATIONS[name])]),
  ) as Settings;
  return {
    ...inherited,
    ...own,
    versions: { ...inherited.versions, ...checkVersions(owner, `${prefix}versions`, own.versions ?? {}) },
    helmValues: mergeValues(inherited.helmValues, own.helmValues) as JsonRecord,
  };
}
