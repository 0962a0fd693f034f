// `crosswave/resource`: what the code that `crosswave import` writes depends on.
export { CustomResource, type ResourceMetadata } from './custom-resource';
export type { Kind, ManagedKind } from './kind';
export { ManagedResource, type ManagedResourceProps } from './managed-resource';
export type { Members } from './ref';
