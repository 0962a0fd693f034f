import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CORE_SCHEMA, load } from 'js-yaml';
import { ROOT } from '../../support/files';
import type { Live } from './api';

/** A path in the read-only folder that holds the rig and upstream's CRDs. */
export function sharedPath(...parts: string[]) {
  const path = resolve(ROOT, process.env.CROSSWAVE_SHARED ?? '../shared', ...parts);
  if (!existsSync(path)) throw new Error(`${path} is missing. Set CROSSWAVE_SHARED to the folder with rig/ and crds/.`);
  return path;
}

let crdFiles: Map<string, { project: string; path: string }> | undefined;

/** Upstream names each file `<group>_<plural>.yaml`, so the index needs no parsing. */
function crdIndex() {
  crdFiles ??= new Map(
    readdirSync(sharedPath('crds'), { recursive: true, encoding: 'utf8' }).flatMap((file) => {
      const [, project, group, plural] = /^(.+)@.+\/(.+)_(.+)\.yaml$/.exec(file) ?? [];
      return project ? [[`${plural}.${group}`, { project, path: join(sharedPath('crds'), file) }] as const] : [];
    }),
  );
  return crdFiles;
}

export function matchesGlob(glob: string, name: string) {
  return new RegExp(`^${glob.replaceAll('.', '\\.').replaceAll('*', '.*').replaceAll('?', '.')}$`).test(name);
}

/** The CRD names that match a project (`crossplane`) or a glob over names (`*.iam.aws.m.upbound.io`). */
export function crdNames(pattern: string) {
  return [...crdIndex()]
    .filter(([name, { project }]) => project === pattern || matchesGlob(pattern, name))
    .map(([name]) => name);
}

export function readCrd(name: string) {
  return load(readFileSync(crdIndex().get(name)!.path, 'utf8'), { schema: CORE_SCHEMA }) as Live;
}
