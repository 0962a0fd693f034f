import type { Schema } from '../../base/manifest/kind-schema';

/** One value for each choice of an enum, at any depth, that `isNamed` picks. Each holds that choice and nothing else. */
export function choicesIn(schema: Schema | undefined, isNamed: (choice: string) => boolean): unknown[] {
  if (!schema) return [];
  return [
    ...(schema.enum ?? []).filter((choice) => typeof choice === 'string' && isNamed(choice)),
    ...choicesIn(schema.items, isNamed).map((item) => [item]),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) =>
      choicesIn(field, isNamed).map((value) => ({ [name]: value })),
    ),
  ];
}
