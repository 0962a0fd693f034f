import { messageOf } from '../base/errors';
import type { Finding } from '../base/manifest/finding';
import { placeOf } from './construct-findings';
import { fileNames } from './file-names';
import { ObjectTexts } from './object-texts';
import type { ClusterOutput, PlacedObject } from './output';

export interface Layout {
  readonly objects: readonly PlacedObject[];
  readonly files: Map<string, string>;
  readonly findings: readonly Finding[];
}

/** Gives each object its file and its text. */
export function layOut(
  { folders, texts }: Pick<ClusterOutput, 'folders' | 'texts'>,
  objectTexts = new ObjectTexts(),
): Layout {
  const objects: PlacedObject[] = [];
  const files = new Map(texts);
  const findings: Finding[] = [];

  for (const [folder, rendered] of folders) {
    // Git keeps no empty folder, and a missing path is an error to Argo CD.
    if (rendered.length === 0) files.set(`${folder}/.gitkeep`, '');
    const names = fileNames(rendered.map(({ object }) => object));
    for (const [index, { object, construct }] of rendered.entries()) {
      const report = (rule: string, message: string, fix: string): void =>
        void findings.push({ rule, severity: 'error', ...placeOf(construct), message, fix });
      const path = `${folder}/${names[index]}`;
      try {
        const written = objectTexts.of(object, path);
        objects.push({ object: written.object, construct, path });
        files.set(path, written.text);
        if (written.hasToken) {
          report(
            'compose/escaped',
            'This object holds a value from inside `compose`, which exists only while Crossplane runs the composition.',
            'Create the object inside `compose`, with its `scope`.',
          );
        }
      } catch (error) {
        objects.push({ object, construct, path });
        report('construct/not-data', messageOf(error), 'Use only strings, finite numbers, booleans, lists and maps.');
      }
    }
  }
  return { objects, files, findings };
}
