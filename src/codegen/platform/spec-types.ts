import { Code } from 'json2jsii';
import type { Schema } from '../../base/manifest/kind-schema';
import { recordAt, stringAt } from '../../base/manifest/object';
import { Declarations } from '../types/declarations';
import { ShapeTable, shapeType } from '../types/shapes';
import { pascalCase, settleNames } from '../types/type-names';
import type { Api } from './contents';

export const specSchemaOf = ({ version }: Api): Schema =>
  recordAt(version, 'schema', 'openAPIV3Schema', 'properties', 'spec');

/** A module with the type of each API's `spec`, and the names of those types. */
export function specTypes(apis: readonly Api[]): { text: string; names: Map<Api, string> } {
  const [shapes, declarations, code] = [new ShapeTable(true), new Declarations(), new Code()];
  const roots = apis.map((api, index) => {
    const schema = specSchemaOf(api);
    const shape = shapes.shapeOf(
      shapes.fieldsOf(schema),
      schema['x-kubernetes-preserve-unknown-fields'] === true || !!schema.additionalProperties,
    );
    const name = `${pascalCase(stringAt(api.xrd.object, 'spec', 'names', 'kind') ?? '')}Spec`;
    return { type: shapeType(shape), place: String(index), name, depth: 0 };
  });
  const declared = declarations.walk(roots, Infinity);
  settleNames(declared, { displaced: [], existed: () => false });
  code.line('// The spec of each XRD in apis/. Synth checks claims against the XRDs, so change both together.');
  for (const declaration of declared) {
    code.line();
    declarations.emit(code, declaration);
  }
  return {
    text: `${code.render().trimEnd()}\n`,
    names: new Map(apis.map((api, index) => [api, declared[index]?.name ?? ''])),
  };
}
