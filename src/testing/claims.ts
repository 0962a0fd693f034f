import { AssertionError } from 'node:assert';
import { ApiObject } from 'cdk8s';
import { admit } from '../analysis/admission';
import { Renderer, type RenderOptions, type RenderResult } from '../analysis/render';
import { InvalidClaimError, PipelineError, SelectionError } from '../analysis/render/errors';
import { describeRef, type KubeObject, refOf } from '../base/manifest/object';
import type { Cluster } from '../authoring';
import { describeMismatch, mismatches } from './match';

/** What `api.claim` returns, or a manifest as a team would write it. */
export type Claim = ApiObject | KubeObject;

type Observations = Pick<RenderOptions, 'observed' | 'required' | 'connectionDetails' | 'settle'>;

class RefusedError extends Error {}

function manifestOf(claim: Claim): KubeObject {
  return claim instanceof ApiObject ? (claim.toJson() as KubeObject) : claim;
}

/** Every object that is written for a cluster, derived ones included. */
export function objectsOf(cluster: Cluster): KubeObject[] {
  return cluster.charts.flatMap((chart) => chart.toJson());
}

/**
 * What a claim composes on a cluster, once it has settled on made-up observed values, unless `settle` is false.
 * It throws if the cluster's guardrails, the XRD or the Composition reject the claim.
 */
export function renderClaim(cluster: Cluster, claim: Claim, options: Observations = {}): RenderResult {
  const xr = manifestOf(claim);
  const from = objectsOf(cluster);
  const { schemas } = cluster.platform;
  const { denials } = admit({ object: xr }, from, schemas);
  if (denials.length > 0) throw new RefusedError(denials.map(({ message }) => message).join('\n'));
  return new Renderer(from, schemas).render({ settle: true, ...options, xr });
}

function compare(
  cluster: Cluster,
  claim: Claim,
  expected: object,
): { id: string; object: KubeObject; faults: string[] }[] {
  return Object.entries(renderClaim(cluster, claim).resources).map(([id, object]) => ({
    id,
    object,
    faults: mismatches(object, expected).map((path) => describeMismatch(object, expected, path)),
  }));
}

function fail(claim: Claim, complaint: string): never {
  throw new AssertionError({ message: `${describeRef(refOf(manifestOf(claim)))} ${complaint}` });
}

/** Asserts that the claim composes a resource with these fields, and returns it. A RegExp matches a string. */
export function assertComposes(cluster: Cluster, claim: Claim, expected: object): KubeObject {
  const candidates = compare(cluster, claim, expected);
  const match = candidates.find(({ faults }) => faults.length === 0);
  if (match) return match.object;
  const sameKind = candidates.filter(({ object }) => 'kind' in expected && object.kind === expected.kind);
  const lines =
    sameKind.length > 0
      ? sameKind.map(({ id, faults }) => `${id}: ${faults.join('; ')}`)
      : candidates.map(({ id, object }) => `${id} (${object.kind})`);
  return fail(claim, `composes no such resource. It composes:\n  ${lines.join('\n  ') || 'nothing'}`);
}

/** Asserts that the claim is accepted, and composes no resource with these fields. */
export function assertDoesNotCompose(cluster: Cluster, claim: Claim, unexpected: object): void {
  const match = compare(cluster, claim, unexpected).find(({ faults }) => faults.length === 0);
  if (match) fail(claim, `composes such a resource: ${match.id} (${match.object.kind}).`);
}

/** Asserts that the guardrails, the XRD or the Composition reject the claim, with a message that holds `reason`. */
export function assertRejected(cluster: Cluster, claim: Claim, reason: string | RegExp): void {
  try {
    renderClaim(cluster, claim);
  } catch (error) {
    const isRejection = [RefusedError, InvalidClaimError, PipelineError, SelectionError].some(
      (type) => error instanceof type,
    );
    if (!isRejection) throw error;
    const { message } = error as Error;
    if (typeof reason === 'string' ? message.includes(reason) : message.search(reason) >= 0) return;
    fail(claim, `is rejected, but not for ${String(reason)}:\n${message}`);
  }
  fail(claim, 'is accepted.');
}
