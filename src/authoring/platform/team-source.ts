import type { IConstruct } from 'constructs';
import { isRecord, type JsonRecord } from '../../base/manifest/object';
import { checkKnownProps, checkProp, type Expectation } from '../resource/props';
import { GIT_URL, REPO_PATH, REVISION } from './setting-forms';

export interface GitSource {
  readonly repoUrl: string;

  /**
   * The folder whose YAML files are deployed, with its subfolders.
   *
   * @default '.', the whole repository
   */
  readonly path?: string;

  /**
   * The branch, tag or commit that Argo CD follows.
   *
   * @default 'HEAD', the default branch
   */
  readonly revision?: string;
}

const EXAMPLE_URL = 'https://github.com/acme/team-a.git';

/** A bare URL in its place may hold a password. */
const SOURCE: Expectation<JsonRecord> = {
  accepts: isRecord,
  description: 'an object',
  example: { repoUrl: EXAMPLE_URL },
  secret: true,
};

export function readSource(owner: IConstruct, given: unknown): Required<GitSource> | undefined {
  if (given === undefined) return undefined;
  const fields = checkProp(owner, 'source', given, SOURCE);
  checkKnownProps(owner, fields, ['repoUrl', 'path', 'revision']);
  return {
    repoUrl: checkProp(owner, 'source.repoUrl', fields.repoUrl, { ...GIT_URL, example: EXAMPLE_URL }),
    path: checkProp(owner, 'source.path', fields.path ?? '.', { ...REPO_PATH, example: 'deploy/claims' }),
    revision: checkProp(owner, 'source.revision', fields.revision ?? 'HEAD', REVISION),
  };
}
