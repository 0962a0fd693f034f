import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { tempFolder, writeFiles } from '../../support/files';
import { waitFor } from './wait';

const PREFIX = join(process.env.CROSSWAVE_TOOLS ?? join(homedir(), '.cache/crosswave-tools'), 'terraform');

function program(name: string) {
  const path = join(PREFIX, 'bin', name);
  if (!existsSync(path)) throw new Error(`${name} is not installed. Run .ci/install/terraform.sh.`);
  return path;
}

/** conda-forge files the providers under Terraform's registry, and OpenTofu looks under its own. */
function mirrorIn(home: string) {
  const from = join(PREFIX, 'plugins/registry.terraform.io');
  const platforms = readdirSync(from, { recursive: true, encoding: 'utf8' }).filter(
    (path) => path.split('/').length === 4,
  );
  for (const path of platforms) {
    const link = join(home, 'mirror/registry.opentofu.org', path);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(from, path), link);
  }
  return join(home, 'mirror');
}

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly body: string;
  /** The access key that signed it. */
  readonly key?: string;
}

/** The only way out for OpenTofu: it notes each call and passes it to moto, or refuses it. */
async function startGate(motoPort?: number) {
  const calls: Call[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', headers } = incoming;
    const url = new URL(incoming.url!.replace(/^http:\/\/[^/]+/, ''), 'http://127.0.0.1');
    const body = await buffer(incoming);
    calls.push({ method, url, body: String(body), key: /Credential=(\w+)/.exec(headers.authorization ?? '')?.[1] });
    if (!motoPort) return void response.writeHead(403).end();
    // S3 Control puts the account before the host. moto tells that service by its name.
    const host = url.pathname.startsWith('/v20180820/') ? 's3-control.eu-central-1.amazonaws.com' : headers.host;
    const target = { host: '127.0.0.1', port: motoPort, path: url.pathname + url.search };
    request({ ...target, method, headers: { ...headers, host } }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    })
      .on('error', () => response.destroy())
      .end(body);
  });
  server.on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { calls, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** For several tests. Call `stop()` after the last. */
export async function launchMoto(account: string) {
  const env = { HOME: '/nonexistent', MOTO_ACCOUNT_ID: account, AWS_EC2_METADATA_DISABLED: 'true' };
  const moto = spawn(program('moto_server'), ['-H', '127.0.0.1', '-p', '0'], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const stop = () => void moto.kill();
  let log = '';
  moto.stderr.on('data', (text) => (log = (log + text).slice(0, 10_000)));
  try {
    const port = await waitFor('moto', () => /Running on http:\S+:(\d+)/.exec(log)?.[1], { explain: () => log });
    return { port: Number(port), stop };
  } catch (error) {
    stop();
    throw error;
  }
}

/** For one test. Returns its port. */
export async function startMoto(account: string) {
  const { port, stop } = await launchMoto(account);
  onTestFinished(stop);
  return port;
}

/** OpenTofu in `root`, with no credentials of this machine, no registry, and no host but the gate. */
export async function openTofu(root: string, motoPort?: number) {
  const gate = await startGate(motoPort);
  const home = tempFolder();
  writeFiles(home, {
    tofurc: `provider_installation {\n  filesystem_mirror {\n    path = "${mirrorIn(home)}"\n  }\n}\n`,
  });
  const env = {
    HOME: home,
    TF_CLI_CONFIG_FILE: join(home, 'tofurc'),
    TF_CLI_ARGS: '-no-color',
    TF_INPUT: '0',
    CHECKPOINT_DISABLE: '1',
    GOGC: '400', // Every command starts the providers anew, and they build huge schemas.
    HTTP_PROXY: gate.url,
    HTTPS_PROXY: gate.url,
    AWS_EC2_METADATA_DISABLED: 'true',
    GCE_METADATA_HOST: new URL(gate.url).host,
    ARM_USE_MSI: 'false',
    ARM_USE_CLI: 'false',
  };
  const ending = new AbortController();
  onTestFinished(() => ending.abort());
  const options = { cwd: root, env, maxBuffer: 2 ** 26, signal: ending.signal };
  const tofu = async (...args: string[]) => {
    try {
      return (await promisify(execFile)(program('tofu'), args, options)).stdout;
    } catch (error) {
      const { stdout, stderr } = error as { stdout: string; stderr: string };
      // eslint-disable-next-line preserve-caught-error -- it would print the whole plan
      throw new Error(`tofu ${args.join(' ')} failed:\n${stdout?.slice(-2000)}${stderr}`);
    }
  };
  return { tofu, gate };
}

export function awsProvider(endpoint: string, key: string, alias?: string) {
  return `provider "aws" {
  ${alias ? `alias = "${alias}"` : ''}
  region                      = "eu-central-1"
  access_key                  = "${key}"
  secret_key                  = "dummy"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  s3_use_path_style           = true
  max_retries                 = 1
  endpoints {
${['eks', 'iam', 's3', 's3control', 'sts'].map((service) => `    ${service} = "${endpoint}"`).join('\n')}
  }
}
`;
}

export function moduleCalls(outdir: string, clusters: readonly string[], extra = '') {
  return clusters
    .map((name) => `module "${name}" {\n  source = "./${outdir}/${name}/terraform"\n${extra}\n}\n`)
    .join('');
}
