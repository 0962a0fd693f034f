import { compareKeys } from '../../base/manifest/write-yaml';
import { awaitedReads, type Expression, literal, read, type Root, schemaOf } from './expression';
import { allOf, anyOf, bare, goCall, not, yamlLiteral } from './go-syntax';
import { type TemplateWriter, whenGiven } from './template-writer';

type Entry = readonly [key: Expression, value: Expression];

/** Where a field of the live object is, to keep its value while a new one cannot be worked out. */
export interface Held {
  readonly root: Root;
  readonly path: readonly string[];
}

interface Member {
  readonly key?: Expression;
  readonly value: Expression;
  /** The condition that the value can be worked out. */
  readonly guard?: string;
  /** The code of the live value, for when it cannot. */
  readonly fallback?: string;
  readonly held?: Held | 'guarded';
}

function keyOrder([a]: Entry, [b]: Entry): number {
  // Keys that the claim chooses come first: of two equal keys the last one wins.
  if (a.op !== 'literal' || b.op !== 'literal') return Number(a.op === 'literal') - Number(b.op === 'literal');
  return compareKeys(String(a.value), String(b.value));
}

/** Writes expressions as YAML in which whatever a claim holds stays data. */
export class YamlWriter {
  /** Whether the template needs the `yaml` define. */
  public writesWholeValues = false;

  constructor(private readonly out: TemplateWriter) {}

  /** One document. With `held`, a field whose observed values are missing keeps its live value; without, it is left out. */
  public document(entries: readonly Entry[], held?: Held): void {
    this.out.yaml('---');
    for (const member of this.membersOf({ op: 'dict', entries }, held)) this.member(member);
  }

  /** `held` is `guarded` below a field that has already waited for all the observed values in it. */
  private membersOf(container: Expression, held: Member['held']): Member[] {
    if (container.op === 'list') return container.items.map((value) => ({ value, guard: this.out.given(value), held }));
    if (container.op !== 'dict') return [];
    return container.entries.toSorted(keyOrder).map(([key, value]): Member => {
      if (held === 'guarded') return { key, value, held, guard: this.out.given(value) };
      const inner = held && key.op === 'literal' ? { ...held, path: [...held.path, String(key.value)] } : undefined;
      // A list is replaced whole, so it is held whole. So is a map whose keys are not known.
      if (value.op === 'dict' && value.entries.every(([name]) => name.op === 'literal'))
        return { key, value, held: inner };
      const waits = inner && awaitedReads(value).length > 0;
      const fallback = waits ? this.out.path(read(inner.root, inner.path, {})) : undefined;
      return { key, value, guard: this.out.presence(value), fallback, held: 'guarded' };
    });
  }

  private member(member: Member): void {
    const { out } = this;
    const { key, value, guard, fallback } = member;
    if (guard === undefined) return this.value(member);
    out.action(`if ${bare(guard)}`);
    out.scoped(() => this.value(member));
    if (fallback !== undefined) {
      const arrived = out.arrived(awaitedReads(value)) ?? guard;
      // An optional value that the claim has dropped must go, not be held.
      const isWaiting = arrived === guard ? [] : [not(arrived)];
      out.action(`else if ${bare(allOf([...isWaiting, `(ne ${fallback} nil)`]) ?? '')}`);
      out.yaml(`${this.head(key)} ${this.whole(fallback)}`);
    }
    out.action('end');
  }

  private value({ key, value: given, held }: Member): void {
    const { out } = this;
    const value = whenGiven(given);
    const head = this.head(key);
    if (value.op !== 'dict' && value.op !== 'list') return out.yaml(`${head} ${this.scalar(value)}`);

    const members = this.membersOf(value, held);
    const empty = value.op === 'dict' ? '{}' : '[]';
    if (members.length === 0) return out.yaml(`${head} ${empty}`);
    // A key with nothing below it would be null.
    const conditions = members.every(({ guard }) => guard !== undefined)
      ? members.flatMap(({ guard = '', fallback }) => [guard, ...(fallback ? [`(ne ${fallback} nil)`] : [])])
      : undefined;
    out.yaml(conditions ? `${head}{{ if ${bare(not(anyOf(conditions)))} }} ${empty}{{ end }}` : head);

    const headLine = out.lines.length - 1;
    out.indented(() => members.forEach((member) => this.member(member)));
    const [dash = '', first = ''] = out.lines.slice(headLine);
    if (!key && !conditions && !first.trimStart().startsWith('{{-'))
      out.lines.splice(headLine, 2, `${dash} ${first.trimStart()}`);
  }

  private head(key: Expression | undefined): string {
    if (!key) return '-';
    return `${this.scalar(key.op === 'literal' ? literal(String(key.value)) : { op: 'text', parts: [key] })}:`;
  }

  private scalar(value: Expression): string {
    if (value.op === 'literal') return yamlLiteral(value.value);

    const { type } = schemaOf(value);
    const code = this.out.code(value);
    if (!type || type === 'object' || type === 'array') return this.whole(code);
    return `{{ ${bare(goCall(type === 'string' ? 'quote' : 'toJson', [code]))} }}`;
  }

  private whole(code: string): string {
    this.writesWholeValues = true;
    return `{{ template "yaml" ${code} }}`;
  }
}
