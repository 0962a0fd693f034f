import { afterAll, beforeAll, expect, test } from 'vitest';
import { configMap, CRD, FEATURES, FROM, policy, rule, STATE, USER } from '../analysis/admission/cases';
import { askServer, expectSameVerdict, grant } from './support/admission';
import { type Rig, startRig } from './support/rig';

let rig: Rig;

beforeAll(async () => {
  rig = await startRig();
  await rig.installCrds(CRD);
  await grant(rig.api, 'user', USER);
  const stored = FEATURES.flatMap(({ tries }) => tries.flatMap(({ request }) => request.oldObject ?? []));
  // The API server takes in policies and bindings in order, so once the last holds, all do.
  const last = policy('last', {
    matchConstraints: { resourceRules: [rule(['configmaps'], { resourceNames: ['last'] })] },
  });
  for (const object of [...STATE, ...stored, ...FEATURES.flatMap(({ objects }) => objects), ...last]) {
    await rig.api.apply(object);
  }
  await rig.waitFor('the policies to hold', async () => {
    const ask = async (name: string) =>
      (await askServer(rig.api, { object: configMap(name, 'prod', { a: 'b' }), user: USER })).denial;
    return (await ask('last')) && (await ask('param-by-name'))?.includes('at most');
  });
});
afterAll(() => rig?.stop());

test.each(FEATURES)("the offline verdicts are the API server's: $name", async ({ tries }) => {
  for (const { request, message } of tries) {
    const { denial, warnings } = await expectSameVerdict(rig.api, request, FROM);
    expect(denial ?? warnings[0] ?? 'admitted').toContain(message ?? 'admitted');
  }
});
