import { oncePerText } from '../../base/memo';
import { isDnsLabel, isDnsSubdomain } from '../../base/names';

/** One of Kubernetes' rules for names. */
export interface NameRule {
  readonly maxLength: number;
  /** Completes "Use ...". */
  readonly description: string;
  readonly hasShape: (name: string) => boolean;
}

function rule(maxLength: number, shape: RegExp, description: string): NameRule {
  return { maxLength, description, hasShape: (name) => shape.test(name) };
}

export function follows(nameRule: NameRule, name: string): boolean {
  return name.length <= nameRule.maxLength && nameRule.hasShape(name);
}

const ENDS = 'starting and ending with a letter or digit';

export const DNS_LABEL: NameRule = {
  maxLength: 63,
  description: `lower-case letters, digits and "-", ${ENDS}`,
  hasShape: isDnsLabel,
};

export const DNS_1035_LABEL = rule(
  63,
  /^[a-z](?:[-a-z\d]*[a-z\d])?$/,
  'lower-case letters, digits and "-", starting with a letter and ending with a letter or digit',
);

export const DNS_SUBDOMAIN: NameRule = {
  maxLength: 253,
  description: `lower-case letters, digits, "-" and ".", each part ${ENDS}`,
  hasShape: isDnsSubdomain,
};

export const KIND = rule(63, /^[a-z](?:[-a-z\d]*[a-z\d])?$/i, 'letters and digits, starting with a letter');

export const PATH_SEGMENT = rule(Infinity, /^(?!\.\.?$)[^/%]+$/, 'any name without "/" or "%"');

export const LABEL_VALUE = rule(
  63,
  /^(?:[A-Za-z\d](?:[-\w.]*[A-Za-z\d])?)?$/,
  `letters, digits, "-", "_" and ".", ${ENDS}`,
);

/** The key of a ConfigMap's or Secret's entry. */
export const DATA_KEY = rule(253, /^(?!\.$|\.\.)[-\w.]+$/, 'letters, digits, "-", "_" and "."');

/** The key of a label or annotation, and the name of a finalizer. */
export const QUALIFIED_NAME: NameRule = {
  maxLength: DNS_SUBDOMAIN.maxLength + 1 + LABEL_VALUE.maxLength,
  description: `an optional domain and "/", then up to 63 ${LABEL_VALUE.description}`,
  hasShape: oncePerText((key) => {
    const slash = key.indexOf('/');
    const name = key.slice(slash + 1);
    return name !== '' && follows(LABEL_VALUE, name) && (slash === -1 || follows(DNS_SUBDOMAIN, key.slice(0, slash)));
  }),
};
