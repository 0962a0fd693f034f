import { groupKindOf, identityOf } from '../../../src/base/manifest/object';
import { ignoring, type Api, type Kind, type Live } from '../support/api';
import { MemoryCloud, type Cloud } from './cloud';
import { KINDS, NAMESPACE, type Context, type Controller, type Faults } from './context';
import { reconcileDeployment, startCore } from './core';
import { Store } from './store';
import { Timeline } from './timeline';

export { MemoryCloud, type Address, type Cloud, type CloudResource } from './cloud';
export { KINDS, type Faults } from './context';
export { REFUSALS } from './credentials';
export { isHealthy } from './timeline';

export interface StandInOptions<C extends Cloud> {
  /** Milliseconds for which a new object keeps an empty status. */
  readonly delay?: number;
  /** Milliseconds between two looks at each object. */
  readonly interval?: number;
  /** Starts as if Crossplane's chart were installed, with no managed kind active. For a rig without Argo CD. */
  readonly installed?: boolean;
  /** More kinds for the timeline. Those that the stand-in installs are always in it. */
  readonly watch?: readonly Kind[];
  readonly faults?: Faults;
  readonly cloud?: C;
}

/** Plays Crossplane, its providers and their clouds against a real API server. docs/testing.md says how far. */
export async function startStandIn<C extends Cloud = MemoryCloud>(api: Api, options: StandInOptions<C> = {}) {
  const standIn = new StandIn(api, options.cloud ?? (new MemoryCloud() as Cloud as C), options);
  await standIn.start();
  return standIn;
}

export class StandIn<C extends Cloud = MemoryCloud> {
  readonly timeline = new Timeline();
  readonly faults: Faults;
  /** Why the last look at an object failed, by identity. */
  readonly errors = new Map<string, string>();
  private readonly context: Context;
  private readonly controllers = new Map<string, { kind: Kind; controller: Controller }>();
  private readonly running = new Map<string, Promise<unknown>>();
  private timer?: NodeJS.Timeout;

  constructor(
    api: Api,
    readonly cloud: C,
    private readonly options: StandInOptions<C>,
  ) {
    this.faults = options.faults ?? {};
    const store = new Store(api, (object, deleted) => this.timeline.record(object, deleted));
    const control = async (kind: Kind, controller: Controller) => {
      await store.watch(kind);
      this.controllers.set(groupKindOf(kind), { kind, controller });
    };
    this.context = { api, store, cloud, faults: this.faults, crds: new Map(), control };
  }

  async start() {
    const { context, options } = this;
    await context.store.watch(KINDS.serviceAccount);
    await context.control(KINDS.deployment, reconcileDeployment);
    for (const kind of options.watch ?? []) await context.store.watch(kind).catch(ignoring(404));
    if (options.installed) {
      await context.api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } });
      await startCore(context, []);
    }
    this.timer = setInterval(() => this.lookAtAll(), options.interval ?? 200);
  }

  /** Whether objects of this kind get conditions, and so have a health to wait for. */
  reportsHealthOf(kind: Kind) {
    return this.controllers.has(groupKindOf(kind)) && !kind.kind.endsWith('ProviderConfig');
  }

  /** For a failure message. */
  explain = () => [...this.errors].map(([identity, error]) => `stand-in: ${identity}: ${error}`).join('\n');

  async stop() {
    clearInterval(this.timer);
    await Promise.all(this.running.values());
    this.context.store.stop();
  }

  private lookAtAll() {
    for (const { kind, controller } of this.controllers.values()) {
      for (const object of this.context.store.all(kind)) if (this.isDue(object)) this.look(object, controller);
    }
  }

  private isDue(object: Live) {
    if (this.running.has(identityOf(object)) || this.faults.ignore?.(object)) return false;
    return Date.now() >= this.timeline.of(object)!.seenAt + (this.options.delay ?? 0);
  }

  private look(object: Live, controller: Controller) {
    const identity = identityOf(object);
    const done = controller(this.context, object)
      .then(() => this.errors.delete(identity))
      .catch((error: Error) => this.errors.set(identity, error.message))
      .finally(() => this.running.delete(identity));
    this.running.set(identity, done);
  }
}
