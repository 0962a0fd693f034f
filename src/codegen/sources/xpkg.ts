import { createReadStream } from 'node:fs';
import { InputError } from '../../base/errors';
import { listAt, stringAt } from '../../base/manifest/object';
import { parseYamlDocuments, splitYamlStream } from '../../base/manifest/parse-yaml';
import { filesInArchive } from './archive';
import { type ReadOptions, readTexts, type SourceContent } from './content';

const PACKAGE_FILE = 'package.yaml';

/** Reads a package from its layers, given lowest first. A layer is fetched only if none above it has the file. */
export async function readLayers(
  name: string,
  layers: readonly (() => Promise<Buffer>)[],
  options: ReadOptions,
): Promise<SourceContent> {
  for (const layer of layers.toReversed()) {
    const stream = (await filesInArchive([await layer()], name, (path) => path === PACKAGE_FILE)).get(PACKAGE_FILE);
    if (!stream) continue;
    // Taken one at a time, because a large provider's stream is past the limit for one file.
    const documents = splitYamlStream(stream.toString());
    return readTexts(new Map(documents.map(({ text }, index) => [`${name} (document ${index + 1})`, text])), options);
  }
  throw new InputError(
    `${name} is not a Crossplane package: it has no ${PACKAGE_FILE}. Check that it is the right image.`,
  );
}

/** A package file is an image as `docker save` writes one. */
export async function readXpkg(path: string, options: ReadOptions): Promise<SourceContent> {
  const member = async (wanted: string): Promise<Buffer> => {
    const bytes = (await filesInArchive(createReadStream(path), path, (name) => name === wanted)).get(wanted);
    if (bytes) return bytes;
    throw new InputError(`${path} is not a package file: it has no ${wanted}. Build it with "crossplane xpkg build".`);
  };
  const [images] = parseYamlDocuments((await member('manifest.json')).toString());
  const layers = listAt(images, 0, 'Layers').map((layer) => () => member(String(layer)));
  return { ...(await readLayers(path, layers, options)), package: stringAt(images, 0, 'RepoTags', 0) };
}
