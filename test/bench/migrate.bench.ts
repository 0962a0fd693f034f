import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measureCommand, median, reportRatio } from './measure';

const CLI = [process.execPath, join(__dirname, '../../lib/src/cli/main.js')];

const api = (index: number) => `---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xstore${index}s.platform.acme.io}
spec:
  group: platform.acme.io
  names: {kind: XStore${index}, plural: xstore${index}s}
  claimNames: {kind: Store${index}, plural: store${index}s}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, required: [name], properties: {name: {type: string, maxLength: 20}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: store-${index}}
spec:
  compositeTypeRef: {apiVersion: platform.acme.io/v1, kind: XStore${index}}
  resources:
    # Holds the data.
    - name: bucket
      base:
        apiVersion: s3.aws.upbound.io/v1beta1
        kind: Bucket
        spec: {deletionPolicy: Orphan, providerConfigRef: {name: platform}, forProvider: {region: eu-central-1}}
      patches:
        - fromFieldPath: spec.name
          toFieldPath: metadata.annotations[crossplane.io/external-name]
          transforms: [{type: string, string: {fmt: acme-${index}-%s}}]
---
apiVersion: platform.acme.io/v1
kind: Store${index}
metadata: {name: data, namespace: team-a}
spec: {name: data}
`;

const cwd = mkdtempSync(join(tmpdir(), 'crosswave-bench-'));

function seconds(compositions: number, runs: number, flags: string[]) {
  writeFileSync(join(cwd, 'old.yaml'), Array.from({ length: compositions }, (_, index) => api(index)).join(''));
  return median(runs, () => {
    rmSync(join(cwd, 'new'), { recursive: true, force: true });
    // It exits with 0 only if all was converted and proved.
    return measureCommand([...CLI, 'migrate', 'old.yaml', '--out', 'new', ...flags], { cwd }).seconds;
  });
}

try {
  for (const flags of [[], ['--namespaced']]) {
    reportRatio(
      ['1,000 Compositions / 100', ...flags].join(', '),
      seconds(1_000, 1, flags),
      seconds(100, 3, flags),
      11,
    );
  }
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
