import { isRecord, type JsonRecord, type KubeObject } from '../../base/manifest/object';
import { isSecret, secretData } from './secrets';

const HIDDEN = '(hidden)';
const SENSITIVE_KEY = /pass|secret|token|key|cred|auth/i;
/** A shorter value turns up inside other text by chance. */
const SHORTEST_SOUGHT = 6;

function mapValues(record: JsonRecord, change: (value: unknown, key: string) => unknown): JsonRecord {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** Hides secrets in what is about to be printed. */
export class Mask {
  private readonly values: readonly string[];

  /**
   * The values of the Secrets among `inputs` are hidden wherever a pipeline copies them. One such as a region is spared,
   * if its key does not look sensitive and another input holds it in the clear.
   */
  constructor(inputs: readonly KubeObject[]) {
    let clear: string | undefined;
    const values = inputs.filter(isSecret).flatMap((secret) =>
      Object.entries(secretData(secret)).flatMap(([key, encoded]) => {
        const plain = Buffer.from(encoded, 'base64').toString().trim();
        const escaped = JSON.stringify(plain).slice(1, -1);
        // Go's toJson escapes these too.
        const inGoJson = escaped.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
        const forms = [encoded, plain, escaped, inGoJson];
        if (SENSITIVE_KEY.test(key)) return forms;
        clear ??= JSON.stringify(inputs.filter((object) => object.kind !== 'Secret'));
        return clear.includes(escaped) ? [] : forms;
      }),
    );
    this.values = [...new Set(values)].filter(Boolean).sort((a, b) => b.length - a.length);
  }

  public text(text: string): string {
    return this.values.reduce((masked, value) => {
      if (value.length >= SHORTEST_SOUGHT) return masked.replaceAll(value, HIDDEN);
      return masked === value ? HIDDEN : masked.replaceAll(`"${value}"`, HIDDEN);
    }, text);
  }

  /** Also hides every value of a Secret, even one inside another object. */
  public value<T>(value: T): T {
    if (typeof value === 'string') return this.text(value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.value(item)) as T;
    if (!isRecord(value)) return value;
    return mapValues(value, (member, key) => {
      if (!isSecret(value) || (key !== 'data' && key !== 'stringData')) return this.value(member);
      return isRecord(member) ? mapValues(member, () => HIDDEN) : member && HIDDEN;
    }) as T;
  }
}
