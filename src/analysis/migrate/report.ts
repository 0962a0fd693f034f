import type { Finding, Severity } from '../../base/manifest/finding';
import { type FieldPath, formatFieldPath, identityOf, refOf, valueAt } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import { compareText } from '../../base/text';
import type { Tree } from './files/tree';

/** An error leaves work to do, and makes the command exit 1. */
const SEVERITIES = {
  'not-converted': 'error',
  'not-proved': 'error',
  'removed-feature': 'error',
  'not-handed-over': 'error',
  'unknown-external-name': 'error',
  'behaves-differently': 'warning',
  'had-no-effect': 'warning',
} as const satisfies Record<string, Severity>;

export interface Problem {
  readonly rule: keyof typeof SEVERITIES;
  readonly field?: FieldPath;
  readonly message: string;
  readonly fix: string;
}

export const isError = ({ rule }: Problem): boolean => SEVERITIES[rule] === 'error';

const keyOf = ({ file, object }: Manifest): string => `${file}\n${identityOf(object)}`;

/** Gathers findings, and places each in the input, whichever step it was found in. */
export class Report {
  private readonly found = new Map<string, Finding>();
  private readonly originals: ReadonlyMap<string, Manifest>;

  constructor(private readonly input: Tree) {
    this.originals = new Map(input.manifests.map((manifest) => [keyOf(manifest), manifest]));
  }

  public get findings(): Finding[] {
    const byPlace = (a: Finding, b: Finding): number =>
      compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0);
    return [...this.found.values()].sort(byPlace);
  }

  public add(manifest: Manifest, { rule, field = [], message, fix }: Problem): void {
    const original = this.originals.get(keyOf(manifest));
    const wasMoved = field[1] === 'pipeline' && original && valueAt(original.object, 'spec', 'pipeline') == null;
    const path = wasMoved ? ['spec', ...field.slice(4)] : field;
    this.addAt(
      manifest.file,
      original?.lineOf(path),
      { rule, message, fix },
      {
        object: refOf(manifest.object),
        field: formatFieldPath(path) || undefined,
      },
    );
  }

  public addAt(
    file: string | undefined,
    line: number | undefined,
    { rule, message, fix }: Problem,
    more: Partial<Finding> = {},
  ): void {
    this.addFinding({ rule: `migrate/${rule}`, severity: SEVERITIES[rule], message, fix, file, line, ...more });
  }

  /** Its file is a path in the tree. */
  public addFinding(finding: Finding): void {
    this.found.set(JSON.stringify(finding), { ...finding, file: finding.file && this.input.shown(finding.file) });
  }
}
