import { MemoryCloud, type Address, type CloudResource } from './cloud';

/** moto tells the service by the signature's scope, and does not check the signature. */
const AUTHORIZATION =
  'AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/iam/aws4_request, SignedHeaders=, Signature=';

type Parameters = Record<string, string>;

const CALLS: Record<
  string,
  { noun: string; create: string; name(at: Address): Parameters; body(of: any): Parameters }
> = {
  'Role.iam.aws': {
    noun: 'Role',
    create: 'CreateRole',
    name: ({ externalName }) => ({ RoleName: externalName }),
    body: (fields) => ({
      AssumeRolePolicyDocument: fields.assumeRolePolicy,
      PermissionsBoundary: fields.permissionsBoundary,
    }),
  },
  'RolePolicy.iam.aws': {
    noun: 'RolePolicy',
    create: 'PutRolePolicy',
    name: ({ externalName, parent = '' }) => ({ RoleName: parent, PolicyName: externalName }),
    body: (fields) => ({ PolicyDocument: fields.policy }),
  },
};

/** Keeps IAM roles and their inline policies in moto, which alone says whether one exists. */
export class MotoCloud extends MemoryCloud {
  constructor(private readonly port: number) {
    super();
  }

  /** The answer's XML, or undefined for NoSuchEntity. */
  async iam(Action: string, parameters: Parameters = {}) {
    const body = new URLSearchParams({ Action, Version: '2010-05-08', ...parameters });
    const request = { method: 'POST', headers: { authorization: AUTHORIZATION }, body };
    const response = await fetch(`http://127.0.0.1:${this.port}/`, request);
    const text = await response.text();
    if (response.ok) return text;
    if (text.includes('NoSuchEntity')) return undefined;
    throw new Error(`operation error IAM: ${Action}, ${/<Code>.*<\/Message>/s.exec(text)?.[0] ?? text}`);
  }

  async roles() {
    return [...(await this.iam('ListRoles'))!.matchAll(/<RoleName>(.*?)</g)].map(([, name]) => name!);
  }

  /** As an operator would in the console. */
  async deleteRole(RoleName: string) {
    const policies = (await this.iam('ListRolePolicies', { RoleName }))!.matchAll(/<member>(.*?)</g);
    for (const [, PolicyName] of policies) await this.iam('DeleteRolePolicy', { RoleName, PolicyName: PolicyName! });
    await this.iam('DeleteRole', { RoleName });
  }

  override async observe(address: Address) {
    const remembered = await super.observe(address);
    const calls = CALLS[address.type];
    if (!calls) return remembered;
    if (!(await this.iam(`Get${calls.noun}`, calls.name(address)))) return undefined;
    return remembered ?? { ...address, fields: {} };
  }

  override async create(resource: CloudResource) {
    await super.create(resource);
    const calls = CALLS[resource.type];
    if (calls && !(await this.iam(calls.create, { ...calls.name(resource), ...calls.body(resource.fields) }))) {
      throw new Error(`operation error IAM: ${calls.create}, NoSuchEntity`);
    }
  }

  override async delete(address: Address) {
    await super.delete(address);
    const calls = CALLS[address.type];
    if (calls) await this.iam(`Delete${calls.noun}`, calls.name(address));
  }
}
