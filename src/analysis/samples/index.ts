import type { KubeObject } from '../../base/manifest/object';
import type { KindDefinition } from '../schema/definition';
import { SchemaNode } from '../schema/node';
import { validateObject } from '../schema/validate';
import { type Choices, choose, type Field, fieldsOf, valueOf } from './fields';

export interface SampleOptions {
  /**
   * The claim's name, and what its free texts are made from. Two words give two sets that differ in those.
   *
   * @default 'sample'
   */
  readonly word?: string;

  /** @default 'default' */
  readonly namespace?: string;
}

type Choice = readonly [Field, number];

const MOST_SAMPLES = 24;
/** Samples that set one field alone come last, and only fill the set up to this size. */
const USUAL_SAMPLES = 10;
/** Bounds the search for values that meet CEL rules. */
const MOST_TRIALS = 600;

class Sampler {
  private readonly fields: readonly Field[];
  private trials = 0;

  constructor(
    private readonly definition: KindDefinition,
    private readonly options: Required<SampleOptions>,
  ) {
    const spec = SchemaNode.of(definition.schema).property('spec');
    this.fields = spec ? fieldsOf(spec, options.word) : [];
  }

  public claim(choices: Choices): KubeObject {
    const { group, version, kind, scope } = this.definition;
    const { word: name, namespace } = this.options;
    const metadata = scope === 'Cluster' ? { name } : { name, namespace };
    return {
      apiVersion: `${group}/${version}`,
      kind,
      metadata,
      spec: this.fields[0] ? valueOf(this.fields[0], choices) : {},
    };
  }

  /** Each is valid. The least comes first, then the fullest. */
  public *variants(): Iterable<Choices> {
    const least = this.repair(new Map());
    if (!least) return;
    yield least;
    const refused: Choice[] = [];
    const unset = this.fields.filter((field) => !least.has(field));
    const fullest = this.extend(
      least,
      unset.map((field) => [field, 0]),
      refused,
    );
    yield fullest;
    const switches = this.fields.filter(({ node }) => node.type === 'boolean' || node.schema.enum);
    for (let number = 1; switches.some(({ scalars }) => number < scalars.length); number++) {
      const turned = switches.filter(({ scalars }) => number < scalars.length);
      yield this.extend(
        fullest,
        turned.map((field) => [field, number]),
        refused,
      );
    }
    for (const choice of refused) {
      const repaired = this.repair(choose(least, [choice]), choice[0]);
      if (repaired) yield repaired;
    }
  }

  /** Each switch on by itself, for a template that tests one and not another. */
  public *singles(least: Choices): Iterable<Choices> {
    for (const field of this.fields.filter(({ node }) => node.type === 'boolean')) {
      const choices = choose(least, [[field, 0]]);
      if (this.problems(choices) === 0) yield choices;
    }
  }

  private problems(choices: Choices): number {
    if (this.trials++ >= MOST_TRIALS) return Infinity;
    return validateObject(this.claim(choices), this.definition).filter(({ kind }) => kind !== 'not-checked').length;
  }

  /** Adds as many of `more` as the schema accepts, by halving. */
  private extend(choices: Choices, more: readonly Choice[], refused: Choice[]): Choices {
    const all = choose(choices, more);
    if (more.length === 0 || this.problems(all) === 0) return all;
    if (more.length === 1) {
      refused.push(...more);
      return choices;
    }
    const half = more.length >> 1;
    return this.extend(this.extend(choices, more.slice(0, half), refused), more.slice(half), refused);
  }

  /** Changes one field at a time, as long as that leaves fewer problems. `kept` may take any value but an enum's other. */
  private repair(choices: Choices, kept?: Field): Choices | undefined {
    const before = this.problems(choices);
    if (before === 0) return choices;
    for (const field of this.fields) {
      if (field === kept && (field.node.schema.enum || field.node.type === 'boolean')) continue;
      for (let number = 0; number < Math.max(field.scalars.length, 1) && this.trials < MOST_TRIALS; number++) {
        const changed = choose(choices, [[field, number]]);
        if (this.problems(changed) < before) return this.repair(changed, kept);
      }
    }
    return undefined;
  }
}

function makeSamples(definition: KindDefinition, options: Required<SampleOptions>): KubeObject[] {
  const sampler = new Sampler(definition, options);
  const claims = new Map<string, KubeObject>();
  let least: Choices | undefined;
  const addUpTo = (limit: number, variants: Iterable<Choices>): void => {
    for (const choices of variants) {
      if (claims.size >= limit) return;
      least ??= choices;
      const claim = sampler.claim(choices);
      claims.set(JSON.stringify(claim.spec), claim);
    }
  };
  addUpTo(MOST_SAMPLES, sampler.variants());
  if (least) addUpTo(USUAL_SAMPLES, sampler.singles(least));
  return [...claims.values()];
}

const made = new WeakMap<object, Map<string, readonly KubeObject[]>>();

/**
 * Up to 24 claims that the API server would accept: first the least one, then one with every field, then variants for
 * each boolean and enum value. They share one name. Empty where no valid claim was found. Callers share the result.
 */
export function sampleClaims(
  definition: KindDefinition,
  { word = 'sample', namespace = 'default' }: SampleOptions = {},
): readonly KubeObject[] {
  const known = made.get(definition.schema) ?? new Map<string, readonly KubeObject[]>();
  made.set(definition.schema, known);
  const key = `${definition.group}/${definition.version}/${definition.kind}/${namespace}/${word}`;
  const claims = known.get(key) ?? makeSamples(definition, { word, namespace });
  known.set(key, claims);
  return claims;
}
