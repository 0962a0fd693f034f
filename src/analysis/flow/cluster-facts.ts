const FACTS_LINE = /^\{\{-? \$cluster := dict\b(.*?)-?\}\}$/m;
const STRING = /"(?:[^"\\]|\\.)*"/g;
const ONLY_LITERALS = /^(?:[\s()\d.+-]|dict|list|true|false|nil|e)*$/;

function holdsOnlyLiterals(facts: string): boolean {
  const rest = facts.replace(STRING, '');
  return ONLY_LITERALS.test(rest) && rest.split('(').length === rest.split(')').length;
}

/**
 * A template that crosswave compiled differs between clusters in one line of literals. This puts an unknown value in
 * their place, so that what is worked out for the text holds for a whole fleet.
 */
export function withoutClusterFacts(template: string): string {
  return template.replace(FACTS_LINE, (line, facts: string) =>
    holdsOnlyLiterals(facts) ? line.replace(`dict${facts}`, '$.cluster ') : line,
  );
}
