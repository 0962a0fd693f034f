import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getFileInfo } from 'prettier';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { PlatformProject } from '../../src/project';
import { starterFiles } from '../../src/project/init/starter-files';
import { GENERATED_FILES } from '../../src/project/toolchain';
import { readFiles, tempFolder, writeFiles } from '../support/files';

afterEach(() => vi.unstubAllEnvs());

function generate(files = {}) {
  const outdir = tempFolder(files);
  vi.stubEnv('PROJEN_DISABLE_POST', 'true');
  new PlatformProject({ name: 'acme', crosswaveVersion: 'git+ssh://git@example.com/c.git#1', outdir }).synth();
  return { outdir, files: readFiles(outdir) };
}

const workflow = () => parse(generate().files['.github/workflows/platform.yml']);

test('writes the files that init holds free', () => {
  const { 'README.md': readme, ...others } = generate({ 'README.md': 'mine' }).files;

  expect(Object.keys(others)).toEqual(GENERATED_FILES);
  expect(readme).toBe('mine');
});

test("keeps the packages that init installed, and another projen project's files", () => {
  const values = { name: 'acme', cloud: 'aws' };
  const starter = starterFiles({ values, placeholders: [], dependency: 'git+ssh://git@example.com/c.git#1' });
  const neighbour = generate().files['.gitignore'];

  const { files } = generate({ ...starter, 'other/.gitignore': neighbour });

  const [before, after] = [starter, files].map((each) => JSON.parse(each['package.json']));
  expect(after).toMatchObject(before);
  expect(before).toMatchObject({ dependencies: after.dependencies, devDependencies: after.devDependencies });
  expect(files['other/.gitignore']).toBe(neighbour);
});

test('Git takes all of dist/ byte for byte, but no Terraform state, and prettier leaves it alone', async () => {
  const { outdir } = generate();
  const git = (...args: string[]) => execFileSync('git', args, { cwd: outdir, encoding: 'utf8' });
  const output = ['dist/coverage/tenants/logs/a.yaml', 'dist/dev/.crosswave.json', 'vendor/crosswave-1.0.0.tgz'];
  const state = ['dist/dev/terraform/terraform.tfstate', 'dist/dev/terraform/.terraform/provider'];
  writeFiles(outdir, Object.fromEntries([...output, ...state].map((path) => [path, 'a:   1\r\n'])));

  git('init', '--quiet');
  git('-c', 'core.safecrlf=false', 'add', '.');

  expect(git('ls-files', 'dist', 'vendor').trim().split('\n')).toEqual(output);
  expect(git('show', `:${output[0]}`)).toBe('a:   1\r\n');
  const ignorePath = join(outdir, '.prettierignore');
  expect(await getFileInfo(join(outdir, output[0]), { ignorePath })).toMatchObject({ ignored: true });
  expect(await getFileInfo(join(outdir, 'apps/main.ts'), { ignorePath })).toMatchObject({ ignored: false });
});

describe('the workflow', () => {
  test("gives the repository's code a token that only reads, and no secret", () => {
    const { on, jobs } = workflow();
    const { comment, ...others } = jobs;

    expect(Object.keys(on)).toEqual(['pull_request', 'push']);
    expect(Object.values<any>(others).map((job) => job.permissions)).toEqual([
      { contents: 'read' },
      { contents: 'read' },
    ]);
    expect(JSON.stringify(jobs)).not.toContain('secrets.');
    expect(comment.if).toContain('github.event.pull_request.head.repo.full_name == github.repository');
    expect(comment.steps.map((step: any) => step.uses.split('@')[0])).toEqual([
      'actions/download-artifact',
      'actions/github-script',
    ]);
  });

  test("keeps one comment up to date, leaves a person's alone, and withdraws a plan that is out of date", async () => {
    const { script } = workflow().jobs.comment.steps.at(-1).with;
    const marker = '<!-- crosswave plan -->';
    const comments = [{ id: 0, user: { login: 'ann' }, body: `${marker} quoted` }];
    const issues = {
      createComment: ({ body }: any) =>
        comments.push({ id: comments.length, user: { login: 'github-actions[bot]' }, body }),
      updateComment: ({ comment_id, body }: any) => (comments[comment_id].body = body),
    };
    const context = { repo: {}, payload: { pull_request: { number: 1, head: { sha: '0123abc' } } } };
    async function post(files: Record<string, string>) {
      const folder = tempFolder(files);
      const fs = createRequire(__filename)('node:fs');
      const inFolder = (name: string) => (path: string, encoding: string) => fs[name](join(folder, path), encoding);
      const require = () => ({ existsSync: inFolder('existsSync'), readFileSync: inFolder('readFileSync') });
      const run = new Function('github', 'context', 'require', `return (async () => {${script}})()`);
      await run({ paginate: () => comments, rest: { issues } }, context, require);
      return comments.map(({ body }) => body);
    }

    expect(await post({ 'plan.md': `${marker}\nfirst` })).toEqual([`${marker} quoted`, `${marker}\nfirst`]);
    expect(await post({ 'plan.md': '`${x}`' })).toEqual([`${marker} quoted`, `${marker}\n\`\${x}\``]);
    expect(await post({})).toEqual([`${marker} quoted`, expect.stringContaining('No plan could be made for 0123abc')]);
  });
});
