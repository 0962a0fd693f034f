import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { measureCommand, median, reportRatio } from './measure';

const ROOT = resolve(__dirname, '../..');
const CRDS = resolve(ROOT, process.env.CROSSWAVE_SHARED ?? '../shared', 'crds');
const AWS = join(CRDS, 'provider-upjet-aws@v2.6.0');
const CDK8S_CLI = 'cdk8s-cli@2.207.60';
const RUNS = 3;
const PROVIDER_SIZE = 2000;
const MOST_MEGABYTES = 1000;

const scratch = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));

function textsIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.yaml'))
    .sort()
    .map((file) => readFileSync(join(folder, file), 'utf8'));
}

/** Both tools write doc comments, into a folder that starts empty. */
function measure(program: string, ...args: string[]) {
  rmSync(join(scratch, 'imports'), { recursive: true, force: true });
  return measureCommand([process.execPath, program, 'import', ...args], { cwd: scratch });
}

const ours = (source: string) => measure(join(ROOT, 'lib/src/cli/main.js'), source);
const theirs = (source: string) =>
  measure(
    join(scratch, 'node_modules/cdk8s-cli/bin/cdk8s'),
    source,
    '--language=typescript',
    '--no-save',
    '--no-check-upgrade',
  );

function compare(what: string, texts: string[]) {
  writeFileSync(join(scratch, 'crds.yaml'), texts.join('\n---\n'));
  const [ourSeconds, theirSeconds] = [ours, theirs].map((tool) => median(RUNS, () => tool('crds.yaml').seconds));
  reportRatio(`${texts.length} CRDs (${what}), against cdk8s import`, ourSeconds, theirSeconds, 0.2);
}

/** The AWS CRDs, copied under new groups. */
function importProvider() {
  const texts = textsIn(AWS);
  mkdirSync(join(scratch, 'provider'));
  for (let index = 0; index < PROVIDER_SIZE; index++) {
    const copy = Math.floor(index / texts.length);
    const text = texts[index % texts.length].replace(/^ {2}group: /m, `$&copy${copy}.`);
    writeFileSync(join(scratch, `provider/${index}.yaml`), text);
  }
  const { seconds, megabytes } = ours('provider');
  const verdict = `target ${MOST_MEGABYTES} MB: ${megabytes < MOST_MEGABYTES ? 'met' : 'MISSED'}`;
  console.log(`${PROVIDER_SIZE} CRDs: ${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB (${verdict})`);
}

try {
  execFileSync('npm', ['install', '--prefix', scratch, '--ignore-scripts', '--silent', CDK8S_CLI], {
    stdio: 'inherit',
  });
  compare('all', textsIn(CRDS));
  compare('AWS', textsIn(AWS));
  importProvider();
} finally {
  rmSync(scratch, { recursive: true });
}
