import { TextBuffer } from '../../../common/text-buffer.js';
import { decodeEscape, hasLooseBackslash } from '../../../core/json/backslashes.js';
import { decodePython, escapeJson, PART_OF_PYTHON_ESCAPE } from '../../../core/json/escapes.js';
import { type CompiledRules, TextReplacer } from '../../../operators/replace/replacer.js';

const ESCAPE = /\\(u[\da-fA-F]{4}|[^]|$)/g;
const PYTHON_ESCAPE = /\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^]|$)/g;
const LONGEST_ESCAPE = '\\U0001f9a6'.length;
const PATH_START = /^([a-z]:|\\\\\w+|\.\.?)\\/i;
/** Enough of a string's start to tell whether it is a path. */
const HEAD_LENGTH = 64;

/** Text as it stands in a string that this quote closes. */
export function escapeWithin(quote: string, text: string): string {
  const json = escapeJson(text);
  if (quote === '"') return json;
  return json.replace(/['’”]/g, (other) => `\\u${other.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Searches decoded text, and writes what it keeps in the spelling in which it came. */
class SpellingReplacer extends TextReplacer {
  readonly #quote: string;
  /** By offset in the decoded text: how a character that is held was written, if not as itself. */
  readonly #escapes = new Map<number, string>();
  #pushed = 0;
  #written = 0;

  constructor(rules: CompiledRules, quote: string) {
    super(rules);
    this.#quote = quote;
  }

  pushDecoded(text: string, written = text): string {
    if (written !== text)
      for (let i = 0; i < text.length; i++) this.#escapes.set(this.#pushed + i, i ? '' : written);
    this.#pushed += text.length;
    return this.push(text);
  }

  protected override writeKept(text: string): string {
    const start = this.#written;
    this.#written += text.length;
    if (!this.#escapes.size) return text;
    let output = '';
    for (let i = 0; i < text.length; i++) {
      output += this.#escapes.get(start + i) ?? text[i]!;
      this.#escapes.delete(start + i);
    }
    return output;
  }

  protected override writeReplaced(text: string, replacement: string): string {
    const written = this.writeKept(text);
    return replacement === text ? written : escapeWithin(this.#quote, replacement);
  }
}

/** Redacts what stands between a JSON string's quotes. The rules see it decoded, and a replacement is escaped. */
export class StringReplacer {
  readonly #replacer: SpellingReplacer;
  readonly #escape: RegExp;
  #head = '';
  #hasOddEscape = false;
  /** An escape that the chunk's end has cut. */
  #undecided = '';
  /** All from a backslash that may be no escape, as in `C:\nancy\Documents`. Only the string's end tells. */
  readonly #doubtful = new TextBuffer();

  constructor(rules: CompiledRules, quote = '"') {
    this.#replacer = new SpellingReplacer(rules, quote);
    this.#escape = quote === "'" ? PYTHON_ESCAPE : ESCAPE;
  }

  push(chunk: string): string {
    if (this.#head.length < HEAD_LENGTH) this.#head += chunk.slice(0, HEAD_LENGTH - this.#head.length);
    if (this.#doubtful.isEmpty) return this.#read(this.#undecided + chunk, false);
    this.#doubtful.append(chunk);
    return '';
  }

  interrupt(): string {
    return this.#read(this.#undecided + this.#doubtful.take(), true) + this.#replacer.interrupt();
  }

  #read(text: string, isEnd: boolean): string {
    const replacer = this.#replacer;
    this.#undecided = '';
    if (!text.includes('\\')) return replacer.pushDecoded(text);
    const isLoose = isEnd && (this.#hasOddEscape || hasLooseBackslash(text));
    let output = '';
    let from = 0;
    for (const { 0: written, 1: escape = '', index } of text.matchAll(this.#escape)) {
      output += replacer.pushDecoded(text.slice(from, index));
      from = index + written.length;
      const ahead = text.slice(index + 1, index + LONGEST_ESCAPE);
      if (!isEnd && (!ahead || PART_OF_PYTHON_ESCAPE.test(ahead))) {
        this.#undecided = text.slice(index);
        return output;
      }
      const isDoubtful = /^[bf]/.test(escape) || (/^[nrt]/.test(escape) && PATH_START.test(this.#head));
      if (isDoubtful && !isEnd) {
        this.#doubtful.append(text.slice(index));
        return output;
      }
      const decoded = escape.length > 1 ? decodePython(escape) : escape && decodeEscape(escape);
      this.#hasOddEscape ||= !decoded;
      output += replacer.pushDecoded(decoded && !(isDoubtful && isLoose) ? decoded : written, written);
    }
    return output + replacer.pushDecoded(text.slice(from));
  }
}
