import type { MigratedApp, MigrateOptions, MigrateResult, Migration } from '../../analysis/migrate';
import { Revision } from '../../analysis/migrate/files/revision';
import { isKind, PROVIDER } from '../../analysis/migrate/kinds';
import { writeMigration } from '../../analysis/migrate/output';
import { judgePlan, planBetween } from '../../analysis/migrate/proof';
import { Report } from '../../analysis/migrate/report';
import { LocalCluster } from '../../authoring';
import { identityOf, type ObjectRef } from '../../base/manifest/object';
import { platformFiles, type Surroundings } from '../../codegen/platform';
import { contentsOf } from '../../codegen/platform/contents';
import { Needs } from '../../codegen/platform/needs';
import { cloudNamed } from '../init/clouds';
import { trySynth } from './trial';

const identityOfRef = ({ name, namespace, ...type }: ObjectRef): string =>
  identityOf({ ...type, metadata: { name, namespace } });

function surroundingsFor({ cloud }: Needs): Surroundings {
  const starter = cloud && cloudNamed(cloud);
  const facts = Object.entries(starter?.facts ?? {}).map(([name, { placeholder }]) => [name, placeholder] as const);
  return {
    clusterClass: (starter?.cluster ?? LocalCluster).name,
    platform: { name: 'platform', repoUrl: 'https://git.example.com/platform.git' },
    cluster: { environment: 'prod', ...Object.fromEntries(facts) },
    lackingConfig: new Set(),
  };
}

/** Writes the result of a migration as a program, runs that, and plans the move from the YAML to its output. */
export function migratedApp({ start, result }: Migration): MigratedApp {
  const report = new Report(start);
  const contents = contentsOf(result, report);
  const needs = new Needs(contents);
  const surroundings = surroundingsFor(needs);
  let files = platformFiles(result, contents, needs, surroundings);
  let trial = trySynth(files);

  // A config that is out of sight must not be made up: ours would overwrite the real one.
  const lacking = trial.errors.flatMap(({ rule, object }) =>
    rule === 'identity/config-missing' && object ? identityOfRef(object) : [],
  );
  if (lacking.length > 0) {
    files = platformFiles(result, contents, needs, { ...surroundings, lackingConfig: new Set(lacking) });
    trial = trySynth(files);
  }
  const byIdentity = new Map(result.manifests.map((manifest) => [identityOf(manifest.object), manifest]));
  for (const { rule, object, message, fix } of trial.errors) {
    const problem = {
      rule: 'not-proved',
      message: `Synth refuses the TypeScript, for ${rule}: ${message}`,
      fix,
    } as const;
    const manifest = object && byIdentity.get(identityOfRef(object));
    if (manifest) report.add(manifest, problem);
    else report.addAt(undefined, undefined, problem);
  }
  if (needs.cloud && !contents.objects.some(({ object }) => isKind(object, PROVIDER))) {
    report.addAt(undefined, undefined, {
      rule: 'behaves-differently',
      message:
        'The input has no Provider, so the Platform derives them. Beside those that the cluster has, they would clash.',
      fix: 'Give migrate your Providers and their configs too.',
    });
  }

  const carried = new Revision(result);
  for (const manifest of contents.leftOut) carried.remove(manifest, '');
  const plan = trial.dist && planBetween(carried.result(), trial.dist);
  if (plan) judgePlan('typescript', plan, result, report);
  return { files, plan, findings: report.findings };
}

/**
 * Writes the commits that take manifests from Crossplane v1 to v2 to a new or empty folder, and checks and plans them.
 * The input is never changed.
 *
 * @throws InputError if a path or the cluster cannot be read, there is no manifest, or `out` holds something.
 */
export function migrate(paths: readonly string[], out: string, options: MigrateOptions = {}): Promise<MigrateResult> {
  return writeMigration(paths, out, options, migratedApp);
}
