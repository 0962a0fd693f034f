import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CORE_SCHEMA, load } from 'js-yaml';
import { factsOf } from '../fleet';
import { cpuSeconds, measureCommand } from '../measure';

const HELM = join(homedir(), '.cache/crosswave-rig/tools/bin/helm');
const OBJECT_FILE = /(?:^|[\\/])[a-z]+_[^\\/]+\.yaml$/;

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort()
    .map((path) => ({ path, text: readFileSync(join(folder, path), 'utf8') }));
}

const objectFilesIn = (folder: string) => filesIn(folder).filter(({ path }) => OBJECT_FILE.test(path));
const objectsIn = (folder: string) => objectFilesIn(folder).map(({ text }) => load(text, { schema: CORE_SCHEMA }));

function write(file: string, text: string) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** Stock cdk8s on the objects in `dist`, as a whole command less the reading of them. `file` is scratch. */
export function stockCdk8s(dist: string, file: string) {
  const clusters = readdirSync(dist).map((name) => [name, objectsIn(join(dist, name))] as const);
  writeFileSync(file, JSON.stringify(clusters));
  const measure = (layout: 'one-app' | 'app-per-cluster' | 'defaults', out: string) => {
    const command = [process.execPath, '--require', 'tsx/cjs', join(__dirname, 'cdk8s.ts'), layout, file, out];
    const { seconds, megabytes, stdout } = measureCommand(command);
    return { seconds: seconds - Number(stdout), megabytes };
  };
  return { objects: clusters.reduce((sum, [, objects]) => sum + objects.length, 0), measure };
}

/** `helm template` for each cluster of the fleet in `dist`, on one chart whose values are the cluster's facts. */
export function helm(dist: string, scratch: string) {
  const count = readdirSync(dist).length;
  write(join(scratch, 'chart/Chart.yaml'), 'apiVersion: v2\nname: platform\nversion: 1.0.0\n');
  for (const { path, text } of objectFilesIn(join(dist, factsOf(0).name))) {
    const template = Object.entries(factsOf(0)).reduce(
      (result, [fact, value]) => result.replaceAll(value, `{{ .Values.${fact} }}`),
      text.replaceAll('{{', '{{ "{{" }}'),
    );
    write(join(scratch, 'chart/templates', path), template);
  }
  for (let index = 0; index < count; index++) write(join(scratch, `${index}.json`), JSON.stringify(factsOf(index)));
  const loop = 'for values in *.json; do "$0" template chart --values "$values" --output-dir "out/$values"; done';
  const cost = measureCommand(['sh', '-ec', loop, HELM], { cwd: scratch });
  const last = count - 1;
  if (!isDeepStrictEqual(objectsIn(join(scratch, `out/${last}.json`)), objectsIn(join(dist, factsOf(last).name))))
    throw new Error('Helm wrote other objects.');
  return cost;
}

/** CPU seconds to write the finished text of `dist` again, in a process that is already running. */
export function floor(dist: string, out: string) {
  return readdirSync(dist).reduce((sum, cluster) => {
    const files = filesIn(join(dist, cluster)).map(({ path, text }) => ({ file: join(out, cluster, path), text }));
    const folders = new Set(files.map(({ file }) => dirname(file)));
    const writeAll = () => {
      for (const folder of folders) mkdirSync(folder, { recursive: true });
      for (const { file, text } of files) writeFileSync(file, text);
    };
    return sum + cpuSeconds(writeAll);
  }, 0);
}
