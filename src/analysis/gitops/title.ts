import type { Unit } from './model';

/** Such as `Application acme.dev.core`. */
export function titleOf({ manifest, name }: Unit): string {
  return `${manifest.object.kind} ${name}`;
}
