import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Forwards from the first address to the second. Each is a port on loopback, or the path of a socket. */
const FORWARDER = `
  const net = require('node:net');
  const [from, to] = process.argv.slice(1).map((at) => (Number(at) ? { host: '127.0.0.1', port: Number(at) } : { path: at }));
  net.createServer((client) => {
    const upstream = net.connect(to);
    require('node:stream').pipeline(client, upstream, client, () => {});
  }).listen(from, () => console.log('listening'));
`;

/** Makes a port of this machine's loopback appear in the network namespace of a rig's Argo CD. Returns its end. */
export async function bridge(rigFolder: string, port: number) {
  const pid = /^(\d+) \S+ net-inside$/m.exec(readFileSync(join(rigFolder, 'pids'), 'utf8'))![1];
  const asUser = process.getuid!() === 0 ? [] : ['--user', '--preserve-credentials'];
  const [socket, options] = [`bridge-${port}.sock`, { cwd: rigFolder }];
  const forwarder = ['-e', FORWARDER];
  const ends = [
    spawn(process.execPath, [...forwarder, socket, `${port}`], options),
    spawn('nsenter', ['--net', ...asUser, '--target', pid, process.execPath, ...forwarder, `${port}`, socket], options),
  ];
  await Promise.all(ends.map(({ stdout }) => once(stdout, 'data')));
  return () => ends.forEach((end) => end.kill());
}
