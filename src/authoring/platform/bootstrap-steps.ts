import type { BootstrapStep } from '../../synth/output';
import type { Cluster } from './cluster';
import type { Derivation } from './derive';

/** What is done by hand for a new cluster, in order. `modules` are the folders of its Terraform. */
export function bootstrapSteps(
  cluster: Cluster,
  { pins, steps }: Derivation,
  modules: readonly string[],
): BootstrapStep[] {
  const folders = modules.map((folder) => `\`${folder}/\``).join(', ');
  const identity = `Make the controller's identity: from your own Terraform, call ${folders} as ${modules.length > 1 ? 'modules' : 'a module'} and apply.`;
  const texts = [
    ...(modules.length > 0 ? [identity] : []),
    ...new Set(pins.flatMap(({ account }) => account.nextStep ?? [])),
  ];
  return [...texts.map((text) => ({ text })), ...(cluster.account?.isPending ? [] : steps)];
}
