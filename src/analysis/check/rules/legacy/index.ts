import type { Rule } from '../../rule';
import * as fields from './fields';
import { noReadiness, paramVariable, providerAsFunction, resourcesMode, templateInput } from './pipelines';
import * as tooling from './tooling';

export const LEGACY_RULES: readonly Rule[] = [
  ...Object.values(fields),
  ...Object.values(tooling),
  resourcesMode,
  providerAsFunction,
  templateInput,
  paramVariable,
  noReadiness,
];
