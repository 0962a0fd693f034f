import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { TemplateOptions } from '../../../src/analysis/template';
import { fromBytes } from '../../../src/analysis/template/runtime/bytes';
import type { JsonRecord } from '../../../src/base/manifest/object';
import { sha256 } from '../../../src/base/text';

const TOOLS = process.env.CROSSWAVE_TOOLS ?? join(homedir(), '.cache/crosswave-tools');
// From the project's root, where tests and benchmarks run.
const SOURCE = 'test/live/oracle/main.go';

/** A template, parsed once and executed on each input. */
export interface OracleJob extends TemplateOptions {
  readonly template: string;
  readonly inputs: readonly unknown[];
}

export interface OracleAnswer {
  /** Absent if parsing or execution failed. */
  readonly text?: string;
  /** Absent if anything failed. */
  readonly documents?: JsonRecord[];
  readonly stage?: 'parse' | 'execute' | 'decode';
  readonly error?: string;
}

/** The oracle's program, built on first use. */
export function oraclePath() {
  const program = join(TOOLS, `template-oracle-${sha256(readFileSync(SOURCE, 'utf8')).slice(0, 12)}`);
  if (existsSync(program)) return program;
  const go = join(TOOLS, 'go/bin/go');
  if (!existsSync(go)) throw new Error('Go is not installed. Run .ci/install/go.sh.');
  // Test files run side by side, so each builds under a name of its own.
  const built = `${program}.${process.pid}`;
  const env = { ...process.env, GO111MODULE: 'off', CGO_ENABLED: '0', GOPATH: '/usr/share/gocode' };
  execFileSync(go, ['build', '-o', built, SOURCE], { env });
  renameSync(built, program);
  return program;
}

/** What the program reads. A benchmark gives it to `measureCommand([oraclePath(), '-quiet'], { input })`. */
export function oracleInput(jobs: readonly OracleJob[]) {
  return jobs.map((job) => `${JSON.stringify(job)}\n`).join('');
}

/** For each job, the answer to each of its inputs. All run in one process. */
export function runOracle(jobs: readonly OracleJob[]): OracleAnswer[][] {
  const env = { ...process.env, TZ: 'UTC' };
  const output = execFileSync(oraclePath(), { input: oracleInput(jobs), env, encoding: 'utf8', maxBuffer: 2 ** 30 });
  const lines = output.split('\n').values();
  return jobs.map(({ inputs }) =>
    inputs.map(() => {
      const { text, documents, ...failure } = JSON.parse(lines.next().value!);
      if (text === null) return failure;
      return { text: fromBytes(atob(text)), ...(documents && { documents }), ...failure };
    }),
  );
}
