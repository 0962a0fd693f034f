import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { afterAll, describe, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program';
import { startSession } from '../../src/synth/session';
import { ROOT, tempFolder } from '../support/files';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : [])),
];
const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');

function blocksIn(language: string) {
  return PAGES.flatMap((page) =>
    [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'gms'))].map(({ 1: code, index }) => ({
      place: `${page}:${textOf(page).slice(0, index).split('\n').length}`,
      code,
    })),
  );
}

describe('the TypeScript in the manual', () => {
  // Inside the project, so that packages resolve.
  mkdirSync(join(ROOT, 'artifacts'), { recursive: true });
  const folder = mkdtempSync(join(ROOT, 'artifacts/manual-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  const modules = blocksIn('ts').map(({ place, code }) => {
    const file = join(folder, `${place.replace(/\W/g, '-')}.ts`);
    const needsContext = /\b(platform|cluster)[.,)\n]/.test(code) && !/const platform\b/.test(code);
    const prelude = "import { context } from '../../test/docs/context'; const { platform, cluster } = context();";
    writeFileSync(file, needsContext ? `${prelude} ${code}platform.synth();\n` : `${code}export {};\n`);
    return { place, file };
  });

  test('compiles', () => {
    const compilerOptions = { noEmit: true, noUnusedLocals: false, rootDir: '../..' };
    writeFileSync(
      join(folder, 'tsconfig.json'),
      JSON.stringify({ extends: '../../tsconfig.json', compilerOptions, include: ['*.ts'] }),
    );
    const { stdout, status } = spawnSync(
      process.execPath,
      [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', folder],
      { encoding: 'utf8' },
    );
    expect(modules.length).toBeGreaterThan(10);
    expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
  });

  test.each(modules)('$place runs, with no finding', async ({ file }) => {
    const results: any[] = [];
    startSession({ options: { outdir: tempFolder() }, results });
    await import(file);
    expect(results.flatMap(({ findings }) => findings)).toEqual([]);
  });
});

describe('the command line', () => {
  const program = createProgram();

  test('docs/cli.md is what --help says', async () => {
    const help = (command: Command) =>
      `\`\`\`text\n${command.configureHelp({ helpWidth: 110 }).helpInformation().trimEnd()}\n\`\`\``;
    const page = [
      '<!-- Generated from the commands. Update it with `npx projen test --update`. -->',
      '# The command line',
      [
        'Exit 0: all is well. Exit 1: the command worked and the answer is no (errors, stale output, a destructive plan).',
        'Exit 2: it could not work (usage, unreadable input, no cluster). Results go to stdout and progress to stderr. Colour',
        'and progress appear only on a terminal, and stack traces only with `--debug`.',
      ].join('\n'),
      ...program.commands.flatMap((command) => [`## ${command.name()}`, help(command)]),
    ];
    await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(join(ROOT, 'docs/cli.md'));
  });

  test('every command and flag in the manual exists', () => {
    const calls = blocksIn('(?:sh|console)').flatMap(({ place, code }) =>
      [...code.matchAll(/^(?:\$ )?(?:npx (?:projen )?)?crosswave (\w+)([^#|\n]*)/gm)].map(([, name, rest]) => ({
        place,
        name,
        rest,
      })),
    );
    expect(calls.length).toBeGreaterThan(10);
    for (const { place, name, rest } of calls) {
      const flags = program.commands.find((command) => command.name() === name)?.options.map(({ long }) => long);
      expect(flags, place).toEqual(expect.arrayContaining(rest.match(/--[\w-]+/g) ?? []));
    }
  });
});

test.each(PAGES)('every link in %s leads to a file', (page) => {
  const links = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => target);
  expect(links.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});

test('the README links every page', () => {
  expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`](${page})`))).toEqual([]);
});
