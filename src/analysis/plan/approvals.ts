import { existsSync, readFileSync } from 'node:fs';
import { InputError, messageOf } from '../../base/errors';
import { isRecord, listAt, stringAt, valueAt } from '../../base/manifest/object';
import { parseYamlDocuments } from '../../base/manifest/parse-yaml';

export const APPROVALS_FILE = 'crosswave-approvals.yaml';
const FORMAT = 1;

interface Approval {
  readonly id: string;
  readonly reason: string;
}

export interface Approvals {
  readonly fresh: readonly string[];
  /** Those that the base has too. They were given for an earlier change. */
  readonly spent: readonly string[];
}

function parse(text: string, file: string): Approval[] {
  const refuse = (problem: string): InputError => new InputError(`${file} ${problem}`);
  let documents: unknown[];
  try {
    documents = parseYamlDocuments(text);
  } catch (error) {
    throw refuse(`is not valid YAML: ${messageOf(error)}`);
  }
  const [document, more] = documents;
  if (document == null) return [];
  const format = valueAt(document, 'format');
  if (typeof format === 'number' && format > FORMAT)
    throw refuse(`has format ${format}, from a newer crosswave. Upgrade crosswave.`);
  const isList = Array.isArray(valueAt(document, 'approvals') ?? []);
  if (format !== FORMAT || more != null || !isRecord(document) || !isList) {
    throw refuse(`must be one document with "format: ${FORMAT}" and a list of "approvals".`);
  }
  return listAt(document, 'approvals').map((entry, index) => {
    const [id, reason] = [stringAt(entry, 'id')?.trim(), stringAt(entry, 'reason')?.trim()];
    if (!id || !reason)
      throw refuse(`lacks text for "id" or "reason" in approval ${index + 1}. Give both, and quote the id.`);
    return { id, reason };
  });
}

/** `textInBase` gives the file as the base had it. */
export function readApprovals(given: string | undefined, textInBase?: (file: string) => string | undefined): Approvals {
  const file = given ?? APPROVALS_FILE;
  if (given === undefined && !existsSync(file)) return { fresh: [], spent: [] };
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new InputError(`Cannot read the approvals in ${file}: ${messageOf(error)}`);
  }
  const all = parse(text, file);
  let earlier: Approval[] = [];
  try {
    earlier = parse(textInBase?.(file) ?? '', file);
  } catch (error) {
    // A file that could not be read approved nothing.
    if (!(error instanceof InputError)) throw error;
  }
  const old = new Set(earlier.map(({ id, reason }) => `${id} ${reason}`));
  const idsWhere = (isOld: boolean): string[] =>
    all.filter(({ id, reason }) => old.has(`${id} ${reason}`) === isOld).map(({ id }) => id);
  return { fresh: idsWhere(false), spent: idsWhere(true) };
}
