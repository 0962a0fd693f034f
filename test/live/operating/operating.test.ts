import { afterAll, afterEach, beforeAll, describe } from 'vitest';
import { MotoCloud } from '../stand-in/moto-cloud';
import { launchMoto } from '../support/terraform';
import { Operated } from './operated';
import { duringInstallOnAws, statusOnAws, statusOnGcp } from './status-cases';
import { teardownOnAws, teardownOnGcp } from './teardown-cases';
import { verifyOnAws, verifyOnGcp, verifyPasses } from './verify-cases';

// An install is slow, so each cluster has one. Its tests run in turn, and the teardown comes last.
describe('operating the pilot', { concurrent: true }, () => {
  describe('pilot-eks, with its roles in moto', () => {
    const eks = new Operated('pilot-eks');
    let moto;
    beforeAll(async () => {
      moto = await launchMoto('111122223333');
      await eks.start(new MotoCloud(moto.port));
    });
    afterAll(async () => {
      await eks.stop();
      moto?.stop();
    });

    describe('in turn', { concurrent: false }, () => {
      afterEach(() => eks.endFaults());
      for (const cases of [duringInstallOnAws, statusOnAws, verifyPasses, verifyOnAws, teardownOnAws]) cases(eks);
    });
  });

  describe('pilot-gke', () => {
    const gke = new Operated('pilot-gke');
    beforeAll(async () => {
      await gke.start();
      await gke.install.bootstrap();
      await gke.install.settled();
    });
    afterAll(() => gke.stop());

    describe('in turn', { concurrent: false }, () => {
      afterEach(() => gke.endFaults());
      for (const cases of [statusOnGcp, verifyPasses, verifyOnGcp, teardownOnGcp]) cases(gke);
    });
  });
});
