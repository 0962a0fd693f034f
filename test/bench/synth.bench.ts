import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clusterName } from './fleet';
import { withProject } from './installed';
import { medianCosts, reportRatio } from './measure';
import { floor, helm, stockCdk8s } from './peers';

const [SMALL, MIDDLE, LARGE] = [2, 100, 1_000];
const RUNS = 3;
const MOST_MEGABYTES = 1_000;

function report(what: string, cost: { seconds: number; megabytes?: number }) {
  console.log(`  ${what}: ${cost.seconds.toFixed(2)} s${cost.megabytes ? `, ${cost.megabytes.toFixed(0)} MB` : ''}`);
}

function timesOfFiles(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths.map((path) => `${path} ${statSync(join(folder, path)).mtimeMs}`).join();
}

withProject((project, crosswave) => {
  cpSync(join(__dirname, 'fleet.ts'), join(project, 'fleet.ts'));

  function synth(clusters: number, out: string, ...flags: string[]) {
    writeFileSync(
      join(project, 'main.ts'),
      `import { createFleet } from './fleet';\ncreateFleet(${clusters}).synth();`,
    );
    return crosswave('synth', '--app', 'main.ts', '--out', out, ...flags);
  }

  function compare(clusters: number) {
    const at = (name: string) => join(project, String(clusters), name);
    synth(clusters, at('dist'));
    if (readdirSync(at('dist')).length !== clusters) throw new Error('A cluster is missing from the output.');
    const stock = stockCdk8s(at('dist'), at('objects.json'));
    console.log(`${clusters} clusters, ${stock.objects} objects`);
    const [ours, oneApp, manyApps, single] = medianCosts(RUNS, [
      (run) => synth(clusters, at(`ours-${run}`)),
      (run) => stock.measure('one-app', at(`one-${run}`)),
      (run) => stock.measure('app-per-cluster', at(`many-${run}`)),
      () => synthOne(clusters, at('dist')),
    ]);
    report('crosswave synth', ours);
    report('crosswave synth --cluster', single);
    report('cdk8s, a file an object, one App', oneApp);
    report('cdk8s, a file an object, an App a cluster', manyApps);
    if (clusters <= MIDDLE) {
      report('cdk8s with its defaults', stock.measure('defaults', at('defaults')));
      report('Helm', helm(at('dist'), at('helm')));
    }
    report('the floor', { seconds: floor(at('dist'), at('floor')) });
    return { ...ours, single, peer: Math.min(oneApp.seconds, manyApps.seconds) };
  }

  function synthOne(clusters: number, dist: string) {
    const [one, other] = [0, 1].map((index) => join(dist, clusterName(index)));
    const before = timesOfFiles(other);
    rmSync(one, { recursive: true });
    const cost = synth(clusters, dist, '--cluster', clusterName(0));
    if (timesOfFiles(other) !== before || readdirSync(one).length === 0)
      throw new Error('--cluster wrote other files.');
    return cost;
  }

  const [, middle, large] = [SMALL, MIDDLE, LARGE].map(compare);

  reportRatio(`${LARGE} clusters / the peer`, large.seconds, large.peer, 1 / 3);
  const verdict = large.megabytes < MOST_MEGABYTES ? 'met' : 'MISSED';
  console.log(`${LARGE} clusters: ${large.megabytes.toFixed(0)} MB (target ${MOST_MEGABYTES} MB: ${verdict})`);
  reportRatio(`${LARGE} / ${MIDDLE} clusters`, large.seconds, middle.seconds, 11);
  reportRatio(`--cluster among ${LARGE} / the peer for the fleet`, large.single.seconds, large.peer, 0.1);
});
