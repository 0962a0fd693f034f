import type { Rule } from '../../rule';
import { clusterScopedKind, kindWithoutRbac } from './kinds';
import { claimPicksConfig } from './provider-config';
import { readsMissingField } from './reads';
import { claimFails, notChecked } from './runs';
import { randomSecret, repeatedResourceName, templateSyntax } from './templates';
import { unquotedClaimValue } from './unquoted';

export const COMPOSITION_RULES: readonly Rule[] = [
  templateSyntax,
  readsMissingField,
  repeatedResourceName,
  randomSecret,
  kindWithoutRbac,
  clusterScopedKind,
  claimFails,
  notChecked,
  claimPicksConfig,
  unquotedClaimValue,
];
