import { stringAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import type { Place } from '../flow';

/**
 * The line in the file. A template's own lines count only where it can be a block scalar: not in JSON, and not where
 * what follows it in the Composition starts too soon.
 */
export function lineOfPlace(composition: Manifest, { field, line }: Place): number | undefined {
  const start = composition.lineOf(field);
  const text = stringAt(composition.object, ...field) ?? '';
  if (start === undefined || line === undefined || !text.includes('\n') || composition.file?.endsWith('.json'))
    return start;
  const [pipeline, index] = [field.slice(0, 2), Number(field[2])];
  const nextStep = composition.lineOf([...pipeline, index + 1]) ?? start;
  const isOnOneLine = composition.lineOf(field.slice(0, -1)) === start && typeof field.at(-1) === 'string';
  return isOnOneLine || (nextStep > start && nextStep <= start + line) ? start : start + line;
}
