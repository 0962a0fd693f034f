import { join, resolve } from 'node:path';
import { Renderer } from '../../src/analysis/render';
import { readManifestsOrThrow } from '../../src/base/manifest/read';
import { oracleInput, oraclePath } from '../live/oracle/oracle';
import { measureCommand, reportRatio } from './measure';

const ROOT = resolve(__dirname, '../..');
const CLAIMS = 1000;
const RUNS = 5;
const RESOURCE_NAME = 'crossplane.io/composition-resource-name';

// The whole pipeline, with the XRD's defaults and validation. The oracle only executes and decodes.
const RENDER = `
  const { Renderer } = require('./lib/src/analysis/render');
  const { from, cases } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
  const renderer = new Renderer(from);
  for (const one of cases) if (Object.keys(renderer.render(one).resources).length !== 3) process.exit(1);`;

const from: any[] = readManifestsOrThrow([join(ROOT, 'dist/pilot-eks/compositions')]).map(({ object }) => object);
const { template } = from.find(({ kind }) => kind === 'Composition').spec.pipeline[0].input.inline;

const renderer = new Renderer(from);
// Each claim at rest, so that every resource is rendered.
const cases = Array.from({ length: CLAIMS }, (_, index) => {
  const xr = {
    apiVersion: 'platform.acme.io/v1alpha1',
    kind: 'IamRole',
    metadata: { name: `app-${index}`, namespace: `team-${index % 50}` },
    spec: { serviceAccountName: `app-${index}`, access: ['read-artifacts'] },
  };
  return { xr, observed: renderer.render({ xr, settle: true }).observed.filter(({ kind }) => kind !== xr.kind) };
});
const inputs = cases.map(({ xr, observed }) => ({
  observed: {
    composite: { resource: xr },
    resources: Object.fromEntries(
      observed.map((resource) => [resource.metadata!.annotations![RESOURCE_NAME], { resource }]),
    ),
  },
}));

const seconds = (command: string[], input: string) => measureCommand(command, { cwd: ROOT, input }).seconds;
// In turns, so that a change in the machine's load falls on both.
const pairs = Array.from({ length: RUNS }, () => ({
  ours: seconds([process.execPath, '-e', RENDER], JSON.stringify({ from, cases })),
  go: seconds([oraclePath(), '-quiet'], oracleInput([{ template, inputs }])),
})).sort((a, b) => a.ours / a.go - b.ours / b.go);
const { ours, go } = pairs[Math.floor(RUNS / 2)]!;
reportRatio(`${CLAIMS} IamRole claims, ours / Go`, ours, go, 3);
