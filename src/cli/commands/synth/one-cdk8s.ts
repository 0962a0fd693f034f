import { join } from 'node:path';
import { InputError } from '../../../base/errors';

const MAIN_MODULE = /^(.*[\\/]node_modules[\\/]cdk8s)[\\/]lib[\\/]index\.js$/;

/** cdk8s is CommonJS, so each copy is in this cache even when an ES module imported it. */
export function requireOneCdk8s(): void {
  const copies = Object.keys(require.cache).flatMap((file) => MAIN_MODULE.exec(file)?.[1] ?? []);
  if (copies.length < 2) return;
  const lines = copies.map((folder) => {
    const { version } = require(join(folder, 'package.json')) as { version: string };
    return `  ${version} in ${folder}`;
  });
  throw new InputError(
    `The program loaded ${copies.length} copies of cdk8s, and objects of one may be lost or miswritten by another:\n` +
      `${lines.join('\n')}\n` +
      'Run "npm ls cdk8s" to see what needs each. Run "npm dedupe", or have that package take cdk8s as a peer dependency.',
  );
}
