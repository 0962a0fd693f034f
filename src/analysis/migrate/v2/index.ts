import { RELEASES } from '../../../base/crossplane/releases';
import type { KubeObject } from '../../../base/manifest/object';
import type { SchemaRegistry } from '../../schema/registry';
import { Revision } from '../files/revision';
import type { Tree } from '../files/tree';
import { CONTROLLER_CONFIG } from '../kinds';
import { Report } from '../report';
import type { CompositionCount, Proposal } from '../types';
import { convertCompositions } from './compositions';
import { reportDropped, reportPinned } from './dropped';
import { raiseEnvironmentFunctions } from './functions';
import { addFamilies, retireMonoliths } from './monolith';
import { nameResources } from './names';
import { qualifyPackages } from './packages';
import { convertControllerConfigs } from './runtime-configs';

/** v1.20, and then one minor release at a time. */
export function upgradePath(): string[] {
  const minor = Number(RELEASES.crossplane.version.split('.')[1]);
  return ['v1.20', ...Array.from({ length: minor + 1 }, (_, each) => `v2.${each}`)];
}

function convertOthers(tree: Tree, report: Report): Revision {
  const revision = new Revision(tree);
  convertControllerConfigs(revision, report);
  qualifyPackages(revision, report);
  return revision;
}

/** `plan` takes any object that leaves Git for a loss. A ControllerConfig that has an heir is none. */
function withoutControllerConfigs(tree: Tree): Tree {
  const revision = new Revision(tree);
  for (const manifest of tree.all(CONTROLLER_CONFIG)) revision.remove(manifest, '');
  return revision.result();
}

/**
 * The first stage: all that v2 needs in order to run. `plan` runs pipelines only, so it is given the converted
 * Compositions on both sides of a step. That they compose what the old ones did is shown as they are converted.
 */
export function prepareForV2(
  input: Tree,
  { schemas, exported, report }: { schemas: SchemaRegistry; exported: readonly KubeObject[]; report: Report },
): { steps: Proposal[]; compositions: CompositionCount } {
  reportDropped(input, report);
  const naming = nameResources(input);
  const named = naming.result();
  const adding = addFamilies(named, exported, report);
  const withFamilies = adding.result();
  const { revision: converting, count } = convertCompositions(withFamilies, schemas, report);
  if (count.converted > 0) reportPinned(input, report);
  const converted = converting.result();
  const packages = retireMonoliths(converted);
  raiseEnvironmentFunctions(packages);
  const retired = packages.result();
  const others = convertOthers(retired, report);
  const result = others.result();

  const first =
    withFamilies === named ? converted : convertCompositions(named, schemas, new Report(input)).revision.result();
  const steps: Proposal[] = [
    {
      name: 'name-resources',
      on: 'v1',
      does: 'Names the resources of each Composition, so that a pipeline can find those that exist.',
      waitFor: 'Each composed resource has the annotation crossplane.io/composition-resource-name.',
      edits: naming.edits,
      tree: named,
      planned: [first, first],
    },
    {
      name: 'add-family',
      on: 'v1',
      does: 'Installs the provider family, inactive, so that the CRDs outlive the monolithic provider.',
      waitFor:
        'In "kubectl get providerrevisions" each new revision is Healthy and Inactive, and it is among the owners of its CRDs.',
      edits: adding.edits,
      tree: withFamilies,
      planned: [first, converted],
    },
    {
      name: 'ready-for-v2',
      on: 'v1',
      does: 'Replaces all that v2 has dropped.',
      waitFor: 'Each Provider and Function is Healthy, and each XR is Synced and Ready.',
      edits: [...converting.edits, ...packages.edits, ...others.edits],
      tree: result,
      planned: [withoutControllerConfigs(retired), withoutControllerConfigs(result)],
    },
  ];
  return { steps: steps.filter(({ edits }) => edits.length > 0), compositions: count };
}
