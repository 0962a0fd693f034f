import { literal } from '../types/shapes';

const WIDTH = 100;

/** TypeScript that stands in a value as it is. */
export class Expression {
  constructor(public readonly write: (indent: string) => string) {}
}

export const code = (text: string): Expression => new Expression(() => text);

/** A value that the compiler holds to a type. */
export function satisfying(value: unknown, type: string): Expression {
  return new Expression((indent) => `${source(value, indent)} satisfies ${type}`);
}

function keyOf(key: string): string {
  // Written plainly, even in quotes, this key would set the prototype.
  if (key === '__proto__') return `[${literal(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

/** Data as TypeScript. A key of `...` spreads its value. */
export function source(value: unknown, indent = ''): string {
  if (value instanceof Expression) return value.write(indent);
  if (typeof value !== 'object' || value === null) return literal(value);
  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => source(item, inner))
    : Object.entries(value)
        .filter(([, member]) => member !== undefined)
        .map(([key, member]) =>
          key === '...' && member instanceof Expression
            ? `...(${member.write(inner)})`
            : `${keyOf(key)}: ${source(member, inner)}`,
        );
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const gap = open === '{' && parts.length > 0 ? ' ' : '';
  const line = `${open}${gap}${parts.join(', ')}${gap}${close}`;
  const fits = !line.includes('\n') && indent.length + line.length <= WIDTH - 20;
  return fits ? line : `${open}\n${parts.map((part) => `${inner}${part},\n`).join('')}${indent}${close}`;
}

export function call(callee: string, ...values: unknown[]): string {
  const given = values.filter((value) => value !== undefined);
  const hugging = `${callee}(${given.map((value) => source(value)).join(', ')})`;
  if ((hugging.split('\n', 1)[0] ?? '').length <= WIDTH) return hugging;
  return `${callee}(\n${given.map((value) => `  ${source(value, '  ')},\n`).join('')})`;
}

/** Gives each wanted name once, and then with a number. */
export function nameGiver(separator = ''): (wanted: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}${separator}${number}`;
    taken.add(name);
    return name;
  };
}
