import { compileRe2 } from '../schema/regex';

/** One step of a compiled RE2 program. `runes` is one character, or pairs that bound ranges. */
interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: readonly number[];
}

interface Program {
  readonly start: number;
  readonly inst: readonly Instruction[];
}

const OP = { alternative: 1, alternativeMatch: 2, fail: 5, match: 6, firstRune: 8 };
const PLAIN = [...'abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-._'];
const MOST_STATES = 50_000;

function characterFor({ runes }: Instruction, variant: number): string | undefined {
  if (runes.length === 1) return String.fromCodePoint(...runes);
  const allows = (code: number): boolean =>
    runes.some((low, index) => index % 2 === 0 && low <= code && code <= (runes[index + 1] ?? low));
  const plain = PLAIN.filter((character) => allows(character.charCodeAt(0)));
  return plain[variant % plain.length] ?? (runes[0] === undefined ? undefined : String.fromCodePoint(runes[0]));
}

/**
 * The shortest text of at least `length` characters that spells out the pattern. Anchors are taken on trust, so test the
 * result. Each `variant` picks other characters from the classes.
 */
export function textMatching(pattern: string, length: number, variant: number): string | undefined {
  const { start, inst } = (compileRe2(pattern) as unknown as { re2(): { prog: Program } }).re2().prog;
  let texts = new Map([[start, '']]);
  for (let size = 0, states = 0; texts.size > 0 && states < MOST_STATES; size++) {
    const longer = new Map<number, string>();
    // A Map's loop also meets what is added on the way: here, the steps that take no character.
    for (const [counter, text] of texts) {
      states++;
      const step = inst[counter];
      if (!step || step.op === OP.fail) continue;
      if (step.op === OP.match) {
        if (size >= length) return text;
      } else if (step.op >= OP.firstRune) {
        const character = characterFor(step, variant);
        if (character !== undefined && !longer.has(step.out)) longer.set(step.out, text + character);
      } else {
        const forks = step.op === OP.alternative || step.op === OP.alternativeMatch;
        for (const next of forks ? [step.out, step.arg] : [step.out]) if (!texts.has(next)) texts.set(next, text);
      }
    }
    texts = longer;
  }
  return undefined;
}
