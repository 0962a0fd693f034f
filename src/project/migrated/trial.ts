import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { compileFunction } from 'node:vm';
import * as cdk8s from 'cdk8s';
import { transformSync } from 'esbuild';
import { readTree, type Tree } from '../../analysis/migrate/files/tree';
import { writeFolder } from '../../analysis/migrate/files/write';
import * as authoring from '../../authoring';
import { type Finding, FindingsError } from '../../base/manifest/finding';
import { MAIN_FILE } from '../../codegen/platform';
import { suppress } from '../../synth/suppress';

export interface Trial {
  /** What synth wrote. Absent if it refused. */
  readonly dist?: Tree;
  readonly errors: readonly Finding[];
}

/** Runs a generated program against this very package: where it is written, nothing is installed yet. */
export function trySynth(files: ReadonlyMap<string, string>): Trial {
  const scratch = mkdtempSync(path.join(tmpdir(), 'crosswave-'));
  const outdir = path.join(scratch, 'dist');
  class Platform extends authoring.Platform {
    public override synth(): ReturnType<authoring.Platform['synth']> {
      return super.synth({ outdir });
    }
  }
  const modules: Record<string, unknown> = {
    'node:path': path,
    cdk8s,
    crosswave: { ...authoring, Platform, suppress },
  };
  try {
    writeFolder(scratch, new Map(Array.from(files, ([name, text]) => [name, { text }])));
    const { code } = transformSync(files.get(MAIN_FILE) ?? '', { loader: 'ts', format: 'cjs' });
    const program = compileFunction(code, ['require', '__dirname']) as (load: unknown, folder: string) => void;
    program((name: string) => modules[name], path.dirname(path.join(scratch, MAIN_FILE)));
    return { dist: readTree([outdir]), errors: [] };
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    return { errors: error.findings.filter(({ severity }) => severity === 'error') };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
