import { expect, test } from 'vitest';
import { drawGraph, graphOf } from '../../../src/analysis/graph';
import { readManifestsInMemory } from '../../../src/base/manifest/read';

const component = (name: string, ...after: string[]): [string, string] => [
  `${name}.json`,
  JSON.stringify({
    apiVersion: 'core.cs.sap.com/v1alpha1',
    kind: 'Component',
    metadata: { name, namespace: 'flux-system' },
    spec: { sourceRef: { fluxOciRepository: { name } }, dependencies: after.map((other) => ({ name: other })) },
  }),
];

test('Components with no root are drawn in the order of their dependencies', () => {
  const graph = graphOf(readManifestsInMemory(new Map([component('configs', 'providers'), component('providers')])));

  expect(drawGraph(graph, 'text')).toMatch(/\[wave 0, gate] providers.*\[wave 1] configs/s);
  expect(drawGraph(graph, 'mermaid')).toContain('b0 -->|"once healthy"| b1');
});
