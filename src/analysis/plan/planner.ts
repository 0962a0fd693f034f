import { identityOf, type KubeObject } from '../../base/manifest/object';
import { type ReadResult, readManifestsInMemory, requireReadable } from '../../base/manifest/read';
import { type Context, draftsOf } from './actions';
import { changesOf, type OpenChange } from './changes';
import { expand } from './claims';
import { Cloud } from './cloud';
import { Composer, type Composers, isPlatformObject } from './composer';
import { Fates } from './fates';
import { OtherFiles } from './files';
import { flagAccess } from './flags/access';
import { flagDefinitions, flagNamespaces } from './flags/definitions';
import { deliveryJudge } from './flags/delivery';
import { flagLifecycles } from './flags/lifecycle';
import { flagNeeds } from './flags/needs';
import { Owners } from './flags/owners';
import { withRenames } from './flags/renames';
import { flagRetirements } from './flags/retirement';
import { Hypotheses } from './hypothetical';
import { borrowed, cascade, distinct, exportedIn, lentBy, residentsOf } from './residents';
import { hasUnits, isHubSite, type Site, sitesOf } from './sites';
import { type Draft, objectOf, objectsOn, type Subject, withComposed } from './subject';
import type { ClusterFlag, ManualStep } from './types';
import type { Batch } from './versions/batches';

/** A site whose claims have been rendered. */
interface Rendered extends Context {
  readonly site: Site;
  /** What it takes from other sites. */
  readonly others: readonly Subject[];
  /** With what is composed. */
  readonly subjects: readonly Subject[];
}

function contextOf(subjects: readonly Subject[], composers: Composers): Context {
  const cloudOn = (side: keyof Composers): Cloud => new Cloud(objectsOn(side, subjects), composers[side].schemas);
  return { composers, clouds: { before: cloudOn('before'), after: cloudOn('after') } };
}

function render(site: Site, residents: readonly Subject[], others: readonly Subject[]): Rendered {
  const all = [...others, ...residents];
  cascade(residents, all);
  const composers = { before: new Composer(objectsOn('before', all)), after: new Composer(objectsOn('after', all)) };
  // A namespace can be composed too, and a claim in it can compose another.
  for (let pending = residents; pending.length > 0;) {
    for (const subject of pending) expand(subject, composers);
    const subjects = withComposed(residents);
    pending = cascade(subjects, [...others, ...subjects]);
  }
  const subjects = withComposed(residents);
  return { site, others, subjects, ...contextOf([...others, ...subjects], composers) };
}

/** What tells which account a resource is in: configs and the like. */
function surroundingsOf({ clouds, others, subjects }: Rendered): Subject[] {
  return [...others, ...subjects].filter(
    (each) =>
      !each.owner && !each.composed && !isPlatformObject(objectOf(each)) && !clouds.before.isManaged(objectOf(each)),
  );
}

/** What the change does to one claim that nobody wrote. */
function tryClaim(claim: Subject, composers: Composers, surroundings: readonly Subject[]): Draft[] {
  expand(claim, composers);
  const own = withComposed([claim]);
  const context = contextOf([...surroundings, ...own], composers);
  flagLifecycles(own, context.clouds);
  flagAccess(own);
  return withRenames(
    own.flatMap((subject) => draftsOf(subject, context)),
    context.clouds,
  );
}

/** Plans one batch after another, and gathers the results. */
export class Planner {
  public readonly changes: OpenChange[] = [];
  public readonly flags: ClusterFlag[] = [];
  public readonly steps: ManualStep[] = [];
  public readonly owners = new Owners();

  /** `label` goes before the path of a file of the head in a message. */
  constructor(
    private readonly exported: readonly KubeObject[],
    private readonly label: string,
  ) {}

  public add(batch: Batch): void {
    const [base, head] = [readManifestsInMemory(batch.base), readManifestsInMemory(batch.head)];
    requireReadable({ ...head, findings: head.findings.map((each) => ({ ...each, file: this.label + each.file })) });
    const files = new OtherFiles(batch);
    for (const step of files.steps()) this.steps.push(step);
    for (const draft of files.doubts(base, head)) {
      this.changes.push(...changesOf([draft], files.clusterOf(draft.subject.file ?? ''), []));
    }

    const sites = sitesOf(base, head);
    const rendered = this.renderAll(sites, head, files);
    const judge = deliveryJudge(sites);
    const hypotheses = new Hypotheses();
    const drafted = rendered.map((each) => {
      each.subjects.forEach(judge);
      const drafts = this.draftsFor(each, files);
      hypotheses.witness(each.subjects, drafts);
      return { each, drafts };
    });
    for (const { each, drafts } of drafted) {
      let surroundings: Subject[] | undefined;
      const trial = (claim: Subject): Draft[] =>
        tryClaim(claim, each.composers, (surroundings ??= surroundingsOf(each)));
      const guessed = each.subjects.flatMap((subject) => [...hypotheses.about(subject, each, trial)]);
      this.record(each, [...drafts, ...guessed]);
    }
  }

  private renderAll(sites: readonly Site[], head: ReadResult, files: OtherFiles): Rendered[] {
    const fates = new Fates(sites, head, (file) => files.isByHand(file));
    const inGit = sites.map((site) => ({ site, own: residentsOf(site, fates) }));
    let lent: Subject[] | undefined;
    const lend = (): Subject[] => (lent ??= distinct(inGit.flatMap(({ site, own }) => lentBy(site, own))));
    const loose = inGit.flatMap(({ site, own }) => (hasUnits(site) ? [] : own));
    const inSomeFolder = new Set(objectsOn('before', loose).map(identityOf));
    return inGit.map(({ site, own }) => {
      const others = borrowed(site, own, lend);
      // A claim that Git has in another folder is planned there.
      const strangers = this.exported.filter((claim) => !inSomeFolder.has(identityOf(claim)));
      const exported = exportedIn(own, strangers);
      const adopted = new Set(objectsOn('after', exported));
      return render(site, [...own.filter(({ after }) => !after || !adopted.has(after)), ...exported], others);
    });
  }

  private draftsFor(rendered: Rendered, files: OtherFiles): Draft[] {
    const { subjects, clouds } = rendered;
    flagLifecycles(subjects, clouds);
    flagAccess(subjects);
    flagNeeds(subjects, rendered);
    flagDefinitions(subjects, rendered);
    flagNamespaces(subjects, rendered);
    flagRetirements(subjects);
    // What is applied by hand is listed as a step, unless it is a danger too.
    const isStep = (subject: Subject): boolean =>
      files.isByHand(subject.file ?? '') &&
      !subject.doubt &&
      objectOf(subject).apiVersion.match(
        /^(?:(?:argoproj\.io|core\.cs\.sap\.com|source\.toolkit\.fluxcd\.io)\/|v1$)/,
      ) !== null;
    const drafts = subjects.filter((subject) => !isStep(subject)).flatMap((subject) => draftsOf(subject, rendered));
    return withRenames(drafts, clouds);
  }

  private record({ site, subjects, others, clouds }: Rendered, drafts: readonly Draft[]): void {
    const cluster = site.name;
    const changes = changesOf(drafts, cluster, [...others, ...subjects], (object) => clouds.after.isManaged(object));
    const shown = new Map<Subject, OpenChange>();
    for (const [index, change] of changes.entries()) {
      this.changes.push(change);
      const subject = drafts[index]?.subject;
      if (subject && !shown.has(subject)) shown.set(subject, change);
    }
    this.owners.add(cluster, subjects, clouds, shown);
    if (cluster !== undefined && site.deployments.after.length === 0 && !isHubSite(site)) {
      const message =
        'The cluster is disabled or removed: its Applications or Components lose their folders. What is left over runs on and costs money. ' +
        'To retire it, remove its claims first.';
      this.flags.push({ code: 'cluster-disabled', cluster, message });
    }
  }
}
