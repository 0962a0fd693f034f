import { isEqual } from '../../base/manifest/equal';
import { isRecord, type KubeObject, valueAt } from '../../base/manifest/object';
import { CelMap, type CelValue } from '../schema/cel/values';

/** What was read of a value: its members, one by one, or the whole of it. */
export class Reads {
  /** Whether the verdict rests on other objects too, and so is no precedent. */
  public goBeyond = false;
  private isWhole = false;
  private readonly members = new Map<string, Reads>();

  public member(key: string): Reads {
    let reads = this.members.get(key);
    if (!reads) this.members.set(key, (reads = new Reads()));
    return reads;
  }

  public noteWhole(): void {
    this.isWhole = true;
  }

  /** The same value, which notes here what an expression reads of it. */
  public watch(value: CelValue): CelValue {
    if (!(value instanceof CelMap)) return value;
    const get = (key: CelValue): CelValue | undefined => {
      const found = value.get(key);
      if (typeof key !== 'string') return found;
      const reads = this.member(key);
      return found === undefined ? found : reads.watch(found);
    };
    return new CelMap(get, () => (this.noteWhole(), value.keys()));
  }

  /** Whether these reads cannot tell two values apart. A map that was only passed through need only be a map. */
  public agreeOn(a: unknown, b: unknown): boolean {
    if (a === b) return true;
    if (this.isWhole || !isRecord(a) || !isRecord(b)) return isEqual(a, b);
    for (const [key, reads] of this.members) if (!reads.agreeOn(valueAt(a, key), valueAt(b, key))) return false;
    return true;
  }
}

/** A fleet has few ways of judging one kind in one namespace, unless a policy reads what is different everywhere. */
const MOST_KEPT = 8;

/** Earlier verdicts on requests that were alike in all but their object. */
export class Precedents<T> {
  private readonly cases: { readonly object: KubeObject; readonly reads: Reads; readonly verdict: T }[] = [];

  /** That of an earlier object which agrees in all that `judge` read of it, or else a new one. */
  public verdictOn(object: KubeObject, judge: (reads: Reads) => T): T {
    const earlier = this.cases.find((each) => each.reads.agreeOn(each.object, object));
    if (earlier) return earlier.verdict;
    const reads = new Reads();
    const verdict = judge(reads);
    if (!reads.goBeyond && this.cases.unshift({ object, reads, verdict }) > MOST_KEPT) this.cases.pop();
    return verdict;
  }
}
