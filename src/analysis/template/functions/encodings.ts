import { createHash } from 'node:crypto';
import { orElse } from '../error';
import { decodeJson, encodeJson } from '../format/json';
import { bufferOf } from '../runtime/bytes';
import { fixed, withMust, type FunctionTable, type TemplateFunction } from '../runtime/signature';

function hash(algorithm: string): TemplateFunction {
  return fixed(['string'], (bytes) => createHash(algorithm).update(bytes, 'latin1').digest('hex'));
}

export const ENCODINGS: FunctionTable = {
  sha1sum: hash('sha1'),
  sha256sum: hash('sha256'),
  sha512sum: hash('sha512'),
  b64enc: fixed(['string'], (bytes) => bufferOf(bytes).toString('base64')),
  b64dec: fixed(['string'], (text) => Buffer.from(text, 'base64').toString('latin1')),
  toJson: fixed(['any'], (value) => orElse(() => encodeJson(value), '')),
  mustToJson: fixed(['any'], (value) => encodeJson(value)),
  toPrettyJson: fixed(['any'], (value) => orElse(() => encodeJson(value, { pretty: true }), '')),
  mustToPrettyJson: fixed(['any'], (value) => encodeJson(value, { pretty: true })),
  ...withMust({ toRawJson: fixed(['any'], (value) => encodeJson(value, { raw: true })) }),
  fromJson: fixed(['string'], (text) => orElse(() => decodeJson(text), null)),
  mustFromJson: fixed(['string'], decodeJson),
};
