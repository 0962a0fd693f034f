import type * as Semver from 'semver';
import { type Address, canonicalIp, contains, parseCidr, parseIp, parseRequestUri, type UrlParts } from '../addresses';
import { formatNamed } from '../formats';
import { DNS_1035_LABEL, DNS_LABEL, DNS_SUBDOMAIN, follows, LABEL_VALUE, QUALIFIED_NAME } from '../names';
import { BILLION, parseQuantity } from '../units';
import { unsupported } from './core-library';
import type { Library } from './overloads';
import { CelMap, compare, fail, Opaque, optional } from './values';

// Kubernetes' own types: quantities, URLs, addresses, versions and named formats.

type Quantity = Opaque<bigint>;
type Ip = Opaque<Address>;
type Url = Opaque<UrlParts>;
type Version = Opaque<string>;

/** `quantity(text)` and `isQuantity(text)`. */
function parsers(type: string, test: string, parse: (text: string) => unknown): Library {
  return {
    [`${type}(string):${type}`]: (text: string) =>
      new Opaque(type, parse(text) ?? fail(`the text is not a valid ${type}`)),
    [`${test}(string):bool`]: (text: string) => parse(text) !== undefined,
  };
}

function ordering<T extends Opaque>(type: string, order: (a: T, b: T) => number): Library {
  return {
    [`${type}.compareTo(${type}):int`]: (a: T, b: T) => BigInt(order(a, b)),
    [`${type}.isGreaterThan(${type}):bool`]: (a: T, b: T) => order(a, b) > 0,
    [`${type}.isLessThan(${type}):bool`]: (a: T, b: T) => order(a, b) < 0,
  };
}

const amount = (value: Quantity | bigint): bigint => (typeof value === 'bigint' ? value * BILLION : value.value);
const isInteger = ({ value }: Quantity): boolean =>
  value % BILLION === 0n && BigInt.asIntN(64, value / BILLION) === value / BILLION;

const QUANTITIES: Library = {
  ...parsers('quantity', 'isQuantity', parseQuantity),
  ...ordering<Quantity>('quantity', compare),
  'sign(quantity):int': ({ value }: Quantity) => BigInt(compare(value, 0n)),
  'quantity.isInteger():bool': isInteger,
  'quantity.asInteger():int': (size: Quantity) => (isInteger(size) ? size.value / BILLION : fail('not a whole number')),
  'quantity.asApproximateFloat():double': ({ value }: Quantity) => Number(value) / 1e9,
  'quantity.add(quantity|int):quantity': (a: Quantity, b: Quantity | bigint) =>
    new Opaque('quantity', a.value + amount(b)),
  'quantity.sub(quantity|int):quantity': (a: Quantity, b: Quantity | bigint) =>
    new Opaque('quantity', a.value - amount(b)),
};

function queryOf({ value }: Url): CelMap {
  const query = new URLSearchParams(value.query.replace(/#.*/, ''));
  return CelMap.of([...query.keys()].map((key) => [key, query.getAll(key)]));
}

const URLS: Library = {
  ...parsers('url', 'isURL', parseRequestUri),
  'url.getScheme():string': ({ value }: Url) => value.scheme,
  'url.getHost():string': ({ value }: Url) => value.host,
  'url.getHostname():string': ({ value }: Url) => value.host.replace(/:\d*$/, '').replace(/^\[|\]$/g, ''),
  'url.getPort():string': ({ value }: Url) => /:(\d*)$/.exec(value.host)?.[1] ?? '',
  'url.getEscapedPath():string': ({ value }: Url) => value.path.replace(/#.*/, '').replace(/[^%]+/g, encodeURI),
  'url.getQuery():map': queryOf,
};

/** Kubernetes refuses an IPv4 address that is written as IPv6. */
function unmapped(address: Address | undefined): Address | undefined {
  return address?.width === 128 && address.bits >> 32n === 0xffffn ? undefined : address;
}

const ipOf = (text: string): Address | undefined => unmapped(parseIp(text));
const cidrOf = (text: string): Address | undefined => unmapped(parseCidr(text));
const addressOf = (value: Ip | string, parse: typeof ipOf): Address =>
  typeof value === 'string' ? (parse(value) ?? fail('the text is not a valid address')) : value.value;

function within(...ranges: string[]): (ip: Ip) => boolean {
  return ({ value }) => ranges.some((range) => contains(addressOf(range, parseCidr), value));
}

function ipText({ bits, width }: Address): string {
  const groups =
    bits
      .toString(16)
      .padStart(width / 4, '0')
      .match(width === 32 ? /../g : /..../g) ?? [];
  return width === 32 ? groups.map((group) => parseInt(group, 16)).join('.') : canonicalIp(groups.join(':'));
}

const isSpecial = within(
  ...['0.0.0.0/32', '255.255.255.255/32', '127.0.0.0/8', '224.0.0.0/4', '169.254.0.0/16'],
  ...['::/127', 'ff00::/8', 'fe80::/10'],
);

const ADDRESSES: Library = {
  ...parsers('ip', 'isIP', ipOf),
  ...parsers('cidr', 'isCIDR', cidrOf),
  'ip::isCanonical(string):bool': (text: string) => ipText(addressOf(text, ipOf)) === text,
  'string(ip):string': ({ value }: Ip) => ipText(value),
  'string(cidr):string': ({ value }: Ip) => `${ipText(value)}/${value.prefix}`,
  'ip.family():int': ({ value }: Ip) => (value.width === 32 ? 4n : 6n),
  'ip.isUnspecified():bool': ({ value }: Ip) => value.bits === 0n,
  'ip.isLoopback():bool': within('127.0.0.0/8', '::1/128'),
  'ip.isLinkLocalMulticast():bool': within('224.0.0.0/24', 'ff02::/16'),
  'ip.isLinkLocalUnicast():bool': within('169.254.0.0/16', 'fe80::/10'),
  'ip.isGlobalUnicast():bool': (ip: Ip) => !isSpecial(ip),
  'cidr.containsIP(ip|string):bool': ({ value }: Ip, ip: Ip | string) => contains(value, addressOf(ip, ipOf)),
  'cidr.containsCIDR(cidr|string):bool': ({ value }: Ip, cidr: Ip | string) => contains(value, addressOf(cidr, cidrOf)),
  'cidr.ip():ip': ({ value }: Ip) => new Opaque('ip', { ...value, prefix: value.width }),
  'cidr.prefixLength():int': ({ value }: Ip) => BigInt(value.prefix),
  'cidr.masked():cidr': ({ value }: Ip) => {
    const hostBits = BigInt(value.width - value.prefix);
    return new Opaque('cidr', { ...value, bits: (value.bits >> hostBits) << hostBits });
  },
};

function semver(): typeof Semver {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few rules need it
  return require('semver') as typeof Semver;
}

/** Normalizing forgives a leading "v", leading zeros and missing parts. */
function versionOf(given: string, normalize = false): string | undefined {
  const text = !normalize
    ? given
    : given.replace(/^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?/, (_, ...parts: (string | undefined)[]) =>
        parts
          .slice(0, 3)
          .map((part) => Number(part ?? 0))
          .join('.'),
      );
  return /^\d\S*$/.test(text) ? (semver().valid(text) ?? undefined) : undefined;
}

const VERSIONS: Library = {
  ...parsers('semver', 'isSemver', versionOf),
  ...ordering<Version>('semver', (a, b) => semver().compare(a.value, b.value)),
  'isSemver(string,bool):bool': (text: string, normalize: boolean) => versionOf(text, normalize) !== undefined,
  'semver(string,bool):semver': (text: string, normalize: boolean) =>
    new Opaque('semver', versionOf(text, normalize) ?? fail('the text is not a valid semver')),
  'semver.major():int': ({ value }: Version) => BigInt(semver().major(value)),
  'semver.minor():int': ({ value }: Version) => BigInt(semver().minor(value)),
  'semver.patch():int': ({ value }: Version) => BigInt(semver().patch(value)),
};

const NAMES = { dns1123Label: DNS_LABEL, dns1123Subdomain: DNS_SUBDOMAIN, dns1035Label: DNS_1035_LABEL };
const NAMED_FORMATS = new Map<string, ((text: string) => boolean) | undefined>([
  ...Object.entries({ ...NAMES, qualifiedName: QUALIFIED_NAME, labelValue: LABEL_VALUE }).map(
    ([name, rule]) => [name, (text: string) => follows(rule, text)] as const,
  ),
  ...Object.entries(NAMES).map(
    ([name, rule]) => [`${name}Prefix`, (text: string) => follows(rule, text.replace(/(?<=.)-$/, 'a'))] as const,
  ),
  ...['uri', 'uuid', 'byte', 'date', 'datetime'].map((name) => [name, formatNamed(name)?.test] as const),
]);

const FORMATS: Library = {
  ...Object.fromEntries(
    [...NAMED_FORMATS.keys()].map((name) => [`format::${name}():format`, () => new Opaque('format', name)]),
  ),
  'format::named(string):optional': (name: string) =>
    optional(NAMED_FORMATS.has(name) ? new Opaque('format', name) : undefined),
  'format.validate(string):optional': ({ value }: Opaque<string>, text: string) =>
    optional(NAMED_FORMATS.get(value)?.(text) ? undefined : [`it is not a valid ${value}`]),
};

/** Admission policies may ask the cluster who is allowed what. */
const AUTHORIZER: Library = Object.fromEntries(
  [
    ...['path', 'group', 'resource', 'subresource', 'namespace', 'name', 'check', 'fieldSelector', 'labelSelector'].map(
      (name) => `${name}(string)`,
    ),
    ...['serviceAccount(string,string)', 'allowed()', 'reason()', 'errored()', 'error()'],
  ].map((method) => [`authorizer.${method}:dyn`, unsupported('the authorizer')]),
);

/** The value for the variable `authorizer`: an expression whose result depends on it is not checked. */
export const UNKNOWN_AUTHORIZER = new Opaque('authorizer', undefined);

export const KUBERNETES: Library = { ...QUANTITIES, ...URLS, ...ADDRESSES, ...VERSIONS, ...FORMATS, ...AUTHORIZER };
