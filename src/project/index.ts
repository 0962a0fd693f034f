// `crosswave/projen`: the project type of a platform's repository. It needs projen, an optional peer dependency.
export { PlatformProject, type PlatformProjectOptions } from './platform-project';
