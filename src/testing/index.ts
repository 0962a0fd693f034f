// `crosswave/testing`: assertions for users' own tests, under any test runner.
export { assertComposes, assertDoesNotCompose, assertRejected, type Claim, objectsOf, renderClaim } from './claims';
