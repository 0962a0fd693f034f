import type { Rule } from '../../rule';
import { cloudName, cloudNameCollision } from './cloud-names';
import { configMissing, configNotNamed } from './configs';
import { keyInManifest, staticCredentials } from './keys';
import { sharedServiceAccount, unstableServiceAccount } from './service-accounts';

export const IDENTITY_RULES: readonly Rule[] = [
  configNotNamed,
  configMissing,
  staticCredentials,
  keyInManifest,
  unstableServiceAccount,
  sharedServiceAccount,
  cloudName,
  cloudNameCollision,
];
