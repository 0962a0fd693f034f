import { expect, test } from 'vitest';
import { parseYamlDocuments } from '../../../src/base/manifest/parse-yaml';
import { toYamlStream } from '../../../src/base/manifest/write-yaml';
import { composition, document, READY_STEP, store, templateStep, xrd } from '../../analysis/render/fixtures';
import { crosswave } from '../../support/cli';
import { tempFolder } from '../../support/files';

function renderFiles(steps: object[], xr: object, ...flags: string[]) {
  const definition = xrd({}, { type: 'object', properties: { size: { type: 'integer' } } });
  const cwd = tempFolder({
    'xr.yaml': toYamlStream([xr]),
    'platform/all.yaml': toYamlStream([definition, composition(steps)]),
  });
  return crosswave(['render', 'xr.yaml', '--from', 'platform', ...flags], { cwd });
}

const STEPS = [
  templateStep(document('login', 'stringData: { password: {{ randAlpha 9 | quote }} }', 'v1 Secret')),
  READY_STEP,
];

test('prints the XR and its resources, hides a Secret, and says what is not repeatable', async () => {
  const { code, stdout, stderr } = await renderFiles(STEPS, store({ size: 1 }), '--settle');

  const [xr, secret] = parseYamlDocuments(stdout) as any[];
  expect(code).toBe(0);
  expect(xr.spec).toEqual({
    crossplane: { resourceRefs: [{ apiVersion: 'v1', kind: 'Secret', name: secret.metadata.name }] },
  });
  expect(xr.status.conditions.at(-1)).toMatchObject({ type: 'Ready', status: 'True' });
  expect(secret.stringData).toEqual({ password: '(hidden)' });
  expect(stderr).toContain('not repeatable, because it uses randAlpha');
});

test('exits 1 for an invalid claim, with its line', async () => {
  const { code, stdout } = await renderFiles(STEPS, store({ size: 'big' }), '--format', 'json');

  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ findings: [{ file: 'xr.yaml', line: 8, field: 'spec.size' }] });
});

test('exits 2 and prints nothing for a step that it cannot run', async () => {
  const result = await renderFiles([...STEPS, { step: 'polish', functionRef: { name: 'function-cue' } }], store());

  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('cannot run step "polish"') });
});
