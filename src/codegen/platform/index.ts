import { groupBy } from '../../analysis/gitops/collections';
import type { Tree } from '../../analysis/migrate/files/tree';
import { nameOf } from '../../analysis/migrate/kinds';
import { identityOf, type KubeObject, stringAt } from '../../base/manifest/object';
import { kebabCase } from '../../base/names';
import { literal } from '../types/shapes';
import { pascalCase } from '../types/type-names';
import type { Api, Contents } from './contents';
import { streamWriter } from './documents';
import type { Needs } from './needs';
import { specTypes } from './spec-types';
import { type ApiNames, Statements } from './statements';
import { call, code, nameGiver, source } from './values';

export const MAIN_FILE = 'apps/main.ts';

/** What the manifests do not say. */
export interface Surroundings {
  readonly clusterClass: string;
  /** Props of the platform and of the cluster, for the user to fill in. */
  readonly platform: Readonly<Record<string, string>>;
  readonly cluster: Readonly<Record<string, string>>;
  /** By identity, the objects whose provider config is not in the input. */
  readonly lackingConfig: ReadonlySet<string>;
}

const MOST_ON_A_LINE = 5;
const MISSING_CONFIG = [
  'identity/config-missing',
  'Its provider config is in the cluster, and not in this repository.',
];

const placeholders = (props: Readonly<Record<string, string>>): string[] =>
  Object.entries(props).map(([key, value]) => `  ${key}: ${literal(value)}, // placeholder`);

function head({ clusterClass, platform, cluster }: Surroundings, { versions, activations }: Needs): string[][] {
  return [
    [
      'const platform = new Platform({',
      ...placeholders(platform),
      "  milestone: 'in-use',",
      '  // What runs already may not keep to the guardrails. Mend what they report, then remove this.',
      "  guardrails: 'warn',",
      ...(versions ? [`  versions: ${source(versions, '  ')},`] : []),
      '});',
    ],
    [
      `const cluster = new ${clusterClass}(platform, 'main', {`,
      ...placeholders(cluster),
      '});',
      ...(activations.length > 0 ? [`${call('cluster.activate', ...activations)};`] : []),
    ],
  ];
}

function apiLines(api: Api, { variable, type }: ApiNames, id: string, needs: Needs): string[] {
  const file = code(call('join', code('__dirname'), `apis/${id}.yaml`));
  return [
    `const ${variable} = ${call(`CompositeApi.fromFile<${type}>`, code('platform'), id, { file })};`,
    `${call(`${variable}.useFiles`, 'any', { files: api.compositions.length > 0 ? [file] : [], composes: needs.composes(api) })};`,
    `cluster.offer(${variable});`,
  ];
}

function objectBlocks(
  objects: readonly KubeObject[],
  statements: Statements,
  { lackingConfig }: Surroundings,
): string[][] {
  const statementFor = (object: KubeObject): string => {
    const isUnscoped = statements.needsNamespaceRemoved(object);
    const made = statements.expressionFor(object);
    const expression = isUnscoped ? `clusterScoped(${made})` : made;
    return `${lackingConfig.has(identityOf(object)) ? call('suppress', code(expression), ...MISSING_CONFIG) : expression};`;
  };
  const namespaces = new Map(Array.from(statements.tenants, ([namespace, variable]) => [variable, namespace]));
  return Array.from(
    groupBy(objects, (object) => statements.chartOf(object)),
    ([chart, own]) => [
      ...(namespaces.has(chart)
        ? [`const ${chart} = ${call('new Tenant', code('cluster'), namespaces.get(chart))};`]
        : []),
      ...own.map(statementFor),
    ],
  );
}

const CLUSTER_SCOPED = `/** cdk8s gives its chart's namespace to a kind that is not imported. */
function clusterScoped(object: ApiObject): ApiObject {
  object.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
  return object;
}`;

function importLine(from: string, names: readonly (string | false)[], keyword = 'import'): string[] {
  const used = names.filter((name) => name !== false);
  const list =
    used.length > MOST_ON_A_LINE ? `\n${used.map((name) => `  ${name},\n`).join('')}` : ` ${used.join(', ')} `;
  return used.length > 0 ? [`${keyword} {${list}} from ${literal(from)};`] : [];
}

/** The files of a program that puts the contents of a tree under a Platform, with their names and pipelines as they are. */
export function platformFiles(
  tree: Tree,
  contents: Contents,
  needs: Needs,
  surroundings: Surroundings,
): Map<string, string> {
  const { apis } = contents;
  const [variableFor, idFor, streamOf, types] = [nameGiver('_'), nameGiver('-'), streamWriter(tree), specTypes(apis)];
  const files = new Map<string, string>(apis.length > 0 ? [['apps/schemas.ts', types.text]] : []);
  const names = new Map<Api, ApiNames>();
  const apiBlocks = apis.map((api) => {
    const kind = pascalCase(stringAt(api.xrd.object, 'spec', 'names', 'kind') ?? '');
    const own = { variable: variableFor(`api${kind}`), type: types.names.get(api) ?? '' };
    const id = idFor(kebabCase(nameOf(api.xrd.object)));
    names.set(api, own);
    files.set(`apps/apis/${id}.yaml`, streamOf([api.xrd, ...api.compositions]));
    return apiLines(api, own, id, needs);
  });
  const statements = new Statements(contents, names);
  const objects = [...needs.families, ...contents.objects.map(({ object }) => object)];
  const blocks = objectBlocks(objects, statements, surroundings);
  const suppressions = apis
    .flatMap(({ compositions }) => compositions)
    .filter(({ object }) => surroundings.lackingConfig.has(identityOf(object)))
    .map(
      ({ object }) =>
        `${call('suppress', code(call('cluster.find', object.kind, nameOf(object))), ...MISSING_CONFIG)};`,
    );

  const hasUnscoped = objects.some((object) => statements.needsNamespaceRemoved(object));
  const imports = [
    ...importLine('node:path', [apis.length > 0 && 'join']),
    ...importLine('cdk8s', [
      blocks.flat().some((line) => line.includes('new ApiObject(')) && 'ApiObject',
      hasUnscoped && 'JsonPatch',
    ]),
    ...importLine('crosswave', [
      apis.length > 0 && 'CompositeApi',
      surroundings.clusterClass,
      'Platform',
      surroundings.lackingConfig.size > 0 && 'suppress',
      statements.tenants.size > 0 && 'Tenant',
    ]),
    ...importLine('./schemas', [...types.names.values()], 'import type'),
  ];
  const all = [
    imports,
    hasUnscoped ? [CLUSTER_SCOPED] : [],
    ...head(surroundings, needs),
    ...apiBlocks,
    ...blocks,
    suppressions,
    ['platform.synth();'],
  ];
  return files.set(MAIN_FILE, `${all.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`);
}
