import { InputError } from '../../base/errors';
import { FindingsError } from '../../base/manifest/finding';
import { type FieldPath, formatFieldPath, type KubeObject, refOf } from '../../base/manifest/object';

/** A step cannot be run offline, so what the Composition composes is unknown. It may well work in a cluster. */
export class UnsupportedStepError extends Error {
  public override readonly name = 'UnsupportedStepError';

  constructor(
    public readonly composition: string,
    public readonly step: string,
    reason: string,
  ) {
    super(`cannot run step "${step}" of Composition ${composition}: ${reason}`);
  }
}

/** The input holds no Composition for the XR, or several and nothing to choose by. */
export class SelectionError extends InputError {
  constructor(
    message: string,
    /** The names of the Compositions that would do. */
    public readonly candidates: readonly string[] = [],
  ) {
    super(message);
  }
}

/** The API server would reject the XR. */
export class InvalidClaimError extends FindingsError {
  /** The field of each finding, for a caller that can find its line. */
  public readonly paths: readonly FieldPath[];

  constructor(xr: KubeObject, problems: readonly { path: FieldPath; message: string; fix: string }[]) {
    const common = { rule: 'render/invalid-claim', severity: 'error', object: refOf(xr) } as const;
    super(problems.map(({ path, message, fix }) => ({ ...common, message, fix, field: formatFieldPath(path) })));
    this.paths = problems.map(({ path }) => path);
  }
}

/** The reconcile would fail, so Crossplane would apply and delete nothing. */
export class PipelineError extends FindingsError {
  /** The step with the fatal result; undefined where Crossplane refuses what the pipeline returned. */
  public readonly step: string | undefined;

  /** What steps had asked for and the input does not hold. A cluster that has it may not fail. */
  public readonly missing: readonly string[];

  constructor(xr: KubeObject, failure: Failure) {
    super([{ rule: failure.rule, severity: 'error', message: failure.message, fix: failure.fix, object: refOf(xr) }]);
    this.step = failure.step;
    this.missing = failure.missing ?? [];
  }
}

interface Failure {
  readonly rule: 'render/fatal' | 'render/refused' | 'render/never-settles';
  readonly message: string;
  readonly fix: string;
  readonly step?: string;
  readonly missing?: readonly string[];
}
