import type { Construct } from 'constructs';
import { CustomResource, type Kind } from './custom-resource';
import type { Members } from './ref';

export interface ManagedKind extends Kind {
  /** The string map in `forProvider` that tags the cloud resource, if the kind has one. */
  readonly tags?: 'tags' | 'labels';
}

export interface ManagedResourceProps<ForProvider, InitProvider> {
  readonly forProvider: Members<ForProvider>;
  readonly initProvider?: Members<InitProvider>;
}

/** The base of generated managed-resource classes. */
export class ManagedResource<AtProvider = unknown> extends CustomResource {
  declare public readonly atProvider: AtProvider;
  constructor(scope: Construct, id: string, kind: ManagedKind, props: ManagedResourceProps<object, object>) {
    super(scope, id, kind, { spec: props });
  }
}
