// In a team's own repository, the Application that deploys the input is among what is given beside it.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { tenantOf } from '../../base/crossplane/organisation';
import { stringAt } from '../../base/manifest/object';
import type { Manifest, ReadResult } from '../../base/manifest/read';
import type { Guest } from '../gitops';
import { isArgoCd, repositoryKey } from '../gitops/argocd/application';
import { folderOf, joinPath, upwardsFrom } from '../gitops/folders';
import { folderAt, type Mount, segmentsOf } from '../gitops/mount';

const sourceOf = ({ object }: Manifest, field: string): string => stringAt(object, 'spec', 'source', field) ?? '';
const repositoryOf = (application: Manifest): string => repositoryKey(sourceOf(application, 'repoURL'));

/** Empty outside a repository, and without git. */
function askGit(folder: string, ...args: string[]): string {
  const { status, stdout } = spawnSync('git', ['-C', folder, ...args], { encoding: 'utf8' });
  return status === 0 ? stdout.trim() : '';
}

/** The input may start below the Application's folder. */
function mountFor(application: Manifest, { prefix, folder }: Mount): Mount | undefined {
  const path = segmentsOf(sourceOf(application, 'path'));
  const shared = prefix.slice(0, path.length);
  return shared.every((segment, index) => segment === path[index]) ? { prefix: shared, folder } : undefined;
}

function manifestsOf({ application, mount }: Guest, { manifests }: ReadResult): Manifest[] {
  const folder = folderAt(mount, sourceOf(application, 'path')) ?? '';
  return manifests.filter((manifest) => upwardsFrom(folderOf(manifest)).includes(folder));
}

/** With no remote to go by, as in a fork or an archive, the files must leave no doubt. */
function byContent(candidates: readonly Guest[], input: ReadResult): Guest[] {
  const fitting = candidates.filter((guest) => {
    const stated = manifestsOf(guest, input).flatMap(({ object }) => object.metadata?.namespace ?? []);
    const own = stringAt(guest.application.object, 'spec', 'destination', 'namespace') ?? '';
    return stated.length === 0 || stated.includes(own);
  });
  return new Set(fitting.map(({ application }) => tenantOf(application.object))).size === 1 ? fitting : [];
}

/** The Applications of teams, among `references`, that deploy what was read from `paths`. */
export function teamApplicationsFor(
  input: ReadResult,
  references: readonly Manifest[],
  paths: readonly string[] = [],
): Guest[] {
  const applications = references.filter(({ object }) => isArgoCd(object, 'Application'));
  const platforms = new Set(applications.filter(({ object }) => !tenantOf(object)).map(repositoryOf));
  const ofTeams = applications.filter((one) => tenantOf(one.object) && !platforms.has(repositoryOf(one)));
  if (ofTeams.length === 0) return [];
  const projectOf = (application: Manifest): Manifest | undefined =>
    references.find(
      (one) =>
        isArgoCd(one.object, 'AppProject') &&
        one.object.metadata?.name === stringAt(application.object, 'spec', 'project'),
    );

  const given = paths
    .filter((path) => path !== '-')
    .map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
  const folders = new Set(given.map((folder) => joinPath(folder.replaceAll(sep, '/'))));
  const outermost = [...folders].filter(
    (one) =>
      !upwardsFrom(one)
        .slice(1)
        .some((above) => folders.has(above)),
  );
  return outermost.flatMap((folder) => {
    const remotes = askGit(folder, 'remote', '--verbose').split(/\s+/).filter(Boolean).map(repositoryKey);
    const here = { prefix: segmentsOf(askGit(folder, 'rev-parse', '--show-prefix')), folder };
    const candidates = ofTeams
      .flatMap((application) => {
        const mount = mountFor(application, here);
        return mount ? { application, mount, project: projectOf(application) } : [];
      })
      .filter((guest) => manifestsOf(guest, input).length > 0);
    const isKnown = applications.some((application) => remotes.includes(repositoryOf(application)));
    return isKnown
      ? candidates.filter(({ application }) => remotes.includes(repositoryOf(application)))
      : byContent(candidates, input);
  });
}
