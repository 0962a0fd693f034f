/** Lowest first. A layer imports only from those before it. */
const LAYERS = ['base', 'analysis', 'codegen', 'synth', 'authoring', 'testing', 'project', 'cli'];

export default {
  forbidden: [
    {
      name: 'no-cycle',
      severity: 'error',
      from: { path: '^src/' },
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-upward`,
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: `^src/(\\w+\\.ts|(${LAYERS.slice(index + 1).join('|')})/)` },
    })),
    {
      name: 'analysis-loads-cdk8s',
      severity: 'error',
      from: { path: '^src/(base|analysis|codegen)/' },
      to: { path: '^(node_modules/(cdk8s|constructs)|imports/.*\\.ts$)' },
    },
  ],
  options: {
    doNotFollow: { path: '^(node_modules|imports)/' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
