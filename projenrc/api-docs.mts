// Writes docs/api/: the reference, and a report for each hand-written entry point that shows any change in a diff.
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import { Application, type TypeDocOptions } from 'typedoc';

const ENTRY_POINTS = {
  crosswave: 'src/index',
  'crosswave-testing': 'src/testing/index',
  'crosswave-projen': 'src/project/index',
  'crosswave-resource': 'src/authoring/resource/index',
};
const REPORTS = 'docs/api/reports';

function writeReport(name: string, module: string): void {
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: resolve('package.json'),
    configObject: {
      projectFolder: resolve('.'),
      mainEntryPointFilePath: resolve(`lib/${module}.d.ts`),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: 'node16', target: 'es2023', skipLibCheck: true, types: ['node'] },
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: resolve(REPORTS),
        reportTempFolder: resolve('artifacts/api'),
        // A type that is reachable but has no name of its own is part of the API all the same.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: { default: { logLevel: ExtractorLogLevel.None } } },
    },
  });
  const { errorCount } = Extractor.invoke(config, {
    localBuild: true,
    messageCallback: (message) => (message.handled = message.logLevel !== ExtractorLogLevel.Error),
  });
  if (errorCount > 0) throw new Error(`Could not write the report of ${name}.`);
}

async function writeReference(): Promise<void> {
  const options = {
    entryPoints: Object.values(ENTRY_POINTS).map((module) => `${module}.ts`),
    out: 'docs/api',
    plugin: ['typedoc-plugin-markdown'],
    router: 'module',
    flattenOutputFiles: true,
    readme: 'none',
    disableSources: true,
    excludeExternals: true,
    excludeInternal: true,
    excludePrivate: true,
    excludeProtected: true,
    skipErrorChecking: true,
    hidePageHeader: true,
    useCodeBlocks: true,
    parametersFormat: 'table',
    propertiesFormat: 'table',
    interfacePropertiesFormat: 'table',
    classPropertiesFormat: 'table',
    typeDeclarationFormat: 'table',
    tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true },
    validation: { notExported: false },
    logLevel: 'Warn',
  };
  const application = await Application.bootstrapWithPlugins(options as TypeDocOptions);
  const project = await application.convert();
  if (!project) throw new Error('Could not read the source for the reference.');
  for (const module of project.children ?? []) {
    const [name] =
      Object.entries(ENTRY_POINTS).find(([, path]) =>
        [`src/${module.name}`, `src/${module.name}/index`].includes(path),
      ) ?? [];
    module.name = name?.replace('-', '/') ?? module.name;
  }
  await application.generateOutputs(project);
}

await writeReference();
mkdirSync(REPORTS, { recursive: true });
for (const [name, module] of Object.entries(ENTRY_POINTS)) writeReport(name, module);
