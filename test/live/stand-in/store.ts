import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupKindOf, identityOf } from '../../../src/base/manifest/object';
import type { Api, Kind, Live, Target } from '../support/api';

export function revisionOf(object: Live) {
  return Number(object.metadata.resourceVersion);
}

/** The latest version of every object of the watched kinds. */
export class Store {
  private readonly kinds = new Map<string, Map<string, Live>>();
  private readonly watches = new Map<string, Promise<void>>();
  private readonly gone = new Set<string>();
  private readonly stopped = new AbortController();

  constructor(
    private readonly api: Api,
    private readonly onChange: (object: Live, deleted: boolean) => void,
  ) {
    setMaxListeners(0, this.stopped.signal);
  }

  /** Resolves once the objects that exist are in the store. */
  watch(kind: Kind) {
    const key = groupKindOf(kind);
    if (!this.watches.has(key)) {
      const listed = this.list(kind).then((revision) => void this.follow(kind, revision));
      this.watches.set(key, listed);
      listed.catch(() => this.watches.delete(key));
    }
    return this.watches.get(key)!;
  }

  all(kind: Kind) {
    return [...(this.kinds.get(groupKindOf(kind))?.values() ?? [])];
  }

  get(target: Target) {
    const { name, namespace } = target.metadata ?? target;
    return this.kinds.get(groupKindOf(target))?.get(identityOf({ ...target, metadata: { name, namespace } }));
  }

  /** Also takes the answer to a write, so that a controller never acts on what it has just replaced. */
  put(object: Live) {
    const known = this.get(object);
    if (this.gone.has(object.metadata.uid)) return object;
    this.onChange(object, false);
    if (known && revisionOf(known) > revisionOf(object)) return known;
    const key = groupKindOf(object);
    this.kinds.set(key, (this.kinds.get(key) ?? new Map()).set(identityOf(object), object));
    return object;
  }

  stop() {
    this.stopped.abort();
  }

  private remove(object: Live) {
    this.gone.add(object.metadata.uid);
    this.onChange(object, true);
    if (this.get(object)?.metadata.uid !== object.metadata.uid) return;
    this.kinds.get(groupKindOf(object))!.delete(identityOf(object));
  }

  private async list(kind: Kind) {
    const before = this.all(kind);
    const { items, resourceVersion } = await this.api.snapshot(kind);
    const listed = new Set(items.map((item) => item.metadata.uid));
    for (const object of before) if (!listed.has(object.metadata.uid)) this.remove(object);
    for (const item of items) this.put(item);
    return resourceVersion;
  }

  private async follow(kind: Kind, first: string) {
    for (let revision: string | undefined = first; !this.stopped.signal.aborted; revision = undefined) {
      try {
        revision ??= await this.list(kind);
        for await (const { type, object } of this.api.watch(kind, revision, this.stopped.signal)) {
          if (type === 'DELETED') this.remove(object);
          else this.put(object);
        }
      } catch {
        // A watch ends whenever its CRD changes or goes. The next list catches up.
        await sleep(250);
      }
    }
  }
}
