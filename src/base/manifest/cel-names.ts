const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };
const KEYWORD =
  /^(?:true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;

/** A field's name as Kubernetes exposes it to a CEL rule. */
export function escapeProperty(name: string): string {
  return KEYWORD.test(name) ? `__${name}__` : name.replace(/__|[./-]/g, (found) => `__${ESCAPES[found]}__`);
}
