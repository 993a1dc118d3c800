import { decodeLoosely, decodeString, hasLooseBackslash, respellPython } from './backslashes.js';
import { invalidInput } from '../../common/errors.js';
import { BEFORE_QUOTATION } from './nesting.js';
import { translateJson } from './translator.js';

const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”"', '”': '”"', '‘': "’'" };
/** Between tokens: a comment, or a line break that was escaped once too often. */
const FILLER = /\/\/.*|\/\*[^]*?(\*\/|$)|\\[nrt]/y;
/** Slashes within a word, as in `src/**` or `/var//log`, begin no comment. */
const IN_WORD = /(?<![\s,[\]{}"'])\/[/*]\S/y;
const WORD_CHARACTER = /[\p{L}\d]/u;

interface Literal {
  source: string;
  isRaw: boolean;
}

/**
 * The position of the quote that closes a string, or -1. A quote that was not escaped is an inner one if it opens a
 * quotation, as in `"who sang "Blue Harbour" first"`, closes that, or is an apostrophe.
 */
function findClosingQuote(text: string, from: number, closers: string): number {
  let isInQuotation = false;
  for (let i = from; i < text.length; i++) {
    if (text[i] === '\\') i++;
    else if (closers.includes(text[i]!)) {
      const [before, after] = [text[i - 1]!, text.charAt(i + 1)];
      if (closers.includes("'") && WORD_CHARACTER.test(before) && WORD_CHARACTER.test(after)) continue;
      if (!isInQuotation && !(i > from && BEFORE_QUOTATION.test(before) && /[^\s,:)\]}]/.test(after)))
        return i;
      isInQuotation = !isInQuotation;
    }
  }
  return -1;
}

/** The text as string literals and what stands between them. Undefined if a string never closes. */
function splitLiterals(text: string): { pieces: (string | Literal)[]; hasFiller: boolean } | undefined {
  const pieces: (string | Literal)[] = [];
  let start = 0;
  let hasFiller = false;
  for (let i = 0; i < text.length; i++) {
    const character = text[i]!;
    const closers = CLOSING_QUOTES[character];
    const isRaw = text[i - 1] === 'r' && !WORD_CHARACTER.test(text.charAt(i - 2));
    FILLER.lastIndex = IN_WORD.lastIndex = i;
    if ((character === '/' || character === '\\') && !IN_WORD.test(text) && FILLER.test(text)) {
      hasFiller = true;
      pieces.push(`${text.slice(start, i)} `);
      i = (start = FILLER.lastIndex) - 1;
    } else if (closers && (isRaw || !WORD_CHARACTER.test(text.charAt(i - 1)))) {
      const triple = character.repeat(3);
      const size = text.startsWith(triple, i) ? 3 : 1;
      const end = size === 3 ? text.indexOf(triple, i + 3) : findClosingQuote(text, i + 1, closers);
      if (end < 0) return undefined;
      const source = text.slice(i + size, end);
      const isPython = character === "'" && !isRaw;
      pieces.push(text.slice(start, isRaw ? i - 1 : i), {
        source: isPython ? respellPython(source) : source,
        isRaw,
      });
      i = (start = end + size) - 1;
    }
  }
  return { pieces: [...pieces, text.slice(start)], hasFiller };
}

/**
 * A sloppy object or array, or with `isCall` keyword arguments, as JSON. Only spelling changes. Undefined if a value
 * would have to be dropped or made up, and an error if backslashes could be meant in two ways.
 */
export function repairJson(text: string, isCall = false): string | undefined {
  const split = splitLiterals(text);
  if (!split) return undefined;
  const { pieces, hasFiller } = split;
  const isLoose = pieces.some(
    (piece) => typeof piece !== 'string' && !piece.isRaw && hasLooseBackslash(piece.source),
  );
  const respelt = pieces.map((piece, index) => {
    if (typeof piece === 'string') {
      const lacksComma =
        /^\s+$/.test(piece) &&
        typeof pieces[index - 1] === 'object' &&
        /^\s*:/.test(pieces[index + 2] as string);
      return lacksComma ? `,${piece}` : piece;
    }
    if (piece.isRaw || !isLoose)
      return JSON.stringify(piece.isRaw ? piece.source : decodeString(piece.source));
    const { text: decoded, isGuess } = decodeLoosely(piece.source);
    if (isGuess)
      throw invalidInput(
        'The input has single backslashes that could mean two things. Write each backslash as \\\\.',
      );
    return JSON.stringify(decoded);
  });
  return translateJson(respelt.join('') + (isCall ? ')' : ''), {
    isCall,
    // What was taken for a comment could have been part of a value with no quotes.
    hasBareStrings: !hasFiller,
    keepsBlanks: true,
  });
}

/** Like `repairJson`, for one who has no use for the reason. */
export function tryRepair(text: string): string | undefined {
  try {
    return repairJson(text);
  } catch {
    return undefined;
  }
}
