import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const SUFFIX = '.bench.ts';
const all = readdirSync(__dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const named = process.argv.slice(2);

for (const name of named.length > 0 ? named : all) {
  if (!all.includes(name)) throw new Error(`No benchmark is named "${name}". There are: ${all.join(', ')}.`);
  console.log(`\n## ${name}\n`);
  execFileSync(process.execPath, [...process.execArgv, join(__dirname, name + SUFFIX)], { stdio: 'inherit' });
}
