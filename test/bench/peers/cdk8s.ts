// Stock cdk8s writing finished objects: `cdk8s.ts LAYOUT OBJECTS.json OUTDIR`. It prints the CPU seconds spent reading them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, type ApiObjectProps, App, Chart, YamlOutputType } from 'cdk8s';
import { cpuSeconds } from '../measure';

const [layout, input, outdir] = process.argv.slice(2);
let clusters: [string, ApiObjectProps[]][] = [];
console.log(cpuSeconds(() => (clusters = JSON.parse(readFileSync(input, 'utf8')))));

const yamlOutputType = layout === 'defaults' ? undefined : YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
const apps = layout === 'app-per-cluster' ? clusters.map((cluster) => [cluster]) : [clusters];
for (const [index, members] of apps.entries()) {
  const app = new App({ outdir: join(outdir, String(index)), yamlOutputType });
  // One chart a cluster is the least work for cdk8s, which by default walks the whole app for each chart.
  for (const [name, objects] of members) {
    const chart = new Chart(app, name);
    objects.forEach((object, position) => new ApiObject(chart, `object-${position}`, object));
  }
  app.synth();
}
