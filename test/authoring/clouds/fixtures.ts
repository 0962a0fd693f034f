import { type Cluster, type Finding, FindingsError, type Platform } from 'crosswave';
import type { ControllerNeeds } from '../../../src/authoring/clouds/permissions';
import { readFiles, tempFolder } from '../../support/files';
import * as sample from '../../support/platform';

export const { newPlatform } = sample;
export const ACCOUNT = sample.EKS.accountId;
export const IAM = `arn:aws:iam::${ACCOUNT}`;
export const SUBSCRIPTION = sample.AKS.subscriptionId;
export const GROUP = `/subscriptions/${SUBSCRIPTION}/resourceGroups/acme-dev`;
export const CLIENT_ID = 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee';

export const issuerOf = (name: string) => `https://oidc.eks.eu-central-1.amazonaws.com/id/${name.toUpperCase()}`;

// Here a cluster's name matters most, and a platform often has several.
export const eks = (platform: Platform, name: string, props = {}) =>
  sample.eks({ oidcIssuer: issuerOf(name), ...props }, platform, name);
export const gke = (platform: Platform, name: string, props = {}) => sample.gke(props, platform, name);
export const aks = (platform: Platform, name: string, props = {}) =>
  sample.aks({ clientId: CLIENT_ID, ...props }, platform, name);

/** Offers an API that says it composes these kinds. */
export function offer(cluster: Cluster, composes: unknown[], needs?: ControllerNeeds) {
  const api = sample.offerApi(cluster, { kind: `Thing${cluster.node.root.node.children.length}` }, composes);
  if (needs) api.needs(needs);
  return api;
}

export function synth(platform: Platform) {
  const outdir = tempFolder();
  const { findings } = platform.synth({ outdir });
  return { outdir, findings, files: readFiles(outdir) };
}

/** Warnings and errors alike. */
export function findingsOf(platform: Platform): readonly Finding[] {
  try {
    return platform.synth({ outdir: tempFolder(), check: true }).findings;
  } catch (error) {
    if (error instanceof FindingsError) return error.findings;
    throw error;
  }
}

export const rulesOf = (platform: Platform) => findingsOf(platform).map(({ rule }) => rule);

function literal(text: string) {
  try {
    return JSON.parse(text.replace(/([$%])\1\{/g, '$1{'));
  } catch {
    return text;
  }
}

function readBody(lines: string[]) {
  const body: Record<string, any> = {};
  for (let line = lines.shift(); line !== undefined && !line.startsWith('}'); line = lines.shift()) {
    const [, key, rest] = /^("[^"]*"|\w+) += (.*)$/.exec(line) ?? [];
    const heading = line.replace(/^resource | \{\}?$|"/g, '').replaceAll(' ', '.');
    if (key) body[literal(key)] = readValue(rest!, lines);
    else body[heading] = line.endsWith('{') ? readBody(lines) : {};
  }
  return body;
}

function readValue(start: string, lines: string[]): unknown {
  if (start.endsWith('{')) return readBody(lines);
  if (!start.endsWith('[')) return literal(start.replace(/,$/, ''));
  const items = [];
  for (let line = lines.shift()!; !line.startsWith(']'); line = lines.shift()!) items.push(readValue(line, lines));
  return items;
}

/** Blocks by address, from HCL as we lay it out. Code stays text. A live test holds this to what OpenTofu reads. */
export function readHcl(text: string) {
  return readBody(
    text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line && !line.startsWith('#')),
  );
}

/** The blocks of a cluster's main.tf. */
export function mainOf(cluster: Cluster) {
  return readHcl(cluster.output()!.texts.get('terraform/main.tf')!);
}

export function blocksOf(main: Record<string, any>, type: string) {
  return Object.entries(main).flatMap(([address, body]) => (address.startsWith(`${type}.`) ? [body] : []));
}
