import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { SUPPRESS } from '../analysis/check/suppression';
import { stringAt } from '../base/manifest/object';
import { addFinding } from './construct-findings';
import { captureSite } from './source-site';

/**
 * Silences one rule for one object, in a chart or inside `compose`. The reason goes into an annotation, where reviewers
 * and `crosswave check` see it.
 */
export function suppress(construct: IConstruct, rule: string, reason: string): void {
  const object = [construct, construct.node.defaultChild].find((each) => ApiObject.isApiObject(each));
  const words = typeof reason === 'string' ? reason.replace(/\s+/g, ' ').trim() : '';
  if (!object || !words) {
    const mistake = object
      ? { message: `The suppression of ${rule} gives no reason.`, fix: 'Say why the finding is safe here.' }
      : { message: `${rule} can be suppressed only for one object.`, fix: 'Pass the object that the finding names.' };
    return addFinding(construct, { rule: 'suppression/invalid', ...mistake }, captureSite());
  }
  const earlier = stringAt(object.metadata.toJson(), 'annotations', SUPPRESS) ?? '';
  object.metadata.addAnnotation(SUPPRESS, `${earlier && `${earlier}\n`}${rule}: ${words}`);
}
