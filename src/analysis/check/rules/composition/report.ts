import { describeRef, refOf } from '../../../../base/manifest/object';
import type { Manifest } from '../../../../base/manifest/read';
import type { Place } from '../../../flow';
import { lineOfPlace } from '../../places';
import type { Rendering } from '../../renderings';
import type { Violation } from '../../rule';

/** Where a violation is, for a place in a Composition. */
export function at(composition: Manifest, place: Place): Pick<Violation, 'object' | 'field' | 'line'> {
  return { object: composition, field: place.field, line: lineOfPlace(composition, place) };
}

export function describeClaim({ claim }: Rendering): string {
  return claim ? describeRef(refOf(claim.object)) : 'a claim made from the schema';
}
