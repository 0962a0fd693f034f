import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, withProject } from './installed';
import { measureCommand, medianPair, reportRatio } from './measure';
import { stockCdk8s } from './peers';

const RUNS = 9;

withProject((project, crosswave) => {
  for (const file of ['apps/main.ts', 'apps/pilot.ts']) cpSync(join(ROOT, file), join(project, file));
  crosswave('synth');
  const stock = stockCdk8s(join(project, 'dist'), join(project, 'objects.json'));
  const pilot = medianPair(
    RUNS,
    (run) => crosswave('synth', '--out', `ours-${run}`).seconds,
    (run) => stock.measure('one-app', join(project, `stock-${run}`)).seconds,
  );
  reportRatio(`The pilot (${stock.objects} objects) / stock cdk8s`, ...pilot, 1.5);

  writeFileSync(join(project, 'empty.js'), '');
  const help = medianPair(
    RUNS * 3,
    () => crosswave('--help').seconds,
    () => measureCommand([process.execPath, 'empty.js'], { cwd: project }).seconds,
  );
  reportRatio('crosswave --help / a bare node', ...help, 2);
});
