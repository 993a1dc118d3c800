import { TextBuffer } from '../../common/text-buffer.js';
import { decodePython, escapeJson } from './escapes.js';

const ESCAPE = /\\(u[\da-fA-F]{4}|[^])/g;
const PYTHON_ESCAPE = /\\(x[\da-fA-F]{2}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^])/g;
const CONTROLS: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f' };
const WINDOWS_PATH = /^([a-z]:|\\\\\w+|\.\.?)\\(?![^]*(["'<>|]|\\n[a-z]:))/i;
const FILE_NAME = /^\S*\.\w{1,4}$/;
/** The common LaTeX commands that begin like a newline, a tab or a return. */
const LATEX =
  /\\(n(abla|eq?|ot(in)?|u)|t(an|au|ext\w*|frac|heta|ilde|imes|op?)|r(angle|ho|ight\w*))(?![a-z])/y;
/** A string literal within code. */
const INNER_LITERAL = /(\\?["'])[^"']*\1/g;

/** Like `replace`, which holds every match at once, and so takes hundreds of megabytes for a long string. */
function replaceEscapes(
  source: string,
  pattern: RegExp,
  change: (written: string, escape: string, at: number) => string,
): string {
  const result = new TextBuffer();
  let end = 0;
  for (const { 0: written, 1: escape, index } of source.matchAll(pattern)) {
    result.append(source.slice(end, index) + change(written, escape!, index));
    end = index + written.length;
  }
  return result.text + source.slice(end);
}

/** One escape, without its backslash, as JSON reads it. `\'` counts too. */
export function decodeEscape(escape: string): string | undefined {
  if (escape.length === 5) return String.fromCharCode(parseInt(escape.slice(1), 16));
  return `"'\\/`.includes(escape) ? escape : CONTROLS[escape];
}

/** Whether a string's source has an escape that JSON lacks, which shows that its writer did not escape backslashes. */
export function hasLooseBackslash(source: string): boolean {
  for (const [, escape] of source.matchAll(ESCAPE)) if (decodeEscape(escape!) === undefined) return true;
  return false;
}

export function decodeString(source: string): string {
  return replaceEscapes(source, ESCAPE, (written, escape) => decodeEscape(escape) ?? written);
}

/** A Python string's source with its numbered escapes in JSON's spelling, unless its backslashes are not escapes at all. */
export function respellPython(source: string): string {
  const respelt = replaceEscapes(source, PYTHON_ESCAPE, (written, escape) => {
    const decoded = escape.length > 1 ? decodePython(escape) : undefined;
    return decoded === undefined ? written : escapeJson(decoded);
  });
  return hasLooseBackslash(respelt) || WINDOWS_PATH.test(source) ? source : respelt;
}

/**
 * Reads the source of a string whose writer did not escape backslashes, so that `\n` may be a newline or the start of
 * `\new`. If the text around does not tell which, `text` is only a guess.
 */
export function decodeLoosely(source: string): { text: string; isGuess: boolean } {
  const isPath = WINDOWS_PATH.test(source);
  const isLoose = hasLooseBackslash(source);
  // In code, the loose backslashes are all within its own literals, and a `\n` between those ends a line.
  const isCode = !hasLooseBackslash(source.replace(INNER_LITERAL, ''));
  const literals = source.matchAll(INNER_LITERAL);
  let literal = { start: 0, end: 0, isLoose: false };
  let isGuess = false;

  const text = replaceEscapes(source, ESCAPE, (written, escape, at) => {
    const decoded = decodeEscape(escape);
    if (decoded === undefined || 'bf/'.includes(escape)) return isLoose || escape !== '/' ? written : escape;
    if (isPath) return escape === '\\' && at > 0 ? escape : written;
    LATEX.lastIndex = at;
    if (isLoose && !isCode && LATEX.test(source)) return written;
    while (literal.end <= at) {
      const { 0: found = '', index = Infinity } = (literals.next().value ?? {}) as Partial<RegExpExecArray>;
      literal = { start: index, end: index + found.length, isLoose: hasLooseBackslash(found) };
    }
    const isInLiteral = isLoose && literal.start < at;
    if (escape === '\\') isGuess ||= isLoose;
    else if (!'ntr'.includes(escape)) return decoded;
    else if (isInLiteral && literal.isLoose) return written;
    else isGuess ||= isInLiteral || (/\w/.test(source.charAt(at + 2)) && !isCode);
    return decoded;
  });
  return { text, isGuess: isGuess || (!isPath && /[\n\t\r]/.test(text) && FILE_NAME.test(source)) };
}
