import type { Severity } from '../../base/manifest/finding';
import type { FieldPath, KubeObject } from '../../base/manifest/object';
import type { Manifest } from '../../base/manifest/read';
import type { KindDefinition } from '../schema/definition';
import type { ClusterView } from './view';

/** What `crosswave check --explain` and the reference page say about a rule. */
export interface RuleText {
  /** `area/what-is-wrong`. It never changes, because suppressions name it. */
  readonly id: string;
  /** The worst that its findings can be. */
  readonly severity: Severity;
  /** What happens if the mistake stays. */
  readonly why: string;
  readonly fix: string;
}

/** Something wrong in an object. */
export interface Flaw {
  readonly message: string;
  readonly field?: FieldPath;
  /** @default - the rule's */
  readonly fix?: string;
  /** Lower than the rule's, where the input leaves room for doubt. */
  readonly severity?: Severity;
}

/** A flaw and where it is: in an object or, where there is none, in a file. */
export interface Violation extends Flaw {
  readonly object?: Manifest;
  readonly file?: string;
  /** @default - the line of `field` */
  readonly line?: number;
}

export interface ObjectContext {
  /** Absent when no schema is known for the object's kind and version. */
  readonly definition?: KindDefinition;
  /** Whether a Composition made the object, in which case Crossplane still names it and gives it a namespace. */
  readonly composed: boolean;
}

/** Judges one object alone, written or composed. Equal objects are judged once, however many clusters hold them. */
export interface ObjectRule extends RuleText {
  /**
   * Such as `Secret` or `Provider.pkg.crossplane.io`.
   *
   * @default - every kind
   */
  readonly kinds?: readonly string[];
  checkObject(object: KubeObject, context: ObjectContext): Iterable<Flaw>;
}

/** Judges how the objects of one cluster fit together. */
export interface ClusterRule extends RuleText {
  check(cluster: ClusterView): Iterable<Violation>;
}

/** Judges clusters against each other. */
export interface FleetRule extends RuleText {
  checkFleet(clusters: readonly ClusterView[]): Iterable<Violation & { readonly cluster: ClusterView }>;
}

/** A check, as data. Its function is pure, and meets objects that break their schema: read them with `valueAt`. */
export type Rule = ObjectRule | ClusterRule | FleetRule;

/** An object that a Composition makes. A finding on it is reported at the Composition, on the line that `lineOf` gives. */
export interface ComposedManifest extends Manifest {
  readonly composedBy: {
    readonly composition: Manifest;
    /** The composition resource name. */
    readonly resource: string;
    /** Absent when the claim was made up from the API's schema, so that names and values prove little. */
    readonly claim?: Manifest;
  };
}

export function isComposed(manifest: Manifest): manifest is ComposedManifest {
  return 'composedBy' in manifest;
}
