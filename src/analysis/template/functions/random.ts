import { createHash } from 'node:crypto';
import { Fault } from '../error';
import { decodeUtf8, encodeUtf8 } from '../runtime/bytes';
import { checkBytes, spend } from '../runtime/limits';
import { fixed, variadic, type FunctionTable, type Run, type TemplateFunction } from '../runtime/signature';
import { int } from '../runtime/values';

const DIGITS = '0123456789';
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

/** Bytes that differ from call to call, as names built on them must, and yet are the same in every run. */
function draw(name: string, length: number, run: Run): Buffer {
  checkBytes(length);
  spend(length + 8);
  run.unrepeatable.add(name);
  return createHash('shake256', { outputLength: length }).update(String(run.draws++)).digest();
}

function below(limit: number, name: string, run: Run): number {
  if (limit <= 0) throw new Fault('there is nothing to choose from.');
  return draw(name, 6, run).readUIntBE(0, 6) % limit;
}

function drawnFrom(name: string, alphabet: string): TemplateFunction {
  return fixed(['int'], (length, run) => {
    const bytes = draw(name, Math.max(length, 0), run);
    return Array.from(bytes, (byte) => alphabet.charAt(byte % alphabet.length)).join('');
  });
}

export const RANDOM: FunctionTable = {
  randAlpha: drawnFrom('randAlpha', LETTERS),
  randAlphaNum: drawnFrom('randAlphaNum', LETTERS + DIGITS),
  randNumeric: drawnFrom('randNumeric', DIGITS),
  randAscii: drawnFrom('randAscii', PRINTABLE),
  randBytes: fixed(['int'], (length, run) => {
    if (length < 0) throw new Fault('the length is negative.');
    return draw('randBytes', length, run).toString('base64');
  }),
  randInt: fixed(['int', 'int'], (min, max, run) => int(min + below(max - min, 'randInt', run))),
  randomChoice: variadic([], 'string', (choices, run) => choices[below(choices.length, 'randomChoice', run)]),
  uuidv4: fixed([], (run) => {
    const digits = draw('uuidv4', 15, run).toString('hex');
    return digits.replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-8$4-');
  }),
  shuffle: fixed(['string'], (text, run) => {
    run.unrepeatable.add('shuffle');
    spend(text.length >> 2);
    return encodeUtf8([...decodeUtf8(text)].reverse().join(''));
  }),
};
