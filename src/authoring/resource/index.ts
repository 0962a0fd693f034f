// `crosswave/resource`: what the code that `crosswave import` writes depends on.
export { CustomResource, type Kind, type ResourceMetadata } from './custom-resource';
export { type ManagedKind, ManagedResource, type ManagedResourceProps } from './managed-resource';
export type { Members } from './ref';
