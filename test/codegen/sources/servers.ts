import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { create } from 'tar';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../../support/files';

export type Handler = (request: IncomingMessage, response: ServerResponse, url: URL) => unknown;

/** A server on loopback, closed when the test ends. */
export async function serve(handler: Handler) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handler(request, response, new URL(request.url!, `http://${request.headers.host}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, origin: `http://${host}`, requests, stop };
}

export function tarOf(files: Record<string, string | Buffer>, gzip = true) {
  return buffer(create({ cwd: tempFolder(files), gzip }, Object.keys(files)) as any);
}

export function digestOf(content: string | Buffer) {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}
