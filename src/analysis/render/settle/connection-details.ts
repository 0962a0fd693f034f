import { EXTERNAL_NAME } from '../../../base/crossplane/managed';
import { type KubeObject, valueAt } from '../../../base/manifest/object';
import { derive } from '../../template/tape';
import type { ConnectionDetails } from '../function';
import { encodeDetails } from '../secrets';
import { digestOf, madeUpString, type Subject, subjectOf } from './values';

/** For the kinds whose keys we know: the field of `atProvider` that each key repeats, or the secret that it holds. */
const KNOWN_KEYS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'AccessKey.iam.aws': {
    username: 'id',
    password: 'secret',
    'attribute.secret': 'secret',
    'attribute.ses_smtp_password_v4': 'smtpPassword',
  },
  'Bucket.s3.aws': { id: 'id', arn: 'arn', region: 'region' },
};

const USUAL_KEYS = ['username', 'password', 'endpoint', 'port'];

const madeUpSecret = ([subject, field]: readonly [Subject, string]): string =>
  `made-up-${digestOf(subject, field).slice(0, 32)}`;

/** No schema lists a kind's keys. Where we do not know them, it gets the usual ones and all that the pipeline mentions. */
export function madeUpDetails(observed: KubeObject, mentioned: readonly string[]): ConnectionDetails {
  const subject = subjectOf(observed, observed.metadata?.annotations?.[EXTERNAL_NAME]);
  const keys = KNOWN_KEYS[subject.type] ?? Object.fromEntries([...USUAL_KEYS, ...mentioned].map((key) => [key, key]));
  const valueOf = (field: string): unknown => {
    if (/password|secret|token|key$/i.test(field)) return derive('secret', [subject, field], madeUpSecret);
    const reported = valueAt(observed, 'status', 'atProvider', field);
    if (typeof reported === 'string' || typeof reported === 'number') return reported;
    return field === 'port' ? 443 : madeUpString([field], subject);
  };
  return encodeDetails(Object.fromEntries(Object.entries(keys).map(([key, field]) => [key, valueOf(field)])));
}
