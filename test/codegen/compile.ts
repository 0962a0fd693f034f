import { join } from 'node:path';
import ts from 'typescript';
import * as resource from '../../src/authoring/resource';
import { ROOT } from '../support/files';

/** Runs a generated module, as TypeScript compiles it, against the real base classes. */
export function loadModule(text: string): any {
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2023 };
  const exports = {};
  new Function('exports', 'require', ts.transpileModule(text, { compilerOptions }).outputText)(exports, () => resource);
  return exports;
}

/** What the project's strict compiler settings say of these files. */
export function typeErrors(files: string[], types: string[] = []) {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT);
  const paths = {
    crosswave: [join(ROOT, 'src/index.ts')],
    cdk8s: [join(ROOT, 'node_modules/cdk8s/lib/index.d.ts')],
    'crosswave/resource': [join(ROOT, 'src/authoring/resource/index.ts')],
    constructs: [join(ROOT, 'node_modules/constructs/lib/index.d.ts')],
  };
  const program = ts.createProgram(files, {
    ...options,
    paths,
    rootDir: undefined,
    types,
    typeRoots: [join(ROOT, 'node_modules/@types')],
  });
  return files
    .map((file) => program.getSourceFile(file)!)
    .flatMap((file) => [
      ...program.getSyntacticDiagnostics(file),
      ...program.getSemanticDiagnostics(file),
      ...program.getDeclarationDiagnostics(file),
    ])
    .map(({ file, start, messageText }) => {
      const line = file!.text.slice(file!.text.lastIndexOf('\n', start) + 1).split('\n', 1)[0];
      return `${line.slice(0, 200)}: ${ts.flattenDiagnosticMessageText(messageText, '\n').slice(0, 600)}`;
    });
}
