import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { InputError, messageOf } from '../../base/errors';

export interface KubeconfigOptions {
  /** @default - the current context */
  readonly context?: string;
  /** @default - the files in `KUBECONFIG`, or else `~/.kube/config` */
  readonly kubeconfig?: string;
}

function readKubeconfig(config: KubeConfig, file: string): KubeConfig {
  try {
    config.loadFromFile(file);
    // To kubectl, a plugin's path starts at the file. A bare name is looked for in PATH.
    for (const { exec } of config.users as { exec?: { command?: string } }[]) {
      if (exec?.command && exec.command !== basename(exec.command)) exec.command = resolve(dirname(file), exec.command);
    }
    return config;
  } catch (error) {
    // After its first line, a YAML error quotes the file, which holds tokens.
    throw new InputError(`Cannot read the kubeconfig ${file}: ${messageOf(error).split('\n')[0]}. Mend or replace it.`);
  }
}

/**
 * The kubeconfig as kubectl reads it: missing files are skipped, and the first file to set a name wins. The client's
 * own loader refuses both cases, and with no file at all it talks to localhost:8080.
 *
 * @internal The client's types must not reach ours: they do not compile without `skipLibCheck`.
 */
export async function loadKubeconfig({ context, kubeconfig }: KubeconfigOptions): Promise<KubeConfig> {
  const listed = kubeconfig ? [kubeconfig] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const wanted = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const files = wanted.filter((file) => existsSync(file));
  if (files.length === 0) {
    throw new InputError(`There is no kubeconfig at ${wanted.join(' or ')}. Set KUBECONFIG to the cluster's file.`);
  }
  // It takes most of a second to load.
  const client = await import('@kubernetes/client-node');
  const configs = files.map((file) => readKubeconfig(new client.KubeConfig(), file));
  const contexts = configs.flatMap((config) => config.contexts);
  const currentContext = context ?? configs.find((config) => config.currentContext)?.currentContext ?? '';
  if (!contexts.some(({ name }) => name === currentContext)) {
    const problem = currentContext ? `has no context "${currentContext}"` : 'has no current context';
    const known = [...new Set(contexts.map(({ name }) => name))].join(', ') || 'none';
    throw new InputError(`The kubeconfig ${files.join(', ')} ${problem}. Name one with --context. It has: ${known}.`);
  }
  const merged = new client.KubeConfig();
  const clusters = configs.flatMap((config) => config.clusters);
  merged.loadFromOptions({ clusters, users: configs.flatMap((config) => config.users), contexts, currentContext });
  return merged;
}
