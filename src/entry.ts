// What `require('crosswave')` runs: the API of index.ts, with the code that a synth never needs loaded on first use.

import type * as Index from './index';

type Api = typeof Index;

function onDemand(name: keyof Api): (...args: unknown[]) => unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- these functions are half of the library's code
  return (...args) => ((require('./index') as Api)[name] as (...args: unknown[]) => unknown)(...args);
}

export * from './core';
export const plan = onDemand('plan');
export const audit = onDemand('audit');
export const auditCluster = onDemand('auditCluster');
export const status = onDemand('status');
export const statusTree = onDemand('statusTree');
export const verify = onDemand('verify');
export const teardown = onDemand('teardown');
export const graph = onDemand('graph');
export const drawGraph = onDemand('drawGraph');
export const importTypes = onDemand('importTypes');
export const migrate = onDemand('migrate');
export const planRetirement = onDemand('planRetirement');
export const planClusterRetirement = onDemand('planClusterRetirement');
