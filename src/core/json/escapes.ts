import { Char, isHighSurrogate } from '../../common/chars.js';
import { BLOCK_LENGTH, TextBuffer } from '../../common/text-buffer.js';

const ESCAPES = Array.from({ length: 0x80 }, (_, code) =>
  JSON.stringify(String.fromCharCode(code)).slice(1, -1),
);
const PYTHON_LETTERS: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\n': '',
};
/** An escape, without its backslash, that may yet go on. */
export const PART_OF_JSON_ESCAPE = /^u[\da-fA-F]{0,3}$/;
export const PART_OF_PYTHON_ESCAPE = /^(u[\da-fA-F]{0,3}|U[\da-fA-F]{0,7}|x[\da-fA-F]?|[0-7]{1,2}|N)$/;

const SHORT_ESCAPES = Array.from(
  { length: 0x80 },
  (_, code) => '"\\/\b\f\n\r\t'['"\\/bfnrt'.indexOf(String.fromCharCode(code))] ?? '',
);

/** Text as it stands within a JSON string. Half a surrogate pair is left as it is, so that no cut changes the result. */
export function escapeJson(text: string): string {
  if (text.length > BLOCK_LENGTH) return escapeInBlocks(text);
  let escaped = '';
  let start = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= Char.Space && code !== Char.Quote && code !== Char.Backslash) continue;
    escaped += text.slice(start, i) + ESCAPES[code]!;
    start = i + 1;
  }
  return start ? escaped + text.slice(start) : text;
}

/** Escaping a long text at once would keep a rope node for each escape. */
function escapeInBlocks(text: string): string {
  const escaped = new TextBuffer();
  for (let at = 0; at < text.length; at += BLOCK_LENGTH)
    escaped.append(escapeJson(text.slice(at, at + BLOCK_LENGTH)));
  return escaped.text;
}

/** Like `escapeJson`, but undefined for a token that holds either of two characters, or ends in half a surrogate pair. */
export function escapeToken(token: string, one: number, other: number): string | undefined {
  let isPlain = true;
  let code = 0;
  for (let i = 0; i < token.length; i++) {
    code = token.charCodeAt(i);
    if (code === one || code === other) return undefined;
    if (code < Char.Space || code === Char.Quote || code === Char.Backslash) isPlain = false;
  }
  if (isHighSurrogate(code)) return undefined;
  return isPlain ? token : escapeJson(token);
}

/** What a backslash and this character stand for in JSON, or nothing if they are no whole escape. */
export function shortEscapeOf(code: number): string {
  return code < 0x80 ? SHORT_ESCAPES[code]! : '';
}

/** One escape, without its backslash, as Python reads it. Undefined if it is none that can be decoded. */
export function decodePython(escape: string): string | undefined {
  if (escape.length === 1 && `"'\\`.includes(escape)) return escape;
  const isOctal = /^[0-7]+$/.test(escape);
  if (!isOctal && !/^(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})$/.test(escape))
    return PYTHON_LETTERS[escape];
  const code = isOctal ? parseInt(escape, 8) : parseInt(escape.slice(1), 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}
