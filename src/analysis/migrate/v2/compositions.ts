import { type KubeObject, stringAt, valueAt, versionOf } from '../../../base/manifest/object';
import type { SchemaRegistry } from '../../schema/registry';
import { mapAt, take } from '../files/draft';
import { draftFrom, Revision } from '../files/revision';
import type { Tree } from '../files/tree';
import { COMPOSITION } from '../kinds';
import { isError, type Report } from '../report';
import type { CompositionCount } from '../types';
import { Equivalence } from './equivalence';
import { Functions } from './functions';
import { isResourcesMode } from './names';
import { PATCH_AND_TRANSFORM, PipelineConversion } from './pipeline';

const STORE_REF = 'publishConnectionDetailsWithStoreConfigRef';

/** v1 wrote this into every Composition, whether or not it had secret stores. */
const hasDefaultStore = (object: KubeObject): boolean => stringAt(object, 'spec', STORE_REF, 'name') === 'default';

function hasOldFields(object: KubeObject): boolean {
  return (
    isResourcesMode(object) ||
    ['resources', 'patchSets', 'environment'].some((key) => valueAt(object, 'spec', key) != null)
  );
}

/** A Composition that would not compose the same afterwards is reported and left as it is. */
export function convertCompositions(
  tree: Tree,
  known: SchemaRegistry,
  report: Report,
): { revision: Revision; count: CompositionCount } {
  const revision = new Revision(tree);
  const objects = tree.manifests.map(({ object }) => object);
  const schemas = known.with(objects);
  const old = tree.all(COMPOSITION).filter(({ object }) => hasOldFields(object));
  const functions = new Functions(revision);
  const equivalence = new Equivalence(old.length > 0 ? objects : [], schemas);
  let converted = 0;

  for (const manifest of old) {
    const draft = draftFrom(manifest);
    const conversion = new PipelineConversion(draft, schemas, (name) => functions.nameFor(manifest, name));
    const input = isResourcesMode(manifest.object) ? conversion.fromResources() : void conversion.fromPipeline();
    const errors = conversion.problems.filter(isError);
    const flaw = input && errors.length === 0 ? equivalence.flawOf(manifest.object, input) : undefined;
    if (flaw) {
      const fix = 'Mend that on v1 and run migrate again, or write this pipeline by hand.';
      errors.push({
        rule: 'not-converted',
        field: ['spec', 'resources'],
        message: `It is left as it is. ${flaw}`,
        fix,
      });
    }
    for (const problem of errors.length > 0 ? errors : conversion.problems) report.add(manifest, problem);
    if (errors.length > 0) continue;
    if (input) converted++;
    revision.replace(manifest, draft, input ? 'becomes a pipeline' : 'loses the fields that v2 has dropped');
    for (const name of conversion.functions) functions.install(manifest, name);
  }
  for (const manifest of functions.raised.has(PATCH_AND_TRANSFORM) ? tree.all(COMPOSITION) : []) {
    if (hasOldFields(manifest.object)) continue;
    const draft = draftFrom(manifest);
    const conversion = new PipelineConversion(draft, schemas, String);
    conversion.tidyInputs();
    for (const problem of conversion.problems) report.add(manifest, problem);
    if (conversion.problems.length > 0) revision.replace(manifest, draft, 'loses the fields that its function ignored');
  }
  for (const manifest of tree.all('EnvironmentConfig.apiextensions.crossplane.io')) {
    if (versionOf(manifest.object) !== 'v1alpha1') continue;
    revision.edit(manifest, 'moves to v1beta1').apiVersion = 'apiextensions.crossplane.io/v1beta1';
  }
  for (const manifest of tree.all(COMPOSITION).filter(({ object }) => hasDefaultStore(object))) {
    take(mapAt(revision.edit(manifest, `loses ${STORE_REF}, which held only the default`), 'spec'), STORE_REF);
  }
  const found = old.filter(({ object }) => isResourcesMode(object)).length;
  return { revision, count: { found, converted, trials: equivalence.trials } };
}
