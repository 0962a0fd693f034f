import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measureCommand } from './measure';

const SIZES = [2, 100, 1_000];
/** How much more a cluster may cost in the largest fleet than in the middle one. Quadratic growth would give 10. */
const TARGET = 1.25;

const ROOT = join(__dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));

function measure(clusters: number) {
  const [app, out] = [join(scratch, `fleet-${clusters}.js`), join(scratch, `dist-${clusters}`)];
  writeFileSync(app, `require(${JSON.stringify(join(__dirname, 'fleet.ts'))}).createFleet(${clusters}).synth();`);
  const cli = [process.execPath, join(ROOT, 'lib/src/cli/main.js')];
  const cost = measureCommand([...cli, 'synth', '--app', app, '--out', out], { cwd: ROOT });
  if (readdirSync(out).length !== clusters) throw new Error('A cluster is missing from the output.');
  return { clusters, ...cost };
}

try {
  // Fills tsx's cache, which would otherwise count against the smallest fleet.
  measure(1);
  const [base, ...fleets] = SIZES.map(measure);
  for (const { clusters, seconds, megabytes } of [base!, ...fleets]) {
    console.log(`${clusters} clusters: ${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB`);
  }
  for (const unit of ['seconds', 'megabytes'] as const) {
    const [middle, largest] = fleets.map((fleet) => (fleet[unit] - base![unit]) / (fleet.clusters - base!.clusters));
    const verdict = `target ${TARGET}: ${largest! / middle! <= TARGET ? 'met' : 'MISSED'}`;
    const ratio = `${largest!.toFixed(3)} / ${middle!.toFixed(3)} = ${(largest! / middle!).toFixed(2)}`;
    console.log(`Each further cluster in ${unit}, at ${SIZES[2]} / at ${SIZES[1]}: ${ratio} (${verdict})`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
