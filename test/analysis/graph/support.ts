import { graphOf } from '../../../src/analysis/graph';
import { readManifestsInMemory } from '../../../src/base/manifest/read';
import { application, composition, git } from '../gitops/support';

/** The graph of a repository whose files hold these objects. */
export function graphOfFiles(files: Record<string, object[]>, options = {}) {
  const texts = Object.entries(files).map(
    ([path, objects]) => [path, objects.map((object) => JSON.stringify(object)).join('\n---\n')] as const,
  );
  return graphOf(readManifestsInMemory(new Map(texts)), options);
}

/** A Composition of one patch-and-transform step. */
export function patching(...resources: object[]) {
  const input = { apiVersion: 'pt.fn.crossplane.io/v1beta1', kind: 'Resources', resources };
  return composition({ pipeline: [{ step: 'pt', functionRef: { name: 'function-patch-and-transform' }, input }] });
}

export const managed = (kind: string, forProvider = {}, metadata = {}, spec = {}) => ({
  apiVersion: `${/^Bucket/.test(kind) ? 's3' : 'iam'}.aws.m.upbound.io/v1beta1`,
  kind,
  metadata,
  spec: { forProvider, ...spec },
});

/** Names that would be markup, code or syntax in one of the formats. */
export const AWKWARD_NAMES = [
  '<img src=x onerror="window.ran=1">',
  '</template></svg></script><b>x',
  'a"] --> b["c',
  '"; injected -> x; "',
  'back\\slash \\N \\G \\',
  '&amp; &#60; #quot; #60;',
  '`**bold** _it_` ~~no~~',
  '[link](page.html) $$x^2$$',
  '%%{init: {}}%% fa:fa-car',
  'style a:#f00; end',
  '1. one',
  '- item',
  'www.example.com',
  '日本語 é 🙂',
];

/** Each of those names as an Application and as a composed resource. */
export function awkwardGraph() {
  return graphOfFiles({
    'root.yaml': [application('root', 'apps')],
    'apps/all.yaml': AWKWARD_NAMES.map((name, wave) => application(name, '', { wave, source: git(name) })),
    'apis/shelf.yaml': [patching(...AWKWARD_NAMES.map((name) => ({ name, base: managed('Role') })))],
  });
}
