import { hash } from 'node:crypto';

/** A version 5 UUID in the nil namespace, which is how `crossplane render` gives an XR its uid. */
export function stableUid(seed: string): string {
  const hex = hash('sha1', '\0'.repeat(16) + seed);
  const variant = (8 + (parseInt(hex.charAt(16), 16) % 4)).toString(16);
  return [
    hex.slice(0, 8),
    hex.slice(8, 12),
    `5${hex.slice(13, 16)}`,
    variant + hex.slice(17, 20),
    hex.slice(20, 32),
  ].join('-');
}
