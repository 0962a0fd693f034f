import type { Tree } from '../../analysis/migrate/files/tree';
import { identityOf, isKubeObject } from '../../base/manifest/object';
import { aliasBudget, parseYamlChunk, splitYamlStream } from '../../base/manifest/parse-yaml';
import type { Manifest } from '../../base/manifest/read';
import { toYaml } from '../../base/manifest/write-yaml';

function documentsOf(stream: string): Map<string, string> {
  const budget = aliasBudget(stream);
  const documents = new Map<string, string>();
  for (const chunk of splitYamlStream(stream)) {
    const value = parseYamlChunk(chunk, budget);
    const text = chunk.text
      .replace(/^\ufeff/, '')
      .replaceAll('\r\n', '\n')
      .replace(/^---\n/, '');
    // What has markers or directives of its own, or is JSON, cannot simply be put after another document.
    if (isKubeObject(value) && !/^(?:---|\.\.\.|%|\s*\{\s*")/m.test(text.replace(/^[ \t].*/gm, ''))) {
      documents.set(identityOf(value), text.endsWith('\n') ? text : `${text}\n`);
    }
  }
  return documents;
}

/** Writes manifests of a tree as one YAML stream, each with its own text and comments where it has a document to itself. */
export function streamWriter(tree: Tree): (manifests: readonly Manifest[]) => string {
  const byFile = new Map<string, Map<string, string>>();
  const textOf = ({ file = '', object }: Manifest): string => {
    const documents = byFile.get(file) ?? documentsOf(tree.files.get(file)?.text ?? '');
    byFile.set(file, documents);
    return documents.get(identityOf(object)) ?? toYaml(object);
  };
  return (manifests) => manifests.map(textOf).join('---\n');
}
