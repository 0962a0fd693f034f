import { join } from 'node:path';
import { drawGraph, graph, schema as s } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { describe, expect, test } from 'vitest';
import { ROOT, tempFolder } from '../../support/files';
import { eks, newApi, newPlatform } from '../../support/platform';
import { application, composition, configMap, git, LOCAL, object, xrd } from '../gitops/support';
import { graphOfFiles, managed, patching } from './support';

describe('the tree of Applications', () => {
  test("is the pilot's, with its waves, its gates and what each deploys", () => {
    const { clusters } = graph([join(ROOT, 'dist')]);
    expect(clusters.map(({ name }) => name)).toEqual(['pilot-eks', 'pilot-gke']);
    const { children } = clusters[0]!.applications[0]!;
    expect(children.slice(0, 4).map(({ name, wave, gate, unknown }) => [name, wave, gate, ...unknown])).toEqual([
      ['acme.pilot-eks.core', 0, 'waits'],
      ['acme.pilot-eks.providers', 1, 'waits'],
      ['acme.pilot-eks.provider-configs', 2, 'waits'],
      ['acme.pilot-eks.compositions', 3, 'waits'],
    ]);
    expect(children[1]!.objects.at(-1)).toMatchObject({ name: 'crossplane-contrib-provider-aws-iam', wave: 2 });
  });

  const tree = {
    'root.yaml': [application('root', 'apps')],
    'apps/all.yaml': [application('a', 'a', { wave: 10 }), application('b', 'b', { wave: 9 })],
    'b/map.yaml': [configMap('map')],
  };
  const settings = (key: string) => ({
    'cm.yaml': [{ ...configMap('argocd-cm'), data: { [`resource.customizations.health.${key}`]: 'return {}' } }],
  });

  test.each([
    { files: settings('argoproj.io_Application'), gate: 'waits', arrow: 'once healthy' },
    { files: settings('acme.io_Shelf'), gate: 'none', arrow: 'does not wait' },
    { files: {}, gate: 'unknown', arrow: 'gate unknown' },
  ])('tells the gate $gate', ({ files, gate, arrow }) => {
    const result = graphOfFiles({ ...tree, ...files });
    expect(result.clusters[0]!.applications[0]!.children).toMatchObject([
      { name: 'b', gate, unknown: [] },
      { name: 'a', unknown: ['a does not exist.'] },
    ]);
    expect(drawGraph(result, 'mermaid')).toContain(`|"${arrow}"|`);
  });

  test('shows, for each cluster of a hub, the way down from the root', () => {
    const to = (name: string) => ({ destination: { name, namespace: 'default' } });
    const files = {
      'root.yaml': [application('hub', 'hub')],
      'hub/prod.yaml': [application('prod', 'prod', { destination: { server: LOCAL } })],
      'prod/all.yaml': [application('to-east', 'b', to('east')), application('to-west', 'b', to('west'))],
      'b/map.yaml': [configMap('map')],
    };
    expect(graphOfFiles(files, { clusters: ['east'] }).clusters).toMatchObject([
      { name: 'east', applications: [{ name: 'hub', children: [{ children: [{ name: 'to-east' }] }] }] },
    ]);
  });

  test("holds no credential of a repository's URL", () => {
    const source = git('x', { repoURL: 'https://ann:hunter2@example.com/a.git?token=hunter2' });
    const result = graphOfFiles({ 'root.yaml': [application('root', 'x', { source })] });
    expect(JSON.stringify(result)).not.toContain('hunter2');
    expect(result.clusters[0]!.applications[0]!.sources[0]!.repository).toBe('https://example.com/a.git');
  });
});

describe('an API', () => {
  const apiOf = (made: object) => graphOfFiles({ 'api.yaml': [xrd(), made] }).apis[0]!;
  const referencesOf = (...resources: object[]) =>
    apiOf(patching(...resources)).resources.flatMap(({ name, references }) =>
      references.map(({ to, by, field }) => `${name} → ${to} by ${by} at ${field}`),
    );
  const named = (name: string, base: object, patches?: object[]) => ({ name, base, patches });
  const OWN = { matchControllerRef: true };

  test("has the pilot's resources, and the values that pass between them", () => {
    const [api] = graph([join(ROOT, 'dist')], { clusters: ['pilot-eks'] }).apis;
    const fromRole = (field: string) => [{ to: 'role', by: 'value', field }];
    expect(api!.unknown).toEqual([]);
    expect(api!.resources).toMatchObject([
      { name: 'role', kind: 'Role', lifecycle: 'manage', composed: 'always', references: [] },
      {
        name: 'service-account',
        lifecycle: undefined,
        references: fromRole('metadata.annotations["eks.amazonaws.com/role-arn"]'),
      },
      { name: 'access-read-artifacts', composed: 'sometimes', references: fromRole('spec.forProvider.role') },
    ]);
  });

  test('is listed once for all the clusters that have it', () => {
    const platform = newPlatform();
    const api = newApi(platform, { spec: { logs: s.boolean({ default: false }) } });
    api.compose('aws', (scope) => void new Bucket(scope, 'data', { forProvider: { region: 'eu-west-1' } }));
    for (const name of ['east', 'west']) eks({}, platform, name).offer(api);
    const outdir = tempFolder();
    platform.synth({ outdir });
    expect(graph([outdir]).apis).toMatchObject([{ clusters: ['east', 'west'], resources: [{ lifecycle: 'retain' }] }]);
  });

  test.each([
    [{}, 'manage'],
    [{ managementPolicies: ['Observe'] }, 'observe'],
    [{ managementPolicies: ['Observe', 'Create', 'Update'] }, 'retain'],
    [{ deletionPolicy: 'Orphan' }, 'retain'],
    [{ deletionPolicy: 'Orphan', managementPolicies: ['Observe', 'Delete'] }, 'manage'],
  ])('gives %j the lifecycle %s', (spec, lifecycle) => {
    const base = { ...managed('Role', {}, {}, spec), apiVersion: 'iam.aws.upbound.io/v1beta1' };
    expect(apiOf(patching(named('role', base))).resources).toMatchObject([{ lifecycle }]);
  });

  test("follows a value through the XR's status and a transform", () => {
    const up = { type: 'ToCompositeFieldPath', fromFieldPath: 'status.atProvider.arn', toFieldPath: 'status.arn' };
    const transforms = [{ type: 'string', string: { type: 'Convert', convert: 'ToSha256' } }];
    const down = { fromFieldPath: 'status.arn', toFieldPath: 'spec.forProvider.description', transforms };
    const resources = [named('a', managed('Role'), [up]), named('b', managed('Policy'), [down])];
    const status = { type: 'object', properties: { arn: { type: 'string' } } };
    const definition: any = xrd();
    definition.spec.versions[0].schema.openAPIV3Schema.properties.status = status;
    expect(graphOfFiles({ 'api.yaml': [definition, patching(...resources)] }).apis[0]!.resources).toMatchObject([
      { references: [] },
      { references: [{ to: 'a', by: 'value', field: 'spec.forProvider.description' }] },
    ]);
  });

  test('follows selectors and refs, by the kind in their name and by labels', () => {
    const attachment = managed('RolePolicyAttachment', {
      roleSelector: { ...OWN, matchLabels: { is: 'two' } },
      policyArnSelector: OWN,
    });
    expect(
      referencesOf(
        named('one', managed('Role', {}, { name: 'same' })),
        named('two', managed('Role', {}, { labels: { is: 'two' } })),
        named('policy', managed('Policy', {}, { name: 'same' })),
        named('attachment', attachment),
        named('inline', managed('RolePolicy', { roleRef: { name: 'same' } })),
      ),
    ).toEqual([
      'attachment → two by selector at spec.forProvider.roleSelector',
      'attachment → policy by selector at spec.forProvider.policyArnSelector',
      'inline → one by name at spec.forProvider.roleRef',
    ]);
  });

  test('takes no text for a reference that equals a name by chance', () => {
    const config = { providerConfigRef: { name: 'default' } };
    const other = managed('Policy', { description: 'default', tags: { role: 'default' } }, {}, config);
    expect(referencesOf(named('role', managed('Role', {}, { name: 'default' })), named('other', other))).toEqual([]);
  });

  test('says that a selector is unclear, where two resources fit', () => {
    const roles = ['one', 'two'].map((name) => named(name, managed('Role')));
    const api = apiOf(patching(...roles, named('inline', managed('RolePolicy', { roleSelector: OWN }))));
    expect(api.resources.flatMap(({ references }) => references)).toEqual([]);
    expect(api.unknown).toEqual([expect.stringContaining('roleSelector of inline')]);
  });

  test('lists what no claim reached, and the lifecycle that a claim decides', () => {
    const resource = (name: string, policy: string) =>
      `---\napiVersion: iam.aws.m.upbound.io/v1beta1\nkind: Role\nmetadata:\n  annotations:\n` +
      `    gotemplating.fn.crossplane.io/composition-resource-name: ${name}\n` +
      `spec:\n  forProvider: {}\n  managementPolicies: [${policy}]\n`;
    const spec = '.observed.composite.resource.spec';
    const template =
      resource('role', `{{ if ${spec}.adopt }}Observe{{ else }}"*"{{ end }}`) +
      `{{ if eq .observed.composite.resource.metadata.name "rare" }}\n${resource('rare', 'Observe')}{{ end }}`;
    const input = { apiVersion: 'gotemplating.fn.crossplane.io/v1beta1', kind: 'GoTemplate', source: 'Inline' };
    const step = {
      step: 'go',
      functionRef: { name: 'function-go-templating' },
      input: { ...input, inline: { template } },
    };
    const definition: any = xrd();
    definition.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties = { adopt: { type: 'boolean' } };
    expect(
      graphOfFiles({ 'api.yaml': [definition, composition({ pipeline: [step] })] }).apis[0]!.resources,
    ).toMatchObject([
      { name: 'role', lifecycle: 'varies', composed: 'always' },
      { name: 'rare', lifecycle: 'unknown', composed: 'unknown' },
    ]);
  });

  const kcl = composition({ pipeline: [{ step: 'kcl', functionRef: { name: 'function-kcl' } }] });
  test.each([
    { given: 'a function that cannot run offline', objects: [xrd(), kcl], says: 'function-kcl' },
    { given: 'no XRD', objects: [composition()], says: 'XRD is not in the input' },
    { given: 'no Composition', objects: [xrd()], says: 'No Composition' },
    {
      given: 'a Composition with no spec',
      objects: [object('apiextensions.crossplane.io/v1', 'Composition', 'empty')],
      says: 'XRD is not in the input',
    },
  ])('says in every format what is unknown, given $given', ({ objects, says }) => {
    const result = graphOfFiles({ 'api.yaml': objects });
    for (const format of ['text', 'mermaid', 'dot', 'html'] as const) expect(drawGraph(result, format)).toContain(says);
  });
});

test('a name cannot forge a line of the text', () => {
  const result = graphOfFiles({ 'root.yaml': [application('a\nCluster b\x1b[2J', 'x')] });
  expect(drawGraph(result, 'text')).toContain('a\\u{a}Cluster b\\u{1b}[2J');
});

test('refuses a cluster that is not there, a broken file and an unknown format', () => {
  expect(() => graph([join(ROOT, 'dist')], { clusters: ['pilot-ek'] })).toThrow('Did you mean pilot-eks?');
  expect(() => graph([tempFolder({ 'a.yaml': 'apiVersion: v1\nkind: [' })])).toThrow('a.yaml:2');
  expect(() => drawGraph({ clusters: [], apis: [] }, 'png' as any)).toThrow('There is no format "png"');
});
