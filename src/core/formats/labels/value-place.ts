import { Nesting } from '../../json/nesting.js';

// A value that is no string begins its field. Anything like it further on is only a part of the prose.

/** All that comes before a value lies within this many characters. */
export const MAX_OPENING = 512;

/** A sentence that ends its line with a colon. A shorter one may be a label, and a number or a comma may be content. */
const LEAD_IN = /^[ \t]*(?=\S+ \S+ \S)[^\d\n,"[\]{}]+[:：]\**[ \t]*\n(?:[ \t]*\n)*/;
const FENCE = /^\s*(?:(?:`{3,}|~{3,})(?:[a-z]\w*(?=[\s[{]))?\s*(?:\/\/.*\n\s*)*)?/i;
const BRACKET = /^(?:\*\*?|`)?[[{]/;

/** Where the text after a lead-in such as `Here they are:` begins, or 0. */
export function skipLeadIn(text: string): number {
  return LEAD_IN.exec(text.slice(0, MAX_OPENING))?.[0].length ?? 0;
}

/** Where the text after an opening fence begins. */
export function skipFence(text: string): number {
  return FENCE.exec(text.slice(0, MAX_OPENING))![0].length;
}

/** The position of the bracket that the text begins with, perhaps in a fence or in bold, or -1. */
export function findOpeningBracket(text: string): number {
  const start = skipFence(text);
  const opening = BRACKET.exec(text.slice(start, start + 3));
  return opening ? start + opening[0].length - 1 : -1;
}

/** The value in brackets that the text begins with, and what follows. Undefined if words follow it on its line. */
export function splitAtBracket(text: string): [value: string, rest: string] | undefined {
  const start = findOpeningBracket(text);
  const end = new Nesting(text.charCodeAt(start)).find(text, start + 1, text.length) + 1 || text.length;
  const rest = text.slice(end);
  return /^[^\n/]*?[\p{L}\d]/u.test(rest) ? undefined : [text.slice(start, end), rest];
}
