import { isDeepStrictEqual } from 'node:util';
import { describeRef, isRecord, type KubeObject, recordAt, refOf, stringAt, valueAt } from '../../base/manifest/object';
import { SelectionError } from './errors';
import { hasLabels, type ObjectIndex } from './object-index';

export interface Selection {
  readonly xr: KubeObject;
  /** The XR's fields that belong to Crossplane: `spec.crossplane`, or `spec` itself for a legacy XR. */
  readonly machinery: unknown;
  readonly xrd: KubeObject | undefined;
  /** The caller's choice, which overrides all else. */
  readonly chosen: string | undefined;
}

const COMPOSITION = 'Composition.apiextensions.crossplane.io';

const nameOf = (object: KubeObject): string => object.metadata?.name ?? '';

const typeOf = (type: unknown): string => `${stringAt(type, 'kind')} in ${stringAt(type, 'apiVersion')}`;

interface Criterion {
  /** Follows the word "Composition" in a message. */
  readonly text: string;
  readonly fits: (composition: KubeObject) => boolean;
}

function named(name: string | undefined, origin = ''): Criterion | undefined {
  return name === undefined ? undefined : { text: ` named "${name}"${origin}`, fits: (each) => nameOf(each) === name };
}

function labelled(selector: unknown): Criterion | undefined {
  if (!isRecord(selector)) return undefined;
  const labels = recordAt(selector, 'matchLabels');
  return { text: ` with the labels ${JSON.stringify(labels)}`, fits: (each) => hasLabels(each, labels) };
}

const ANY: Criterion = { text: '', fits: () => true };

function criterion({ machinery, xrd, chosen }: Selection): Criterion {
  return (
    named(chosen) ??
    named(stringAt(xrd, 'spec', 'enforcedCompositionRef', 'name'), " (the XRD's enforcedCompositionRef)") ??
    named(stringAt(machinery, 'compositionRef', 'name'), ' (the compositionRef)') ??
    labelled(valueAt(machinery, 'compositionSelector')) ??
    named(stringAt(xrd, 'spec', 'defaultCompositionRef', 'name'), " (the XRD's defaultCompositionRef)") ??
    ANY
  );
}

/** Chooses among the Compositions of one platform. */
export class CompositionSelector {
  private readonly byKind = new Map<string, KubeObject[]>();

  constructor(objects: ObjectIndex) {
    for (const composition of objects.ofKind(COMPOSITION)) {
      const kind = typeOf(valueAt(composition, 'spec', 'compositeTypeRef'));
      const known = this.byKind.get(kind) ?? [];
      const isCopy = (each: KubeObject): boolean =>
        nameOf(each) === nameOf(composition) && isDeepStrictEqual(each.spec, composition.spec);
      if (!known.some(isCopy)) known.push(composition);
      this.byKind.set(kind, known);
    }
  }

  public composes(object: KubeObject): boolean {
    return this.byKind.has(typeOf(object));
  }

  public select(selection: Selection): KubeObject {
    const all = this.byKind.get(typeOf(selection.xr)) ?? [];
    const { text, fits } = criterion(selection);
    const matches = all.filter(fits);
    if (matches[0] && matches.length === 1) return matches[0];

    const subject = describeRef(refOf(selection.xr));
    const names = [...new Set(matches.map(nameOf))].sort();
    if (names.length === 0) {
      const others = [...new Set(all.map(nameOf))].sort();
      const fix =
        others.length > 0
          ? `Those for its kind are: ${others.join(', ')}.`
          : `Add one whose compositeTypeRef is ${typeOf(selection.xr)}.`;
      throw new SelectionError(`the input has no Composition${text} for ${subject}. ${fix}`);
    }
    throw new SelectionError(
      names.length === 1
        ? `the input has ${matches.length} different Compositions named "${names[0]}". Give the manifests of one cluster only.`
        : `${names.length} Compositions${text} fit ${subject}, and Crossplane would pick one at random: ${names.join(', ')}. ` +
            'Choose with --composition, or give the XR a compositionRef.',
      names,
    );
  }
}
