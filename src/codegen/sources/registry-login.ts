import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../base/errors';
import { recordAt, stringAt } from '../../base/manifest/object';

/** An `Authorization` header for a name and password, or else a token to exchange by OAuth 2. */
export interface Login {
  readonly basic?: string;
  readonly refreshToken?: string;
}

/** Docker Hub's login is stored under this name. */
const DOCKER_HUB = 'https://index.docker.io/v1/';

/** `JSON.parse` quotes the text that it fails on, and this text holds secrets. */
export function parseSecretJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InputError(`Cannot read ${what}: it is not JSON.`);
  }
}

function loginFromHelper(helper: string, server: string): Login {
  const program = `docker-credential-${helper}`;
  const { status, stdout } = spawnSync(program, ['get'], { input: server, encoding: 'utf8' });
  // A helper fails when it has no login for the server, and a public package needs none.
  if (status !== 0) return {};
  const answer = parseSecretJson(stdout, `the answer of ${program}`);
  const [user, secret] = [stringAt(answer, 'Username'), stringAt(answer, 'Secret')];
  if (!secret) return {};
  if (user === '<token>') return { refreshToken: secret };
  return { basic: `Basic ${Buffer.from(`${user}:${secret}`).toString('base64')}` };
}

/** What `docker login` stored for a registry, in its file or through a credential helper. */
export function loginFor(registry: string): Login {
  const file = join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
  if (!existsSync(file)) return {};
  const config = parseSecretJson(readFileSync(file, 'utf8'), file);
  const server = /^(?:index\.)?docker\.io$/.test(registry) ? DOCKER_HUB : registry;
  const helper = stringAt(config, 'credHelpers', server) ?? stringAt(config, 'credsStore');
  if (helper) return loginFromHelper(helper, server);
  const auths = recordAt(config, 'auths');
  const entry = auths[server] ?? auths[`https://${server}`];
  const auth = stringAt(entry, 'auth');
  return { basic: auth && `Basic ${auth}`, refreshToken: stringAt(entry, 'identitytoken') };
}
