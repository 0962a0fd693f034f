import { type AwsStatement, type Input, json, type Ref } from '..';

type Statement = Omit<AwsStatement, 'resources'> & { readonly resources: readonly Input<string>[] };

/** An IAM policy that allows these statements. */
export function allowPolicy(statements: readonly Statement[]): Ref<string> {
  return json({
    Version: '2012-10-17',
    Statement: statements.map(({ actions, resources, conditions }) => ({
      Effect: 'Allow',
      Action: actions,
      Resource: resources,
      Condition: conditions,
    })),
  });
}
