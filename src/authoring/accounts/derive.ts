import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ACCOUNT, ACCOUNT_ID } from '../../base/crossplane/organisation';
import { freeId, inheritPlace } from '../../synth/construct-findings';
import { inWave } from '../delivery/delivery';
import { hostIn } from '../platform/chart';
import type { Cluster } from '../platform/cluster';
import { setHost } from '../resource/host';
import { isUsable, type Pin } from './pins';

export interface Probe {
  readonly pin: Pin;
  readonly object: ApiObject;
}

function deriveAccount(cluster: Cluster, pin: Pin): Probe {
  const { providerConfigs } = cluster;
  const { account, config, further } = pin;
  let scope: Construct = providerConfigs;
  if (further) {
    scope = new Construct(providerConfigs, freeId(providerConfigs, `account:${further.name}`));
    setHost(
      scope,
      hostIn(providerConfigs, () => cluster.factsIn(account), config),
    );
  }
  const pinned = account.addConfig(scope, config);
  // A config has no status. The probe keeps the chart unhealthy until the credentials really work.
  const probe = account.addProbe(scope, `${config}-probe`, { annotations: inWave(1) });
  if (further) {
    pinned.metadata.addAnnotation(ACCOUNT_ID, account.facts.account);
    for (const object of [pinned, probe]) {
      object.metadata.addLabel(ACCOUNT, further.name);
      inheritPlace(object, further);
    }
  }
  return { pin, object: probe };
}

/** Adds each account's pinned config and its probe. */
export function deriveAccounts(cluster: Cluster, pins: readonly Pin[]): Probe[] {
  return pins.filter(isUsable).map((pin) => deriveAccount(cluster, pin));
}
