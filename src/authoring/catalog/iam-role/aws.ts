import { Role, RolePolicy } from 'crosswave/aws/iam';
import { asString, type ComposeScope, json, type Ref, text } from '../..';
import { allowPolicy } from '../aws-policy';
import { type AccessTable, type IamRoleClaim, isGranted } from './access';
import { addServiceAccount } from './service-account';

/** A role that the ServiceAccount assumes through IRSA. Returns its ARN. */
export function composeAws(scope: ComposeScope<'aws'>, xr: IamRoleClaim, table: AccessTable): Ref<string> {
  const provider = asString(scope.cluster.oidcProvider);
  const trust = {
    Effect: 'Allow',
    Principal: { Federated: scope.cluster.oidcProviderArn },
    Action: 'sts:AssumeRoleWithWebIdentity',
    Condition: {
      StringEquals: {
        [`${provider}:sub`]: text`system:serviceaccount:${xr.namespace}:${xr.spec.serviceAccountName}`,
        [`${provider}:aud`]: 'sts.amazonaws.com',
      },
    },
  };
  const role = new Role(scope, 'role', {
    forProvider: { assumeRolePolicy: json({ Version: '2012-10-17', Statement: [trust] }) },
  });

  for (const [name, { aws: statements = [] }] of Object.entries(table)) {
    if (statements.length === 0) continue;
    scope.when(isGranted(xr, name, table[name]), () => {
      new RolePolicy(scope, `access-${name}`, {
        // An inline policy's name need only be unique within its role.
        externalName: name,
        forProvider: { role: role.atProvider.id, policy: allowPolicy(statements) },
      });
    });
  }

  addServiceAccount(scope, xr, { 'eks.amazonaws.com/role-arn': role.atProvider.arn });
  return role.atProvider.arn;
}
