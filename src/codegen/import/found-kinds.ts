import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../base/manifest/finding';
import { refOf } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { kindsIn, UnusableDefinition } from './definitions';
import type { FoundKind } from './reconcile';
import { isSelected, type Selection } from './selection';
import { keyOf } from './stored-schemas';

function unusableFinding(manifest: Manifest, { message, fix, field }: UnusableDefinition): Finding {
  const place = { file: manifest.file, line: manifest.lineOf(field), object: refOf(manifest.object) };
  return { rule: 'import/unusable-definition', severity: 'error', message: `Not imported: ${message}`, fix, ...place };
}

function redefinedFinding(key: string, { file }: Manifest, earlier: Manifest): Finding {
  const message = `${key} is defined differently in ${earlier.file}. This later definition is the one imported.`;
  const fix = 'Remove the one that you do not want, or drop its source with --forget.';
  return { rule: 'import/defined-twice', severity: 'warning', message, fix, file };
}

/** The kinds of all sources together, where a later definition takes the place of an earlier one. */
export class FoundKinds {
  /** By `Kind.group`. */
  public readonly kinds = new Map<string, FoundKind>();
  public readonly findings: Finding[] = [];
  private readonly origins = new Map<string, Manifest>();
  private readonly kindByPlural = new Map<string, string>();

  /** Returns whether the definition could be used. */
  public add(manifest: Manifest, selection: Selection): boolean {
    try {
      const kinds = kindsIn(manifest.object).filter((kind) => isSelected(kind, selection));
      for (const kind of kinds) this.claimPlural(kind);
      for (const kind of kinds) this.put({ ...kind, package: kind.managed ? selection.package : undefined }, manifest);
      return true;
    } catch (error) {
      if (!(error instanceof UnusableDefinition)) throw error;
      this.findings.push(unusableFinding(manifest, error));
      return false;
    }
  }

  private claimPlural({ group, kind, plural }: FoundKind): void {
    const holder = this.kindByPlural.get(`${plural}.${group}`) ?? kind;
    if (holder !== kind) throw new UnusableDefinition(`${holder} already has its plural.`, ['spec', 'names', 'plural']);
    this.kindByPlural.set(`${plural}.${group}`, kind);
  }

  private put(kind: FoundKind, manifest: Manifest): void {
    const key = keyOf(kind);
    const [earlier, origin] = [this.kinds.get(key), this.origins.get(key)];
    // An XRD says more than the CRD that Crossplane makes from it.
    if (earlier?.composite && !kind.composite) return;
    if (origin && earlier?.composite === kind.composite && !isDeepStrictEqual(earlier?.schemas, kind.schemas)) {
      this.findings.push(redefinedFinding(key, manifest, origin));
    }
    this.kinds.set(key, { ...kind, package: kind.package ?? earlier?.package });
    this.origins.set(key, manifest);
  }
}
