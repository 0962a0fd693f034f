import { join } from 'node:path';
import { HEALTH_KEY_PREFIX } from '../../../base/manifest/argocd';
import type { Finding } from '../../../base/manifest/finding';
import { groupOf, type KubeObject, listAt, recordAt, refOf, stringAt } from '../../../base/manifest/object';
import { count } from '../../../base/text';
import { groupBy } from '../../gitops/collections';
import type { Declared } from '../declared';
import { complaintOf, holds } from '../state';
import type { Survey } from '../survey';
import { findingOf, kubectlTarget } from './fault';
import { functionMissing, kindNotActivated } from './messages';
import { providerOf } from './resources';

function unhealthyPackages(survey: Survey): Finding[] {
  return survey.all('provider', 'function').flatMap((pkg) => {
    const complaint = complaintOf(pkg, 'Installed', 'Healthy');
    if (!complaint) return [];
    return findingOf(refOf(pkg), {
      rule: 'status/package-unhealthy',
      message: `Nothing that needs this package is reconciled, whatever its conditions say. ${complaint}`,
      fix: `Look at its revision and its pod in crossplane-system: kubectl describe ${kubectlTarget(pkg)}`,
    });
  });
}

/** Their resources keep their last conditions, and so look well. */
function goneProviders(survey: Survey): Finding[] {
  return [...groupBy(survey.all('managed'), groupOf).values()].flatMap((resources) => {
    const [first] = resources;
    const provider = first && providerOf(first, survey);
    if (!first || provider?.state !== 'gone') return [];
    return findingOf(refOf(first), {
      rule: 'status/provider-gone',
      message: `${provider.name} is gone, so nothing reconciles its ${count(resources.length, 'resource')}.`,
      fix: `Restore ${provider.name} with its config and identity.`,
    });
  });
}

function missingFunctions(survey: Survey): Finding[] {
  if (!survey.sawAll('function')) return [];
  const installed = new Set(survey.all('function').map(({ metadata }) => metadata?.name));
  return survey.all('composition').flatMap((composition) =>
    listAt(composition, 'spec', 'pipeline')
      .map((step) => stringAt(step, 'functionRef', 'name') ?? '')
      .filter((name) => !installed.has(name))
      .map((name) => findingOf(refOf(composition), functionMissing(name, `It calls ${name}, which is not installed.`))),
  );
}

/** A policy is Healthy even when it matches nothing. */
function idleActivations(survey: Survey): Finding[] {
  const providers = survey.all('provider');
  if (!survey.sawAll('provider') || !providers.every((provider) => holds(provider, 'Healthy'))) return [];
  const served = new Set([...survey.cluster.kinds.values()].map((kind) => `${kind.plural}.${groupOf(kind)}`));
  return survey.all('activation').flatMap((policy) =>
    listAt(policy, 'spec', 'activate')
      .map(String)
      .filter((name) => !/[*?[]/.test(name) && !served.has(name))
      .map((name) => findingOf(refOf(policy), kindNotActivated(name, `It names ${name}, which is not served.`))),
  );
}

/** Faults of what resources rest on. They come first, since they cause others. */
export function platformFaults(survey: Survey): Finding[] {
  return [unhealthyPackages, goneProviders, missingFunctions, idleActivations].flatMap((find) => find(survey));
}

/** For a cluster on which no root is in sight. Nothing is wrong there either, which must not pass for all being well. */
export function absenceFaults(survey: Survey): Finding[] {
  if (survey.objects.length > 0 || survey.notSeen.length > 0) return [];
  return [
    findingOf(undefined, {
      rule: 'status/no-platform',
      message: `The context "${survey.cluster.client.context}" has no package, API or resource of Crossplane.`,
      fix: 'Choose the cluster with --context, or bootstrap this one.',
    }),
  ];
}

/** Without `dist/`, only the key of the gate between Applications is known. */
export function healthKeyFaults(configMap: KubeObject, declared: Declared | undefined): Finding[] {
  const data = recordAt(configMap, 'data');
  const wanted = declared?.healthKeys ?? { [`${HEALTH_KEY_PREFIX}argoproj.io_Application`]: undefined };
  const missing = Object.keys(wanted).filter((key) => !(key in data));
  const text = (script: unknown): string => String(script).trim();
  const outdated = Object.keys(declared?.healthKeys ?? {}).filter(
    (key) => key in data && text(data[key]) !== text(wanted[key]),
  );
  const kinds = (keys: string[]): string => keys.map((key) => key.replace(HEALTH_KEY_PREFIX, '')).join(', ');
  const file = join(declared?.folder ?? 'dist/CLUSTER', 'bootstrap', 'argocd-cm.patch.yaml');
  const fix = `Apply ${file}: kubectl patch ${kubectlTarget(configMap)} --type merge --patch-file FILE`;
  const findings: Finding[] = [];
  if (missing.length > 0) {
    const message = `It has no health check for ${kinds(missing)}, so Argo CD does not wait for those.`;
    findings.push(findingOf(refOf(configMap), { rule: 'status/health-keys-missing', message, fix }));
  }
  if (outdated.length > 0) {
    const message = `Its health check for ${kinds(outdated)} differs from the one in dist/.`;
    findings.push(findingOf(refOf(configMap), { rule: 'status/health-keys-outdated', message, fix }));
  }
  return findings;
}
