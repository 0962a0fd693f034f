import type { Rule } from '../../rule';
import { cascadesToData, prunesData, replacesData } from './deletion';
import { missingPath, skippedSubfolder, strayFile } from './folders';
import { sharedObject, tooLarge } from './objects';
import { projectForbids } from './projects';

/** How Argo CD reads, applies and deletes. */
export const ARGOCD_RULES: readonly Rule[] = [
  missingPath,
  strayFile,
  skippedSubfolder,
  sharedObject,
  tooLarge,
  projectForbids,
  prunesData,
  cascadesToData,
  replacesData,
];
