import { join } from 'node:path';
import { check } from 'crosswave';
import { expect, test } from 'vitest';
import { ROOT, tempFolder } from '../../support/files';

function findingsOf(crossplane?: object) {
  const claim = {
    apiVersion: 'platform.acme.io/v1alpha1',
    kind: 'IamRole',
    metadata: { name: 'web', namespace: 'canary' },
    spec: { serviceAccountName: 'web', access: ['read-artifacts'], crossplane },
  };
  return check([tempFolder({ 'claim.json': JSON.stringify(claim) })], { with: [join(ROOT, 'dist/pilot-eks')] })
    .findings;
}

test("check holds a team's claim to the guardrails in dist/, and passes its good twin", () => {
  expect(findingsOf({ compositionUpdatePolicy: 'Manual' })).toMatchObject([
    { rule: 'admission/denied', severity: 'error', field: 'spec.crossplane.compositionUpdatePolicy' },
  ]);
  expect(findingsOf()).toEqual([]);
});
