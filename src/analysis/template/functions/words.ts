import { joinWithin, spend } from '../runtime/limits';
import { fixed, type FunctionTable } from '../runtime/signature';

// These look at bytes, and Sprig takes each for a Latin-1 character. So they garble other text, as they do there.
const SPACES = /[\t-\r \x85\xa0]+/;
const DOTS = '...';

function fromLatin1(bytes: string): string {
  return Buffer.from(bytes).toString('latin1');
}

function abbreviate(text: string, width: number, offset = 0): string {
  if (width < 4 || text.length <= width) return text;
  const room = width - DOTS.length;
  const start = Math.min(offset, text.length - room);
  if (start <= 4) return text.slice(0, room) + DOTS;
  return DOTS + abbreviate(text.slice(start), room);
}

function wrap(text: string, columns: number, lineEnd: string, breaksWords: boolean): string {
  spend(text.length >> 2);
  const width = Math.max(columns, 1);
  const lines: string[] = [];
  let start = 0;
  while (text.length - start > width) {
    if (text[start] === ' ') {
      start++;
      continue;
    }
    const lastSpace = text.slice(start, start + width + 1).lastIndexOf(' ');
    const forced = breaksWords ? start + width : text.indexOf(' ', start);
    const end = lastSpace >= 0 ? start + lastSpace : forced;
    if (end < 0) break;
    lines.push(text.slice(start, end));
    start = text[end] === ' ' ? end + 1 : end;
  }
  return joinWithin([...lines, text.slice(start)], lineEnd || '\n');
}

function wordsOf(text: string): string[] {
  spend(text.length >> 2);
  return text.split(SPACES);
}

export const WORDS: FunctionTable = {
  abbrev: fixed(['int', 'string'], (width, text) => abbreviate(text, width)),
  abbrevboth: fixed(['int', 'int', 'string'], (offset, width, text) => {
    return offset > 0 && width < 7 ? text : abbreviate(text, width, offset);
  }),
  initials: fixed(['string'], (text) => fromLatin1(wordsOf(text).reduce((all, word) => all + word.charAt(0), ''))),
  nospace: fixed(['string'], (text) => (SPACES.test(text) ? fromLatin1(wordsOf(text).join('')) : text)),
  wrap: fixed(['int', 'string'], (width, text) => wrap(text, width, '\n', false)),
  wrapWith: fixed(['int', 'string', 'string'], (width, lineEnd, text) => wrap(text, width, lineEnd, true)),
};
