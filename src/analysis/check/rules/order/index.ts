import type { Rule } from '../../rule';
import { lastFileWins } from './alternatives';
import { compositionMissing, definitionMissing } from './apis';
import { wavesDoNotWait } from './gates';
import {
  activationMissing,
  activationTooLate,
  dryRunFails,
  objectBeforeCrd,
  providerMissing,
  providerTooLate,
  sameWave,
  xrBeforeXrd,
} from './kinds';
import { namespaceMissing, namespaceTooLate } from './namespaces';
import { compositionTooLate, configTooLate, functionMissing, projectTooLate, runtimeConfigMissing } from './references';

/** Whether a cold cluster converges. */
export const ORDER_RULES: readonly Rule[] = [
  xrBeforeXrd,
  objectBeforeCrd,
  definitionMissing,
  dryRunFails,
  sameWave,
  namespaceTooLate,
  namespaceMissing,
  providerTooLate,
  providerMissing,
  activationTooLate,
  activationMissing,
  configTooLate,
  runtimeConfigMissing,
  compositionTooLate,
  compositionMissing,
  functionMissing,
  projectTooLate,
  wavesDoNotWait,
  lastFileWins,
];
