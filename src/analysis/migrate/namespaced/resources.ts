import { EXTERNAL_NAME } from '../../../base/crossplane/managed';
import { type KubeObject, recordAt, stringAt } from '../../../base/manifest/object';
import type { Manifest } from '../../../base/manifest/read';
import { append, groupBy } from '../../gitops/collections';
import { canonical } from '../../plan/fields';
import { cloneDraft, mapAt } from '../files/draft';
import type { Draft } from '../files/revision';
import { controllerOf, nameOf } from '../kinds';
import { requireOwnSecrets, stop } from './adoption';
import { heirOf } from './api';
import { cautionAbout, cautionAboutUsages } from './cautions';
import { type Context, unlessStopped } from './context';
import { EXPORT_FIX, externalNameOf, statedName } from './external-names';
import { linksOf } from './links';
import { type HandOver, LET_GO } from './phases';
import { becomeTwin, isLegacyResource, missingTwin, twinOf } from './shapes';

const referredTo = (object: KubeObject): string[] =>
  linksOf(object).flatMap(({ target }) => stringAt(target, 'name') ?? []);

/** Undefined if an earlier run has made it. Throws `Stop`. */
function successorOf(manifest: Manifest, named: (name: string) => KubeObject[], context: Context): Draft | undefined {
  const { object } = manifest;
  const { namespace } = context;
  const twin = twinOf(object, context.schemas) ?? stop(missingTwin(object).message, missingTwin(object).fix);
  const next = heirOf(manifest);
  mapAt(next, 'metadata').namespace = namespace;
  const secretNamespaces = becomeTwin(next, twin);
  if (context.find(next)) return undefined;
  requireOwnSecrets(secretNamespaces, namespace, 'It');
  const name =
    statedName(context.exported.find(object)) ?? externalNameOf(object, referredTo(object).flatMap(named), false);
  if (!name)
    stop('Its external name is unknown, and going on would make a duplicate.', EXPORT_FIX, 'unknown-external-name');
  mapAt(next, 'metadata', 'annotations')[EXTERNAL_NAME] = name;
  cautionAbout(manifest, [next], context);
  return next;
}

function noteMovedSecret(manifest: Manifest, { namespace, report }: Context): void {
  const field = ['spec', 'writeConnectionSecretToRef', 'namespace'];
  const old = stringAt(manifest.object, ...field);
  if (!old || old === namespace) return;
  const message = `Its connection Secret moves from ${old} to ${namespace}, and the old one is deleted in the last step.`;
  report.add(manifest, {
    rule: 'not-proved',
    field,
    message,
    fix: `Pass --namespace ${old}, or copy the Secret to where it is read.`,
  });
}

function hasLetGo({ object }: Manifest): boolean {
  const { deletionPolicy, managementPolicies } = recordAt(object, 'spec');
  return canonical({ deletionPolicy, managementPolicies }) === canonical(LET_GO);
}

function noteLostRights(manifest: Manifest, { report }: Context): void {
  if (!hasLetGo(manifest)) return;
  report.add(manifest, {
    rule: 'behaves-differently',
    field: ['spec', 'managementPolicies'],
    message: 'It only observes, and so its successor will never do more.',
    fix: 'If the step keep of an earlier run made it so, run migrate on the files as they were before that.',
  });
}

function handOver(old: Manifest, successor: Draft): HandOver {
  const isKept = hasLetGo(old);
  return (stage) => {
    const { revision } = stage;
    if (stage.reached('remove-old')) revision.remove(old, 'goes, and its cloud resource stays');
    else if (!isKept)
      Object.assign(
        mapAt(revision.edit(old, stage.says({ keep: 'only observes, and never deletes' })), 'spec'),
        LET_GO,
      );
    if (!stage.reached('adopt')) return;
    const next = cloneDraft(successor);
    const spec = mapAt(next, 'spec');
    if (!stage.reached('take-control')) spec.managementPolicies = LET_GO.managementPolicies;
    if (!stage.reached('remove-old')) delete spec.writeConnectionSecretToRef;
    revision.addAfter(
      old,
      next,
      stage.says({ adopt: 'is new, and only observes', 'take-control': 'manages what it has adopted' }),
    );
  };
}

/** For each cluster-scoped managed resource that no XR composes. */
export function handOverResources(context: Context): HandOver[] {
  const legacy = context.tree.manifests.filter(({ object }) => isLegacyResource(object) && !controllerOf(object));
  const byName = groupBy(legacy, ({ object }) => nameOf(object));
  const named = (name: string): KubeObject[] => byName.get(name)?.map(({ object }) => object) ?? [];
  const moving = new Map<Manifest, Draft>();
  const stopped: Manifest[] = [];
  const referrers = new Map<string, Manifest[]>();
  for (const manifest of legacy) {
    const outcome = unlessStopped(manifest, context, () => ({ next: successorOf(manifest, named, context) }));
    if (!outcome) stopped.push(manifest);
    else if (outcome.next) moving.set(manifest, outcome.next);
    for (const name of referredTo(manifest.object)) append(referrers, name, manifest);
  }
  // A reference does not reach from a namespaced resource to a cluster-scoped one.
  for (const { object } of stopped) {
    for (const referrer of referrers.get(nameOf(object)) ?? []) {
      if (!moving.delete(referrer)) continue;
      stopped.push(referrer);
      const message = `It is not handed over. It refers to ${nameOf(object)}, which is not either.`;
      context.report.add(referrer, { rule: 'not-handed-over', message, fix: 'See what is reported for that.' });
    }
  }
  for (const manifest of moving.keys()) {
    noteMovedSecret(manifest, context);
    noteLostRights(manifest, context);
    cautionAboutUsages([manifest.object], context);
  }
  return Array.from(moving, ([old, next]) => handOver(old, next));
}
