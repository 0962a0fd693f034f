import { parseCidr, parseIp, parseRequestUri } from './addresses';
import { DNS_LABEL, DNS_SUBDOMAIN, follows } from './names';
import { parseDate, parseDuration, parseQuantity, parseTimestamp } from './units';

export interface Format {
  /** Completes "Write ...". */
  readonly description: string;
  /** Absent for a format that the API server checks and we do not. */
  readonly test?: (text: string) => boolean;
}

function parsedBy(parse: (text: string) => unknown, description: string): Format {
  return { description, test: (text) => parse(text) !== undefined };
}

function shaped(shape: RegExp, description: string): Format {
  return { description, test: (text) => shape.test(text) };
}

function uuid(version = '[\\da-f]', variant = '[\\da-f]'): Format {
  const hex = (length: number): string => `[\\da-f]{${length}}`;
  const shape = new RegExp(`^${hex(8)}-?${hex(4)}-?${version}${hex(3)}-?${variant}${hex(3)}-?${hex(12)}$`, 'i');
  return shaped(shape, 'a UUID');
}

function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text);
}

/** Formats accept the leading zeros that Go once did. */
function withoutLeadingZeros(address: string): string {
  return address.replace(/(?<=^|[.:/])0+(?=[\da-f])/gi, '');
}

function isHostname(text: string): boolean {
  if (Buffer.byteLength(text) > 255) return false;
  const labels = text.split('.');
  if (labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  const isLabel = (label: string): boolean => /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u.test(label);
  return /^\p{L}{2,}$/u.test(labels.at(-1) ?? '') && labels.every(isLabel);
}

const WORDY_DURATION = /\d\s*(?:(?:ns|us|µs|ms|s|m|h|hr|d|w|wk)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week)/i;
const MAILBOX = String.raw`(?:[^\s"(),.:;<>@[\\\]]+(?:\.[^\s"(),.:;<>@[\\\]]+)*|"[^"]+")`;
const EMAIL = new RegExp(String.raw`^\s*(?:${MAILBOX}@${MAILBOX}|[^<>@]*<${MAILBOX}@${MAILBOX}>)\s*$`);
const TIME = 'a time such as 2030-01-31T12:00:00Z';

/** By name without its dashes, which the API server ignores. It accepts any value for a format that is not here. */
const CUSTOM_FORMATS = new Map<string, Format>(
  Object.entries({
    bsonobjectid: shaped(/^[\da-f]{24}$/i, '24 hexadecimal digits'),
    byte: { description: 'base64', test: (text) => text !== '' && isBase64(text) },
    cidr: parsedBy((text) => parseCidr(withoutLeadingZeros(text)), 'a range such as 10.0.0.0/16'),
    creditcard: { description: 'a card number' },
    date: parsedBy(parseDate, 'a date such as 2030-01-31'),
    datetime: parsedBy((text) => parseTimestamp(text.toUpperCase()), TIME),
    duration: {
      description: 'a duration such as 1h30m',
      test: (text) => parseDuration(text) !== undefined || WORDY_DURATION.test(text),
    },
    email: shaped(EMAIL, 'an email address'),
    hexcolor: shaped(/^#?(?:[\da-f]{3}){1,2}$/i, 'a colour such as #ff8800'),
    hostname: { description: 'a host name', test: isHostname },
    ipv4: parsedBy((text) => (text.includes('.') ? parseIp(withoutLeadingZeros(text)) : undefined), 'an IPv4 address'),
    ipv6: parsedBy((text) => (text.includes(':') ? parseIp(text) : undefined), 'an IPv6 address'),
    isbn: { description: 'an ISBN' },
    isbn10: { description: 'an ISBN' },
    isbn13: { description: 'an ISBN' },
    k8slongname: { description: DNS_SUBDOMAIN.description, test: (text) => follows(DNS_SUBDOMAIN, text) },
    k8sshortname: { description: DNS_LABEL.description, test: (text) => follows(DNS_LABEL, text) },
    mac: shaped(/^(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}|(?:[\da-f]{4}\.){2}[\da-f]{4})$/i, 'a MAC address'),
    rgbcolor: { description: 'a colour such as rgb(255,136,0)' },
    ssn: shaped(/^\d{3}[- ]\d\d[- ]\d{4}$/, 'a social security number'),
    uri: parsedBy(parseRequestUri, 'an absolute URL or path'),
    uuid: uuid(),
    uuid3: uuid('3'),
    uuid4: uuid('4', '[89ab]'),
    uuid5: uuid('5', '[89ab]'),
  } satisfies Record<string, Format>),
);

/** Built-in kinds are decoded by Go types, which have their own ideas. */
const BUILT_IN_FORMATS = new Map<string, Format>([
  ['byte', { description: 'base64', test: (text) => isBase64(text.replace(/[\r\n]/g, '')) }],
  ['datetime', parsedBy(parseTimestamp, TIME)],
  ['quantity', parsedBy((text) => parseQuantity(text.trim()), 'a quantity such as 500m or 2Gi')],
]);

export function formatNamed(name: string, builtIn = false): Format | undefined {
  return (builtIn ? BUILT_IN_FORMATS : CUSTOM_FORMATS).get(name.replaceAll('-', ''));
}
