import { sha256 } from './text';

const HASH_LENGTH = 8;

/** RFC 1123, as Kubernetes wants of a namespace. */
export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(name);
}

/** As Kubernetes wants of most objects' names. */
export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/.test(name);
}

/** The name itself if it fits, or its start and a hash of the whole. */
export function shorten(name: string, maxLength: number): string {
  if (name.length <= maxLength) return name;
  const start = name.slice(0, maxLength - HASH_LENGTH - 1).replace(/[^a-zA-Z0-9]+$/, '');
  return `${start}-${sha256(name).slice(0, HASH_LENGTH)}`;
}

/** `ReportStore` and `report store` become `report-store`. */
export function kebabCase(text: string): string {
  return text
    .replace(/([a-z0-9])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}
