import type { FieldPath } from '../../base/manifest/object';

/** `transition` is a rule about change, such as immutability. `not-checked` is no verdict either way. */
export type ProblemKind =
  | 'unknown-field'
  | 'type'
  | 'required'
  | 'enum'
  | 'bounds'
  | 'format'
  | 'pattern'
  | 'duplicate'
  | 'combination'
  | 'rule'
  | 'transition'
  | 'name'
  | 'label'
  | 'annotation'
  | 'structure'
  | 'not-checked';

/** One reason for the API server to refuse an object. The path of a missing field is where it would be. */
export interface Problem {
  readonly kind: ProblemKind;
  readonly path: FieldPath;
  readonly message: string;
  readonly fix: string;
}

/** Whether the API server would refuse the object that has these problems. */
export function isRefused(problems: readonly Problem[]): boolean {
  return problems.some(({ kind }) => kind !== 'not-checked');
}

/** A value for a message, cut short. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}
