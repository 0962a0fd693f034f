import { Fault } from '../error';
import { spend } from '../runtime/limits';
import { fixed, type FunctionTable, type TemplateFunction } from '../runtime/signature';
import { int, Integer, Struct } from '../runtime/values';

// Sprig's versions and constraints are Masterminds' (v3.4), which read partial versions, `!=` and prereleases otherwise
// than npm does. So the library gives only the order.

const LABEL = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
const VERSION = new RegExp(
  String.raw`^v?(\d{1,19})(?:\.(\d{1,19}))?(?:\.(\d{1,19}))?(?:-(${LABEL}))?(?:\+(${LABEL}))?$`,
);
const PARTIAL = String.raw`v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})(-${LABEL})?(?:\+${LABEL})?`;
const TERM = new RegExp(`^(!=|>=|=>|<=|=<|~>|[=><~^]|)${PARTIAL}$`);

function comparePrereleases(a: string, b: string): number {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most templates never need it
  const compare = require('semver/functions/compare') as typeof import('semver').compare;
  return a === b ? 0 : compare(`0.0.0${a && `-${a}`}`, `0.0.0${b && `-${b}`}`);
}

class Version extends Struct {
  public readonly type = '*semver.Version';
  public override readonly kind = 'ptr';
  public readonly numbers: readonly bigint[];
  public readonly prerelease: string;
  private readonly metadata: string;

  constructor(private readonly original: string) {
    super();
    const [, major, minor = '0', patch = '0', prerelease = '', metadata = ''] = VERSION.exec(original) ?? [];
    if (major === undefined || /(?:^|\.)0\d+(?:\.|$)/.test(prerelease)) throw new Fault('invalid semantic version.');
    if (prerelease.length > 250) throw new Fault('the prerelease is over 250 characters long.', 'limit');
    this.numbers = [major, minor, patch].map(BigInt);
    this.prerelease = prerelease;
    this.metadata = metadata;
  }

  /** By the first `length` numbers alone, if that is given. */
  public compare(other: Version, length?: number): number {
    const differences = this.numbers.slice(0, length).map((number, index) => number - (other.numbers[index] ?? 0n));
    const order = Math.sign(Number(differences.find(Boolean) ?? 0));
    return order || (length === undefined ? comparePrereleases(this.prerelease, other.prerelease) : 0);
  }

  private increased(place: number): Version {
    const step = place === 2 && this.prerelease ? 0n : 1n;
    const numbers = this.numbers.map((number, index) => (index < place ? number : index > place ? 0n : number + step));
    return new Version(`${this.original.startsWith('v') ? 'v' : ''}${numbers.join('.')}`);
  }

  public member(name: string): TemplateFunction | undefined {
    const place = ['Major', 'Minor', 'Patch'].indexOf(name.replace(/^Inc/, ''));
    if (place >= 0 && name.startsWith('Inc')) return fixed([], () => this.increased(place));
    if (place >= 0) return fixed([], () => new Integer(this.numbers[place] ?? 0n, 'uint64'));
    const comparing = (answer: (order: number) => boolean | Integer): TemplateFunction =>
      fixed(['*semver.Version'], (other) => answer(this.compare(other as Version)));
    return new Map([
      ['Prerelease', fixed([], () => this.prerelease)],
      ['Metadata', fixed([], () => this.metadata)],
      ['Original', fixed([], () => this.original)],
      ['String', fixed([], () => this.toString())],
      ['Compare', comparing(int)],
      ['Equal', comparing((order) => order === 0)],
      ['LessThan', comparing((order) => order < 0)],
      ['LessThanEqual', comparing((order) => order <= 0)],
      ['GreaterThan', comparing((order) => order > 0)],
      ['GreaterThanEqual', comparing((order) => order >= 0)],
    ]).get(name);
  }

  public toString(): string {
    return `${this.numbers.join('.')}${this.prerelease && `-${this.prerelease}`}${this.metadata && `+${this.metadata}`}`;
  }

  public toJson(): string {
    return this.toString();
  }
}

interface Term {
  readonly operator: string;
  readonly bound: Version;
  /** How many numbers stand before the first wildcard. */
  readonly given: number;
}

function termsOf(group: string): Term[] {
  const texts = group
    .trim()
    .replace(/(?<=[=><~^])\s+/g, '')
    .split(/\s*,\s*|\s+/);
  return texts.map((text) => {
    const [, operator = '', numbers, prerelease = ''] = TERM.exec(text) ?? [];
    if (numbers === undefined) throw new Fault('improper constraint.');
    const given = numbers
      .replace(/\.?[xX*].*/, '')
      .split('.')
      .filter(Boolean);
    return { operator, bound: new Version((given.join('.') || '0') + prerelease), given: given.length };
  });
}

function satisfies(version: Version, { operator, bound, given }: Term): boolean {
  const order = version.compare(bound);
  const orderBy = (length: number): number => version.compare(bound, length);
  const isAnything = given % 3 === 0 && bound.numbers.every((number) => number === 0n);
  const isNear = order >= 0 && (isAnything || orderBy(given === 1 ? 1 : 2) === 0);
  switch (operator) {
    case '>=':
    case '=>':
      return order >= 0;
    case '<':
      return order < 0;
    case '>':
      return (given % 3 === 0 ? order : orderBy(given)) > 0;
    case '<=':
    case '=<':
      return (given === 3 ? order : orderBy(given || 2)) <= 0;
    case '!=':
      if (given % 3 === 0) return order !== 0;
      return orderBy(given) !== 0 || (given === 2 && version.prerelease !== bound.prerelease);
    case '~':
    case '~>':
      return isNear;
    case '^':
      return order >= 0 && orderBy(Math.min(bound.numbers.findIndex(Boolean) + 1 || 3, given || 3)) === 0;
    default:
      return given === 3 ? order === 0 : isNear;
  }
}

/** A prerelease passes only a group of terms that names one. */
function semverCompare(constraint: string, text: string): boolean {
  spend(constraint.length ** 2 / 64 + 20);
  const groups = constraint
    .replace(/([^\s,|]+)\s+-\s+([^\s,|]+)/g, '>=$1, <=$2')
    .split('||')
    .map(termsOf);
  const version = new Version(text);
  return groups.some(
    (terms) =>
      (!version.prerelease || terms.some(({ bound }) => bound.prerelease)) &&
      terms.every((term) => satisfies(version, term)),
  );
}

export const SEMVER: FunctionTable = {
  semver: fixed(['string'], (text) => new Version(text)),
  semverCompare: fixed(['string', 'string'], semverCompare),
};
