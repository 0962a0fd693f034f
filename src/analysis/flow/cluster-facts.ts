const STRING = /"(?:[^"\\\n]|\\.)*"/g;
const FACTS = new RegExp(String.raw`^(\{\{-? \$cluster := )dict\b((?:${STRING.source}|[^"}])*) \}\}`, 'm');

/**
 * A template that crosswave compiled differs between clusters only in one dict of strings. This puts an unknown value in
 * its place, on as many lines, so that what is worked out for the text holds for a whole fleet.
 */
export function withoutClusterFacts(template: string): string {
  return template.replace(FACTS, (action, start: string, facts: string) => {
    const isLiteral = facts.replace(STRING, '').trim() === '';
    return isLiteral ? `${start}$.cluster${facts.replace(/[^\n]+/g, '')} }}` : action;
  });
}
