import { InputError } from '../../../base/errors';
import type { Finding } from '../../../base/manifest/finding';
import { type ObjectRef, refOf } from '../../../base/manifest/object';
import {
  type Manifest,
  manifestOf,
  readManifests,
  type ReadResult,
  requireReadable,
} from '../../../base/manifest/read';
import { checkManifests } from '../../check';
import { unknownKind } from '../../check/rules/schema/kinds';
import type { KubeconfigOptions } from '../../live/kubeconfig';
import { deleteCommand } from './commands';
import { placed, staticKeysIn } from './keys';
import { type Age, ageFinder, TIERS } from './leftovers';
import { readInstall } from './live';
import type { RemovalStep, Retirement, StaticKey } from './types';
import { usersIn } from './uses';

export type { Leftover, Placed, Retirement, StaticKey } from './types';

const REVOKE = 'Revoke the keys, once nothing else signs in with them. Deleting a Secret revokes nothing.';

const refsOf = (manifests: readonly Manifest[]): ObjectRef[] => manifests.map(({ object }) => refOf(object));

function keySteps(keys: readonly StaticKey[], context: string | undefined): RemovalStep[] {
  const secrets = keys.map(({ heldBy }) => heldBy.object).filter(({ kind }) => kind === 'Secret');
  return [
    { does: REVOKE, commands: keys.flatMap(({ revoke }) => revoke) },
    {
      does: 'Delete the Secrets that held them.',
      commands: secrets.flatMap((secret) => deleteCommand(secret, context)),
    },
  ];
}

function retirementOf(manifests: readonly Manifest[], unread: readonly string[], context?: string): Retirement {
  const ageOf = ageFinder(manifests.map(({ object }) => object));
  const usersOf = usersIn(manifests);
  const tiers = Object.keys(TIERS);
  const old = manifests
    .flatMap((manifest): { manifest: Manifest; age: Age; users: Manifest[] }[] => {
      const age = ageOf(manifest.object);
      return age ? [{ manifest, age, users: usersOf(manifest) }] : [];
    })
    .sort((a, b) => tiers.indexOf(a.age.tier) - tiers.indexOf(b.age.tier));

  // What is needed by something that stays, stays too.
  const going = new Set(old.map(({ manifest }) => manifest));
  const staying = (users: readonly Manifest[]): Manifest[] => users.filter((user) => !going.has(user));
  for (let before = Infinity; going.size < before;) {
    before = going.size;
    for (const { manifest, users } of old) if (staying(users).length > 0) going.delete(manifest);
  }

  const goingObjects = new Set(Array.from(going, ({ object }) => object));
  const keys = staticKeysIn(manifests, (user) => !goingObjects.has(user));
  const unneeded = keys.filter(({ neededBy }) => neededBy.length === 0);
  const removals = Object.entries(TIERS).map(([tier, does]) => {
    const own = old.filter(({ manifest, age }) => age.tier === tier && !age.isOwned && going.has(manifest));
    return {
      does,
      commands: refsOf(own.map(({ manifest }) => manifest)).flatMap((ref) => deleteCommand(ref, context)),
    };
  });
  return {
    leftovers: old.map(({ manifest, age, users }) => ({
      ...placed(manifest),
      why: age.why,
      usedBy: refsOf(users),
      neededBy: refsOf(staying(users)),
    })),
    keys,
    order: [...removals, ...keySteps(unneeded, context)]
      .map(({ does, commands }) => ({ does, commands: [...new Set(commands)] }))
      .filter(({ commands }) => commands.length > 0),
    unread,
  };
}

const placeOf = (file?: string, line?: number): string => [file, line].filter(Boolean).join(':');

/** An object of a kind that does not exist may have been meant as a config or a Secret. */
function misspeltIn(read: ReadResult, paths: readonly string[]): Finding[] {
  const ageOf = ageFinder([]);
  // An old provider may well have kinds that the pinned one lacks.
  const manifests = read.manifests.filter(({ object }) => !ageOf(object));
  return checkManifests({ ...read, manifests }, {}, paths).findings.filter(({ rule }) => rule === unknownKind.id);
}

/**
 * What is left of an old install in these files, and how to remove it.
 *
 * @throws InputError if a path cannot be read, or there is no manifest.
 */
export function planRetirement(paths: readonly string[]): Retirement {
  const read = readManifests(paths);
  const unread = [
    ...read.findings
      .filter(({ severity }) => severity === 'error')
      .map(({ file, line, message }) => `${placeOf(file, line)}: ${message}`),
    ...misspeltIn(read, paths).map(
      ({ file, line, message, fix }) =>
        `${placeOf(file, line)}: ${message} ${fix === unknownKind.fix ? 'Correct the kind or the group.' : fix}`,
    ),
    ...read.skipped
      .filter(({ reason }) => reason === 'template')
      .map(({ file }) => `${file}: It is a template. Give migrate what "helm template" prints.`),
  ];
  if (read.manifests.length === 0) requireReadable(read);
  if (read.manifests.length + unread.length === 0) {
    throw new InputError(`There is no manifest in ${paths.join(', ')}. Name the files or folders that hold your YAML.`);
  }
  return retirementOf(read.manifests, unread);
}

/**
 * What is left of an old install in a live cluster, which is only read.
 *
 * @throws InputError if the cluster cannot be reached.
 */
export async function planClusterRetirement(options: KubeconfigOptions): Promise<Retirement> {
  const { objects, unread } = await readInstall(options);
  return retirementOf(
    objects.map((object) => manifestOf(object)),
    unread,
    options.context,
  );
}
