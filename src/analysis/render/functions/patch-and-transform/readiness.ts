import type { KubeObject } from '../../../../base/manifest/object';
import { conditionStatus } from '../../conditions';
import { parseFieldPath, readField } from '../../field-path';
import { FatalResult, within } from '../../function';
import { oneOf, required } from '../../input';
import type { ReadinessCheck } from './input';

export type IsReady = (object: KubeObject) => boolean;

/** With no `wanted`, any value will do. */
function fieldHolds({ fieldPath }: ReadinessCheck, wanted?: string | number | boolean): IsReady {
  const field = required(fieldPath, 'fieldPath');
  return (object) => {
    const value = readField(object, parseFieldPath(field));
    if (value === undefined || wanted === undefined) return value !== undefined;
    if (typeof value !== typeof wanted) throw new FatalResult(`${field} is not a ${typeof wanted}`);
    return value === wanted;
  };
}

const CHECKS: Readonly<Record<string, (check: ReadinessCheck) => IsReady>> = {
  None: () => () => true,
  NonEmpty: (check) => fieldHolds(check),
  MatchString: (check) => fieldHolds(check, required(check.matchString, 'matchString')),
  MatchInteger: (check) => fieldHolds(check, required(check.matchInteger, 'matchInteger')),
  MatchTrue: (check) => fieldHolds(check, true),
  MatchFalse: (check) => fieldHolds(check, false),
  MatchCondition({ matchCondition }) {
    const type = required(matchCondition?.type || undefined, 'matchCondition.type');
    const status = required(matchCondition?.status || undefined, 'matchCondition.status');
    return (object) => conditionStatus(object, type) === status;
  },
};

export function compileReadiness(checks: readonly ReadinessCheck[]): IsReady {
  if (checks.length === 0) return (object) => conditionStatus(object, 'Ready') === 'True';
  const tests = checks.map((check, index) =>
    within(`readinessChecks[${index}]`, () => oneOf(CHECKS, check.type, 'type')(check)),
  );
  return (object) => tests.every((test) => test(object));
}
