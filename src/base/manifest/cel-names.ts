const WORDS: ReadonlyMap<string, string> = new Map([
  ['__', 'underscores'],
  ['.', 'dot'],
  ['-', 'dash'],
  ['/', 'slash'],
]);
const SYMBOLS = new Map([...WORDS].map(([symbol, word]) => [`__${word}__`, symbol]));
const ESCAPED_SYMBOL = new RegExp([...SYMBOLS.keys()].join('|'), 'g');

const KEYWORDS =
  'true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while';
const KEYWORD = new RegExp(`^(?:${KEYWORDS})$`);
const ESCAPED_KEYWORD = new RegExp(`^__(${KEYWORDS})__$`);

/** A field's name as Kubernetes exposes it to a CEL rule: `a-b` is `a__dash__b`, and `namespace` is `__namespace__`. */
export function escapeProperty(name: string): string {
  return KEYWORD.test(name) ? `__${name}__` : name.replace(/__|[./-]/g, (symbol) => `__${WORDS.get(symbol)}__`);
}

/** The field that a name in a CEL rule stands for. */
export function unescapeProperty(name: string): string {
  if (!name.includes('__')) return name;
  return ESCAPED_KEYWORD.exec(name)?.[1] ?? name.replace(ESCAPED_SYMBOL, (escaped) => SYMBOLS.get(escaped) ?? escaped);
}
