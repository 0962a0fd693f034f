import type { Code } from 'json2jsii';
import { literal, type Shape, shapeType, type TypeExpression } from './shapes';
import { type Named, pascalCase } from './type-names';

/** The type at one path of a schema. */
export interface Declaration extends Named {
  readonly type: TypeExpression;
  readonly exported: boolean;
  readonly members: Map<string, Declaration>;
}

/** A type at the place where a walk starts, or has come to. */
interface Position {
  readonly type: TypeExpression;
  readonly place: string;
  readonly name: string;
  readonly depth: number;
}

export function emitDoc(code: Code, doc: string): void {
  if (doc === '') return;
  // `stripInternal` drops any declaration whose comment holds `@internal`.
  const safe = doc.trim().replaceAll('*/', '*\\/').replaceAll('@internal', '&#64;internal');
  const lines = safe.split(/\r\n|[\r\n\u2028\u2029]/);
  if (lines.length === 1) return code.line(`/** ${lines[0]} */`);
  code.line('/**');
  for (const line of lines) code.line(` * ${line}`);
  code.line(' */');
}

function propertyName(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

/** The types of one module. A shape is an interface at the first path that has it, and an alias at the others. */
export class Declarations {
  private readonly interfaces = new Map<Shape, Declaration>();

  /**
   * Declares types and all that they hold, breadth first so that a shape takes its shortest name. Every path down to
   * `exportedDepth` is exported, shared or not, so that no name depends on what else is in the schema.
   */
  public walk(roots: readonly Position[], exportedDepth: number): Declaration[] {
    const declared = roots.map((root) => this.declare(root, true));
    for (const parent of declared) {
      const { shape } = parent.type;
      const depth = parent.rank + 1;
      const exported = depth <= exportedDepth;
      for (const { key, type } of shape?.fields ?? []) {
        if (!type.shape || (!exported && this.interfaces.has(type.shape))) continue;
        const stem = parent.rank === 0 ? parent.name.replace(/Props$/, '') : parent.name.replace(/_$/, '');
        const name = `${stem}${pascalCase(key)}${exported ? '' : '_'}`;
        const place = `${parent.place}/${encodeURIComponent(key)}`;
        const member = this.declare({ place, name, depth, type: shapeType(type.shape) }, exported);
        parent.members.set(key, member);
        declared.push(member);
      }
    }
    return declared;
  }

  public emit(code: Code, declaration: Declaration): void {
    const { name, type, exported, members } = declaration;
    const keyword = exported ? 'export ' : '';
    if (!type.shape || this.interfaces.get(type.shape) !== declaration) {
      return code.line(`${keyword}type ${name} = ${this.textOf(type)};`);
    }
    code.openBlock(`${keyword}interface ${name}`);
    for (const field of type.shape.fields) {
      emitDoc(code, field.doc);
      const text = this.textOf(field.type, members.get(field.key));
      // To TypeScript, an object that leaves out a field such as `constructor` still has the one that it inherits.
      const inherited = field.optional && field.key in Object.prototype ? ' | globalThis.Function' : '';
      code.line(`readonly ${propertyName(field.key)}${field.optional ? '?' : ''}: ${text}${inherited};`);
    }
    if (type.shape.open) code.line('readonly [key: string]: unknown;');
    code.closeBlock();
  }

  private declare({ place, name, depth, type }: Position, exported: boolean): Declaration {
    const declaration = { place, name, rank: depth, type, exported, members: new Map() };
    if (type.shape && !this.interfaces.has(type.shape)) this.interfaces.set(type.shape, declaration);
    return declaration;
  }

  private textOf({ before, shape, after }: TypeExpression, own?: Declaration): string {
    return `${before}${(shape && (own ?? this.interfaces.get(shape))?.name) ?? ''}${after}`;
  }
}
