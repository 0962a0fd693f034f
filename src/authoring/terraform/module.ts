import { GENERATED_HEADER } from '../../synth/object-texts';
import { type Attributes, block, type Block, call, code, toHcl, type Value } from './hcl';

/** A module that a team calls from its own root: it configures no provider and no backend. */
export interface TerraformModule {
  /** One of HashiCorp's, which both registries serve. */
  readonly provider: { readonly name: string; readonly version: string };
  readonly variables: Readonly<Record<string, Attributes>>;
  readonly blocks: readonly Block[];
  readonly outputs: Readonly<Record<string, { readonly description: string; readonly value: Value }>>;
}

export const TAGS_VARIABLE: Attributes = {
  description: 'Further tags for what this module makes.',
  type: code('map(string)'),
  default: {},
};

/** The caller's tags, and the cluster's name. */
export function tagsOf(cluster: string): Value {
  return call('merge', code('var.tags'), { 'crosswave-cluster': cluster });
}

/** Stops a plan in which `actual` is not what the code says. */
export function expecting(actual: string, expected: string, message: string): Block {
  const condition = call('contains', [expected], code(actual));
  return block(['lifecycle'], {}, block(['precondition'], { condition, error_message: message }));
}

/** The module's files, by their paths. */
export function moduleFiles(folder: string, module: TerraformModule): [string, string][] {
  const { name, version } = module.provider;
  const providers = block(['required_providers'], { [name]: { source: `hashicorp/${name}`, version } });
  const files: Record<string, readonly Block[]> = {
    // 1.5 brought `check` blocks.
    versions: [block(['terraform'], { required_version: '>= 1.5.0' }, providers)],
    variables: Object.entries(module.variables).map(([id, attributes]) => block(['variable', id], attributes)),
    main: module.blocks,
    outputs: Object.entries(module.outputs).map(([id, attributes]) => block(['output', id], attributes)),
  };
  return Object.entries(files)
    .filter(([, blocks]) => blocks.length > 0)
    .map(([file, blocks]) => [`${folder}/${file}.tf`, `${GENERATED_HEADER}\n${toHcl(blocks)}`]);
}
