const STRING = /"(?:[^"\\\n]|\\.)*"/g;
const FACTS = new RegExp(String.raw`^(\{\{-? \$cluster := )dict\b((?:${STRING.source}|[^"}])*) \}\}`, 'm');

const isLiteral = (facts: string): boolean => facts.replace(STRING, '').trim() === '';

/**
 * A template that crosswave compiled differs between clusters only in one dict of strings. This puts an unknown value in
 * its place, on as many lines, so that what is worked out for the text holds for a whole fleet.
 */
export function withoutClusterFacts(template: string): string {
  return template.replace(FACTS, (action, start: string, facts: string) =>
    isLiteral(facts) ? `${start}$.cluster${facts.replace(/[^\n]+/g, '')} }}` : action,
  );
}

const SIMPLE_STRING = /^"[ !#-[\]-~]+"$/;

/** The template with other values in that dict. One that is empty, or more than printable ASCII, stays. */
export function replaceClusterFacts(template: string, replace: (value: string) => string): string {
  return template.replace(FACTS, (action, start: string, facts: string) => {
    if (!isLiteral(facts)) return action;
    let count = 0;
    const replaced = facts.replace(STRING, (text) =>
      count++ % 2 === 1 && SIMPLE_STRING.test(text) ? `"${replace(text.slice(1, -1))}"` : text,
    );
    return `${start}dict${replaced} }}`;
  });
}
