import type { KubeObject } from '../../base/manifest/object';
import type { Difference } from './fields';
import type { Action, Flag } from './types';

/** Why what follows from an object cannot be worked out. */
export interface Doubt {
  readonly reason: string;
  /** What changed, so that approving this doubt approves no other. */
  readonly evidence?: unknown;
}

/** One object of a cluster, before and after the change. */
export interface Subject {
  readonly before?: KubeObject;
  /** Absent if it is deleted. Of a leftover, this is the base's object. */
  after?: KubeObject;
  /** Why it is deleted or left over: a sentence without its full stop. */
  cause?: string;
  isLeftover?: boolean;
  readonly file?: string;
  readonly owner?: { readonly claim: Subject; readonly resource: string };
  /** Only a claim has these. */
  composed?: Subject[];
  /** Of a claim: its Composition in the base. */
  composition?: KubeObject;
  /** Of a new object that is shown as part of the removal of another. */
  renamedFrom?: Subject;
  doubt?: Doubt;
  /** Why the API server refuses to change it. */
  refusal?: string;
  readonly flags: Flag[];
}

/** A change that has no id yet, and whose secrets are not masked. */
export interface Draft {
  readonly subject: Subject;
  readonly action: Action;
  readonly reason: string;
  readonly differences: readonly Difference[];
  readonly hypothetical?: boolean;
}

export function objectOf({ before, after }: Subject): KubeObject {
  const object = before ?? after;
  if (!object) throw new Error('A subject has an object on at least one side.');
  return object;
}

/** Each subject, and all that it composes at any depth. */
export function withComposed(subjects: readonly Subject[]): Subject[] {
  return subjects.flatMap((subject) => [subject, ...withComposed(subject.composed ?? [])]);
}

/** The claim at the top. */
export function rootOf(subject: Subject): Subject {
  return subject.owner ? rootOf(subject.owner.claim) : subject;
}

export function objectsOn(side: 'before' | 'after', subjects: readonly Subject[]): KubeObject[] {
  return subjects.flatMap((subject) => subject[side] ?? []);
}
