import { join } from 'node:path';
import { AwsAccount, Tenant } from 'crosswave';
import { describe, expect, test } from 'vitest';
import { audit } from '../../../src/analysis/audit';
import { guardedPlatform } from '../../authoring/guardrails/cases';
import { ROOT, tempFolder } from '../../support/files';
import {
  accessTo,
  binding,
  BUCKETS,
  holder,
  IAM,
  RBAC,
  role,
  ROLES,
  routesTo,
  rule,
  S3,
  subjectIn,
  user,
} from './cases';
import { asYaml, auditOf } from './support';

const ann = user('ann');
const team = { kind: 'AppProject', namespace: 'argocd', name: 'team' };
const server = 'https://kubernetes.default.svc';

function project(spec: object) {
  const usual = { sourceRepos: ['*'], destinations: [{ server, namespace: 'team' }] };
  const metadata = { name: 'team', namespace: 'argocd' };
  return { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata, spec: { ...usual, ...spec } };
}

const only = (group: string, kind: string) => ({ namespaceResourceWhitelist: [{ group, kind }] });

describe('an AppProject', () => {
  test.each([
    { what: 'no list', spec: {}, route: 'project' },
    { what: 'a pattern of groups', spec: only('*.upbound.io', '*'), route: 'project' },
    { what: 'another kind', spec: only(S3, 'Bucket') },
    { what: 'a blacklist', spec: { ...only(IAM, '*'), namespaceResourceBlacklist: [{ group: IAM, kind: 'Role' }] } },
    { what: 'RoleBindings', spec: only(RBAC, 'RoleBinding'), route: 'project bind' },
    { what: 'no repository', spec: { sourceRepos: [] } },
    { what: 'another cluster', spec: { destinations: [{ name: 'prod', namespace: '*' }] } },
  ])('with $what mints by $route', ({ spec, route }) => {
    expect(routesTo(auditOf(project(spec)), team, { namespace: 'team' })[0]).toBe(route);
  });

  test('lets through no cluster-scoped kind unless it lists one, and then only by the names that it gives', () => {
    const resource = 'clusterproviderconfigs.aws.m.upbound.io';
    expect(accessTo(auditOf(project({})), team, { resource })).toEqual([]);
    const clusterResourceWhitelist = [{ group: '*', kind: 'ClusterProviderConfig', name: 'own' }];
    const cluster = auditOf(project({ clusterResourceWhitelist }));
    expect(accessTo(cluster, team, { resource, name: 'own' })).toMatchObject([{ names: ['own'] }]);
  });

  test("reaches the provider's pod unless it excludes that namespace", () => {
    const identities = (...namespaces: string[]) => {
      const destinations = namespaces.map((namespace) => ({ server, namespace }));
      return subjectIn(auditOf(project({ ...only('apps', 'Deployment'), destinations })), team)?.cloudIdentities ?? [];
    };
    expect(identities('cross*')).toHaveLength(1);
    expect(identities('*', '!crossplane-system', '!kube-*')).toEqual([]);
  });

  test('is open to whoever writes Applications beside it', () => {
    const writer = (namespace: string) => holder('ann', [rule('argoproj.io', 'applications', 'create')], namespace);
    const routes = (namespace: string) =>
      routesTo(auditOf(project({}), ...writer(namespace)), ann, { namespace: 'team' });
    expect(routes('argocd')).toEqual(['binding application project']);
    expect(routes('elsewhere')).toEqual([]);
    const opened = auditOf(project({ sourceNamespaces: ['else*'] }), ...writer('elsewhere'));
    expect(routesTo(opened, ann, { namespace: 'team' })).toEqual(['binding application project']);
  });
});

describe('a guardrail', () => {
  function policy(expression: string, action = 'Deny') {
    const header = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'no-roles' } };
    const resourceRules = [{ apiGroups: [IAM], apiVersions: ['*'], operations: ['CREATE'], resources: ['roles'] }];
    const spec = { matchConstraints: { resourceRules }, validations: [{ expression, message: 'No.' }] };
    return [
      { ...header, kind: 'ValidatingAdmissionPolicy', spec },
      {
        ...header,
        kind: 'ValidatingAdmissionPolicyBinding',
        spec: { policyName: 'no-roles', validationActions: [action] },
      },
    ];
  }

  test.each([
    { expression: "request.userInfo.username != 'ann'", effect: 'denies' },
    { expression: "request.userInfo.username != 'ann'", action: 'Warn', effect: 'warns' },
    { expression: "object.spec.forProvider.path == '/'", effect: 'unknown' },
    { expression: "request.userInfo.username == 'ann'" },
  ])('stands beside the right and does not hide it: $effect', ({ expression, action, effect }) => {
    const cluster = auditOf(...policy(expression, action), ...holder('ann', [rule(IAM, 'roles users', '*')], 'team'));
    const [{ guardrails, risks }] = accessTo(cluster, ann, { namespace: 'team' });
    expect(risks).toEqual(['mints-identity']);
    expect(guardrails).toMatchObject(
      effect ? [{ policy: 'no-roles', effect, verbs: ['create'], resources: [ROLES] }] : [],
    );
  });

  test.each(["'shared'", '"shared"', 'object.metadata.namespace'])(
    'that only asks for the provider config %s is not said to keep anybody out',
    (name) => {
      const pin = policy(`object.spec.?providerConfigRef.?name.orValue('') == ${name}`);
      const cluster = auditOf(...pin, ...holder('ann', [rule(IAM, 'roles', 'create')], 'team'));
      expect(accessTo(cluster, ann, { namespace: 'team' })).toMatchObject([{ guardrails: [] }]);
    },
  );

  test('that pins each namespace to an account is not said to keep the platform out', () => {
    const { cluster } = guardedPlatform({ platformUsers: ['ann', 'bob'] });
    for (let index = 0; index < 10; index++) {
      const account = new AwsAccount(cluster, `account-${index}`, { accountId: `44445555666${index}` });
      new Tenant(cluster, `tenant-${index}`, { synthetic: true, account });
    }
    const mint = [rule(IAM, 'roles', 'create')];
    const holders = [...holder('ann', mint), ...holder('bob', mint, 'tenant-9'), ...holder('eve', mint, 'tenant-9')];
    const result = auditOf(...cluster.compositions.toJson(), ...holders);
    const said = (name: string) =>
      accessTo(result, user(name), { namespace: 'tenant-9' }).map(({ guardrails }) => guardrails.length);
    expect(['ann', 'bob', 'eve'].map(said)).toEqual([[0], [0], [1]]);
  });

  test('does not hide a second route that gets past it', () => {
    const rights = [
      ...holder('ann', [rule(IAM, 'roles', 'create'), rule('', 'users', 'impersonate', 'bob')]),
      ...holder('bob', [rule(IAM, 'roles', 'create')]),
    ];
    expect(routesTo(auditOf(...rights), ann)).toEqual(['binding']);
    const guarded = auditOf(...rights, ...policy("request.userInfo.username != 'ann'"));
    expect(accessTo(guarded, ann).map(({ via, guardrails }) => [via.length, guardrails.length])).toEqual([
      [1, 1],
      [3, 0],
    ]);
  });
});

describe('the pilot', () => {
  const eks = join(ROOT, 'dist/pilot-eks');

  test('has only the kinds that its providers serve', () => {
    const [{ name, resources }] = audit([eks]).clusters;
    expect(name).toBe('pilot-eks');
    expect(resources.managed).toContain(ROLES);
    expect(resources.managed.filter((resource) => !resource.endsWith('.aws.m.upbound.io'))).toEqual([]);
  });

  test('gives a tenant its claims, with the risks of what they compose, and no managed kind', () => {
    const extra = tempFolder({ 'ann.yaml': asYaml([binding('ann', 'Role/crosswave-tenant', [ann], 'canary')]) });
    const { access } = subjectIn(audit([eks], { with: [extra] }).clusters[0], ann)!;
    expect(access).toMatchObject([{ category: 'claim', namespace: 'canary' }]);
    expect(access[0].risks).toContain('mints-identity');
  });

  test('does not say that a guardrail stops the platform, or an administrator', () => {
    const [cluster] = audit([eks]).clusters;
    for (const name of ['system:masters', 'crossplane', 'acme.pilot-eks.provider-configs']) {
      const { access } = cluster.subjects.find((subject) => subject.name === name)!;
      expect(
        access.flatMap(({ guardrails }) => guardrails),
        name,
      ).toEqual([]);
    }
  });

  test('lets Argo CD sync only claims for a tenant, and its guardrail denies the rest', () => {
    const [cluster] = audit([eks]).clusters;
    const { access, cloudIdentities } = cluster.subjects.find(({ name }) => name.endsWith('tenant.canary'))!;
    expect(cloudIdentities).toEqual([]);
    expect(access.filter(({ via }) => via.length === 1).map(({ category }) => category)).toEqual(['claim']);
    for (const { guardrails, verbs } of access.filter(({ category }) => category !== 'claim')) {
      expect(guardrails).toMatchObject([{ effect: 'denies', verbs }]);
    }
  });
});

describe('input', () => {
  test('a broken file stops the audit, since it may hold a binding', () => {
    const folder = tempFolder({ 'a.yaml': 'apiVersion: v1\nkind: [\n' });
    expect(() => audit([folder])).toThrow(/a\.yaml/);
  });

  test('a folder with no manifest is an error, and not an empty answer', () => {
    expect(() => audit([tempFolder({ 'notes.txt': '' })])).toThrow(/no manifest/);
  });

  test('a new role is aggregated into those of an export from a cluster', () => {
    const label = (level: string) => ({ [`aggregate-to-${level}`]: 'true' });
    const exported = (name: string, labels?: Record<string, string>) => ({
      ...role(name, [rule(S3, 'buckets', 'delete')]),
      metadata: { name, labels, resourceVersion: '7' },
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: label(name) }] },
    });
    const items = [exported('admin'), exported('edit', label('admin')), binding('ann', 'admin', [ann])];
    const added = role('mint', [rule(IAM, 'roles', 'create')], undefined, label('edit'));
    const cluster = auditOf({ apiVersion: 'v1', kind: 'List', items }, added);
    expect(routesTo(cluster, ann)).toEqual(['binding']);
    expect(routesTo(cluster, ann, { verb: 'delete', resource: BUCKETS })).toEqual(['binding']);
  });

  test.each(['Rolebinding', 'CLUSTERROLE', 'ClusterRole.'])('the misspelt kind %s is named', (kind) => {
    const { unknown } = auditOf({ ...binding('ann', 'edit', [ann]), kind });
    expect(unknown).toContain(`What ann in rbac.yaml grants: RBAC has no kind "${kind}".`);
  });

  test('a binding in one overlay finds its role in the base', () => {
    const [base, bound] = holder('ann', [rule(S3, 'buckets', 'delete')]);
    const folder = tempFolder({
      'base/r.yaml': asYaml([base]),
      'dev/b.yaml': asYaml([bound]),
      'prod/b.yaml': asYaml([bound]),
    });
    const routes = audit([folder]).clusters.map((one) => routesTo(one, ann, { verb: 'delete', resource: BUCKETS }));
    expect(routes).toEqual([['binding'], ['binding']]);
  });
});
