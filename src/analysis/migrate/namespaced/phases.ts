import { MANAGEMENT_POLICIES } from '../../../base/crossplane/managed';
import type { Revision } from '../files/revision';

export const PHASES = ['keep', 'adopt', 'take-control', 'remove-old'] as const;

export type Phase = (typeof PHASES)[number];

/** Neither changed nor deleted, whatever happens to the object. */
export const LET_GO = { deletionPolicy: 'Orphan', managementPolicies: MANAGEMENT_POLICIES.observe } as const;

/** The files as one phase leaves them. Each phase starts from the same tree, and so repeats the earlier ones' edits. */
export class Stage {
  constructor(
    public readonly revision: Revision,
    private readonly phase: Phase,
  ) {}

  public reached(phase: Phase): boolean {
    return PHASES.indexOf(this.phase) >= PHASES.indexOf(phase);
  }

  /** What to say about an edit in this phase. An edit that says nothing is not listed. */
  public says(texts: Partial<Record<Phase, string | false>>): string {
    return texts[this.phase] || '';
  }
}

/** Something that moves from the old world to the new. */
export type HandOver = (stage: Stage) => void;
