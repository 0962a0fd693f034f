import type { Rule } from '../../rule';
import { deletesData } from './deletion';
import { brokenDependency } from './dependencies';
import { blueprintTooLarge, templated } from './files';
import { noStatusHint, undeclaredTypes } from './types';

/** How component-operator reads, orders and deletes. */
export const COMPONENT_RULES: readonly Rule[] = [
  undeclaredTypes,
  noStatusHint,
  templated,
  blueprintTooLarge,
  brokenDependency,
  deletesData,
];
