import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { valueAt } from '../../base/manifest/object';
import { VENDOR_FOLDER } from '../toolchain';

export interface Installed {
  readonly folder: string;
  readonly version: string;
}

/** How a new project depends on the crosswave that made it. */
export interface Dependency {
  readonly spec: string;
  /** The file in the project that `spec` names, and that `pack` must fill. */
  readonly archive?: string;
}

/** npm's record of what it put in node_modules. A global install, a link and other package managers leave none. */
function lockEntry({ folder, version }: Installed): { resolved?: string } | undefined {
  const lock = join(dirname(folder), '.package-lock.json');
  if (!existsSync(lock)) return undefined;
  const entry = valueAt(JSON.parse(readFileSync(lock, 'utf8')), 'packages', `node_modules/${basename(folder)}`);
  return valueAt(entry, 'version') === version ? (entry as { resolved?: string }) : undefined;
}

/** Whether the address also works on a colleague's machine and in CI, and holds no credential. */
function isShareable(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, username, password, search } = new URL(address);
  if (password || search) return false;
  return protocol === 'git+ssh:' || (!username && /^(?:git|(?:git\+)?https?):$/.test(protocol));
}

export function dependencyOn(installed: Installed): Dependency {
  const { version } = installed;
  const entry = lockEntry(installed);
  if (entry) {
    const { resolved } = entry;
    const isReleased = resolved === undefined || /^https?:.*\/crosswave\/-\/[^/]+\.tgz$/.test(resolved);
    if (isReleased) return { spec: version };
    // npm has put the commit in the place of a branch or a tag.
    if (isShareable(resolved)) return { spec: resolved };
  }
  const archive = `${VENDOR_FOLDER}/crosswave-${version}.tgz`;
  return { spec: `file:${archive}`, archive };
}

/** The package as npm installs it. `npm pack` would run its build, which an installed copy lacks the source for. */
export function pack({ folder }: Installed): Promise<Buffer> {
  const files = ['package.json', 'README.md', 'lib'].filter((file) => existsSync(join(folder, file)));
  const filter = (path: string): boolean => !path.endsWith('.tsbuildinfo');
  return buffer(create({ cwd: folder, prefix: 'package', gzip: true, portable: true, noMtime: true, filter }, files));
}
