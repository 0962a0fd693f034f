import { expect, test } from 'vitest';
import { type Ask, gatherAnswers } from '../../src/project/init/answers';

test('asks only for what is missing, and again after a bad reply', async () => {
  const replies = ['oracle', 'gcp', '', 'acme.io', '', 'prod', 'Acme Dev', ' acme-dev ', ''];
  const asked: Parameters<Ask>[0][] = [];
  const ask: Ask = async (question) => (asked.push(question), replies.shift()!);

  const answers = await gatherAnswers({
    flags: { name: 'acme' },
    guesses: { repoUrl: 'git@example.com:a/b.git' },
    ask,
  });

  expect(answers).toEqual({
    values: {
      cloud: 'gcp',
      name: 'acme',
      repoUrl: 'git@example.com:a/b.git',
      group: 'acme.io',
      cluster: 'dev',
      environment: 'prod',
      projectId: 'acme-dev',
      region: 'europe-west4',
    },
    placeholders: ['region'],
  });
  expect(asked.flatMap(({ complaint }) => complaint ?? [])).toEqual([
    expect.stringContaining('Use one of: aws, gcp, azure'),
    expect.stringContaining('The projectId is "Acme Dev"'),
  ]);
});

test('with no terminal and no --yes, names the flags that are missing', async () => {
  await expect(gatherAnswers({ flags: { cloud: 'gcp', region: 'us-east1' } })).rejects.toThrow(
    'Give --repo-url, --group, --project-id, or add --yes',
  );
});

test('reports every bad flag at once, and no password', async () => {
  const flags = {
    accountId: '12',
    cluster: 'Prod',
    projectId: 'acme-dev',
    repoUrl: 'https://ann:hunter2@example.com/a',
  };

  const error = await gatherAnswers({ flags, usePlaceholders: true }).catch((thrown) => thrown);

  expect(error.message.match(/^--[a-z-]+/gm)).toEqual(['--account-id', '--cluster', '--project-id', '--repo-url']);
  expect(error.message).not.toContain('hunter2');
});

test('passes over a remote that holds a token', async () => {
  const guesses = { repoUrl: 'https://token@example.com/a.git' };

  const { values, placeholders } = await gatherAnswers({ flags: {}, guesses, usePlaceholders: true });

  expect(values.repoUrl).not.toContain('token');
  expect(placeholders).toContain('repoUrl');
});
