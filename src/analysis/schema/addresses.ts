import { isIPv4, isIPv6 } from 'node:net';

/** An IP address, or a range of them when `prefix` is less than `width`. */
export interface Address {
  readonly width: 32 | 128;
  readonly bits: bigint;
  readonly prefix: number;
}

/** The shortest spelling of a valid address. */
export function canonicalIp(text: string): string {
  return isIPv4(text) ? text : new URL(`http://[${text}]`).hostname.slice(1, -1);
}

export function parseIp(text: string): Address | undefined {
  if (isIPv4(text)) {
    return { width: 32, prefix: 32, bits: text.split('.').reduce((bits, part) => (bits << 8n) + BigInt(part), 0n) };
  }
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const [head = [], tail = []] = canonicalIp(text)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return { width: 128, prefix: 128, bits: BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`) };
}

export function parseCidr(text: string): Address | undefined {
  const [, host = '', prefix] = /^(.*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const address = parseIp(host);
  return address && Number(prefix) <= address.width ? { ...address, prefix: Number(prefix) } : undefined;
}

export function contains(range: Address, inner: Address): boolean {
  const hostBits = BigInt(range.width - range.prefix);
  return (
    range.width === inner.width && range.prefix <= inner.prefix && range.bits >> hostBits === inner.bits >> hostBits
  );
}

/** The parts of a URL, each as it was written. */
export interface UrlParts {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
  readonly query: string;
}

const URL_SHAPE = /^(?:([A-Za-z][-+.A-Za-z\d]*):|(?=\/))(?:(?<=:)\/\/(?:[^/?]*@)?([^/?]*))?([^?]*)(?:\?(.*))?$/;
const HOST = /^(?:\[[^\] ]*\]|[-\w.~!$&'()*+,;=<>":\u0080-\uffff]*?)(?::\d*)?$/;

/** What Go takes for the target of a request: an absolute URL or an absolute path. */
export function parseRequestUri(text: string): UrlParts | undefined {
  const [match, scheme = '', host = '', path = '', query = ''] = URL_SHAPE.exec(text) ?? [];
  const hasBadPort = /:(?!\d*$)[^:\]]*$/.test(host);
  const hasBadEscape = path.startsWith('/') && /%(?![\da-f]{2})/i.test(path);
  if (!match || /[^ -~\u0080-\uffff]/.test(text) || !HOST.test(host) || hasBadPort || hasBadEscape) return undefined;
  return { scheme: scheme.toLowerCase(), host, path, query };
}
