import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { audit, check, CompositeApi, plan, schema as s, Tenant } from 'crosswave';
import { Bucket } from 'crosswave/aws/s3';
import { toYaml } from '../../src/base/manifest/write-yaml';
import { asMarkdown } from '../../src/cli/commands/audit/markdown';
import { asTable } from '../../src/cli/commands/audit/table';
import { itemsOf } from '../../src/cli/commands/plan/outline';
import { onAws, onGcp, PAYMENTS, rolesApi } from '../authoring/organisation/support';
import { tempFolder } from '../support/files';
import { eks } from '../support/platform';

const TEAM_REPO = 'https://github.com/acme/team.git';
const READ = { actions: ['s3:GetObject'], resources: ['arn:aws:s3:::acme/*'] };
const scratch = mkdtempSync(join(tmpdir(), 'crosswave-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const written = new Map<string, string>();

/** The output of a platform whose tenant `team` keeps its claims in its own repository. */
function dist(options: Record<string, any> = {}) {
  const key = JSON.stringify(options);
  if (written.has(key)) return written.get(key)!;
  const { pay = 'a', team = 'a', id = PAYMENTS, labs = {}, api = {}, owner = 'one', adopt, empty, path } = options;
  const cluster = eks();
  const stores = new CompositeApi(cluster.platform, 'store', {
    ...{ group: 'platform.acme.io', kind: 'Store', version: 'v1' },
    spec: { tier: s.enum(['plain', 'gold'], { default: 'plain' }) },
    values: { owner: s.string({ default: 'all' }) },
  });
  stores.compose('aws', (scope) => {
    const { region, values } = scope.cluster;
    new Bucket(scope, 'bucket', { forProvider: { region, tags: { owner: values.owner } } });
  });
  if (api) cluster.offer(stores, { ...api, accountValues: { b: { owner } } });
  onAws(cluster, { accountId: id }, 'a');
  onAws(cluster, { accountId: '777788889999' }, 'b');
  if (!options.noTenants) {
    if (api) stores.restrict([{ field: 'tier', value: 'gold', tenants: ['pay'] }]);
    const claimants = [new Tenant(cluster, 'pay', { account: pay, groups: ['pay'] })];
    if (labs) claimants.push(new Tenant(cluster, 'labs', labs));
    for (const tenant of api && !empty ? claimants : []) stores.claim(tenant, 'data', {});
    new Tenant(cluster, 'zoo', { account: 'b' });
    const tenant = new Tenant(cluster, 'team', { account: team, source: { repoUrl: TEAM_REPO, path } });
    if (adopt) stores.adopt(tenant, 'old', { bucket: { externalName: 'acme-old', lifecycle: adopt } });
  }
  const outdir = mkdtempSync(join(scratch, 'dist-'));
  cluster.platform.synth({ outdir });
  written.set(key, outdir);
  return outdir;
}

describe('plan', () => {
  const planOf = (base: object, head: object) => plan({ base: dist(base), head: dist(head) });
  const buckets = ({ changes }: ReturnType<typeof plan>) =>
    changes
      .filter(({ object, action }) => object.kind === 'Bucket' || action === 'unknown')
      .map(
        ({ action, composedBy, hypothetical }) =>
          `${action} ${composedBy?.namespace}/${composedBy?.name}${hypothetical ? '?' : ''}`,
      );
  const flagged = ({ changes }: ReturnType<typeof plan>, code: string) =>
    changes.flatMap(({ object, flags }) =>
      flags.filter((flag) => flag.code === code).map(({ message }) => `${object.kind}: ${message}`),
    );

  test.each([
    { given: 'a tenant with a claim in Git', head: { pay: 'b' }, expected: ['replace pay/data'] },
    { given: 'a tenant whose claims are out of sight', head: { team: 'b' }, expected: ['replace team/sample?'] },
    { given: 'both', head: { pay: 'b', team: 'b' }, expected: ['replace pay/data', 'replace team/sample?'] },
    {
      given: 'the account itself',
      head: { id: '121212121212' },
      expected: ['replace pay/data', 'replace team/sample?'],
    },
  ])('moving $given to another account is a replace', ({ head, expected }) => {
    const result = planOf({}, head);
    expect(buckets(result)).toEqual(expected);
    expect(result.changes[0]!.reason).toMatch(/^Its account changes/);
    expect(result.blocked).toBe(true);
  });

  test('a value that changes in one account shows there, though no claim is in sight', () => {
    const result = planOf({}, { owner: 'two' });
    expect([buckets(result), result.blocked]).toEqual([['update zoo/sample?'], false]);
  });

  test('the first tenants only create', () => {
    const result = planOf({ noTenants: true }, {});
    expect([buckets(result).sort(), result.blocked]).toEqual([['create labs/data', 'create pay/data'], false]);
  });

  test('each step of an adoption shows, for a claim that is out of sight', () => {
    expect(buckets(planOf({}, { adopt: 'observe' }))).toEqual(['replace team/old?']);
    const control = planOf({ adopt: 'observe' }, { adopt: 'retain' });
    expect([buckets(control), flagged(control, 'takes-control').length, control.blocked]).toEqual([
      ['update team/old?'],
      1,
      false,
    ]);
    const deletion = planOf({ adopt: 'retain' }, { adopt: 'manage' });
    expect([flagged(deletion, 'permits-deletion').length, deletion.blocked]).toEqual([1, true]);
  });

  const MANY = Array.from({ length: 40 }, (_, index) => `t${index + 10}`);
  test.each([
    { given: 'the last of a long list leaves it', from: MANY, to: MANY.slice(0, -1), loser: 't49' },
    { given: 'what was for all is kept for the first', from: undefined, to: ['t10'], loser: 't11' },
  ])('a grant that is out of sight is destroyed when $given', ({ from, to, loser }) => {
    const [base, head] = [from, to].map((tenants) => {
      const cluster = eks();
      const aws = [READ];
      cluster.offer(rolesApi(cluster, { artifacts: { aws }, ledger: { aws, tenants } }));
      onAws(cluster);
      for (const name of from ?? MANY.slice(0, 2)) new Tenant(cluster, name);
      const outdir = tempFolder();
      cluster.platform.synth({ outdir });
      return outdir;
    });
    expect(plan({ base, head }).changes.filter(({ action }) => action === 'destroy')).toMatchObject([
      { composedBy: { namespace: loser, resource: 'access-ledger' }, hypothetical: true },
    ]);
  });

  test('a tenant that moves is named, and shown once although a condition names it too', () => {
    const [base, head] = [undefined, 'payments'].map((account) => {
      const cluster = eks();
      cluster.offer(rolesApi(cluster, { read: { aws: [READ], tenants: ['b'] } }));
      onAws(cluster);
      new Tenant(cluster, 'a');
      new Tenant(cluster, 'b', { account });
      const outdir = tempFolder();
      cluster.platform.synth({ outdir });
      return outdir;
    });
    const result = plan({ base, head });
    const roles = result.changes.filter(({ object }) => object.kind === 'Role');
    expect(roles).toMatchObject([{ action: 'replace', composedBy: { namespace: 'b' } }]);
    expect(JSON.stringify(itemsOf(result))).toContain('of a hypothetical IamRole in b');
  });

  describe.each([
    { what: 'labs', way: /^Namespace: The tenant labs .*`retiring: true`.*teardown --tenant labs/ },
    { what: 'api', way: /^CompositeResourceDefinition: The API Store .*retiring: true.*teardown --api Store/ },
  ])('dropping $what', ({ what, way }) => {
    const retiring = { [what]: { retiring: true } };

    test('without retiring is flagged, with the way to do it', () => {
      expect(flagged(planOf({}, { [what]: false }), 'not-retired')).toEqual([expect.stringMatching(way)]);
    });

    test('is flagged while it has claims, and not once they are gone', () => {
      const early = planOf(retiring, { [what]: false });
      expect(flagged(early, 'not-retired')).toEqual([expect.stringMatching(/is retiring, but still has \d claim/)]);
      const done = planOf({ ...retiring, empty: true }, { [what]: false, empty: true });
      expect([flagged(done, 'not-retired'), done.blocked]).toEqual([[], false]);
    });
  });
});

describe('check', () => {
  const store = (name: string, namespace?: string, spec = {}) =>
    toYaml({ apiVersion: 'platform.acme.io/v1', kind: 'Store', metadata: { name, namespace }, spec });
  const FILES = {
    'claims/good.yaml': store('good', 'team'),
    'claims/deep/bare.yaml': store('bare'),
    'claims/deep/gold.yaml': store('gold', undefined, { tier: 'gold' }),
    'claims/elsewhere.yaml': store('elsewhere', 'pay'),
    'claims/typo.yaml': store('typo', 'team', { teir: 'plain' }),
    'claims/map.yaml': toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'map' } }),
    'other/map.yaml': toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'other', namespace: 'team' } }),
  };
  const ALL = [
    'claims/deep/gold.yaml admission/denied',
    'claims/elsewhere.yaml argocd/project-forbids',
    'claims/map.yaml argocd/project-forbids',
    'claims/typo.yaml schema/unknown-field',
  ];

  function findingsIn(files: Record<string, string>, { remote = '', below = '.' } = {}) {
    const folder = tempFolder(files);
    if (remote) {
      execFileSync('git', ['init', '--quiet', folder]);
      execFileSync('git', ['-C', folder, 'remote', 'add', 'origin', remote]);
    }
    const { findings } = check([join(folder, below)], { with: [join(dist({ path: 'claims' }), 'east')] });
    return findings.map(({ file, rule }) => `${file!.slice(folder.length + 1)} ${rule}`);
  }

  test.each([
    { given: 'a clone', where: { remote: 'git@github.com:acme/team.git' }, expected: ALL },
    { given: 'its folder of claims', where: { remote: TEAM_REPO, below: 'claims' }, expected: ALL },
    { given: 'a folder below that', where: { remote: TEAM_REPO, below: 'claims/deep' }, expected: [ALL[0]] },
    { given: 'a copy with no remote', where: {}, expected: ALL },
  ])('judges $given of a team’s repository as its Application would deploy it', ({ where, expected }) => {
    expect(findingsIn(FILES, where)).toEqual(expected);
  });

  test('takes neither the platform’s repository nor another tenant’s files for the team’s', () => {
    const files = { 'claims/elsewhere.yaml': FILES['claims/elsewhere.yaml'] };
    expect(findingsIn(files)).toEqual([]);
    expect(findingsIn(files, { remote: TEAM_REPO })).toEqual([ALL[1]]);
    expect(
      findingsIn({ 'claims/map.yaml': FILES['claims/map.yaml'] }, { remote: 'https://github.com/acme/platform.git' }),
    ).toEqual([]);
  });

  test('says nothing of an API in a cloud where no tenant has an account yet', () => {
    const cluster = eks();
    onGcp(cluster);
    cluster.offer(rolesApi(cluster), { cloud: 'gcp' });
    expect(cluster.platform.synth({ outdir: tempFolder() }).findings).toEqual([]);
  });

  test('still knows the platform whole, although a team’s repository is out of sight', () => {
    expect(check([dist()])).toMatchObject({ findings: [], clusters: ['east'] });
  });
});

test('audit says which account and adopted resource a tenant reaches, and what it may not have', () => {
  const result = audit([dist({ adopt: 'retain' })]);
  const accessOf = (name: string) => result.clusters[0]!.subjects.find((subject) => subject.name === name)!.access;
  const accounts = [{ config: 'account-a', id: PAYMENTS }];
  expect(accessOf('acme.east.claims.team')).toMatchObject([
    {
      category: 'claim',
      namespace: 'team',
      accounts,
      adopted: [{ claim: { kind: 'Store', name: 'old' }, externalName: 'acme-old', lifecycle: 'retain' }],
      guardrails: [{ effect: 'denies', verbs: ['create'], message: expect.stringContaining('may not have "gold"') }],
    },
  ]);
  expect(accessOf('pay')).toMatchObject([{ category: 'claim', accounts, guardrails: [] }]);
  expect(accessOf('pay')[0]!.adopted).toBeUndefined();
  for (const text of [asTable(result), asMarkdown(result)]) expect(text).toContain(`the account ${PAYMENTS}`);
});
