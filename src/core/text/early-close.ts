import { closerOf } from '../json/nesting.js';

// The two signs, in the text after a call's last bracket, that the call closed too early.

/**
 * The first sign: the text goes on as data would. The text's end is to be given as a line feed. In order, the alternatives are:
 *
 * - a separator before what may be a key, though that is cut, or lies behind a comment or out of sight;
 * - a further key;
 * - a further object, with no blank line before it;
 * - the end of a string, or a keyword argument.
 *
 *     {"path": "a"}, "dry_run": true
 *                  ^
 */
export const MORE_ARGUMENTS =
  /(?=[\s}\])]*(?:[,;，]\s*["'“‘{]|,\s*(?:\/[/*]|\w+ *[\r\n<]|\s{64})|(?:(?:,\s*|; *)[\w\u0080-\uffff-]+|["'][^"'\n]+["'])\s*[:=])|[}\])]*[^\S\n]*\n?[^\S\n]*\{\s*(?:["'“‘]|[\w\u0080-\uffff-]+\s*[:=])|[}\]]*(?:["'][^<\s]| +\w+=[^=\s]))/y;

/** Whether there is more here than surplus brackets, and the end of the call's bold or code. */
export function holdsText(trailing: string): boolean {
  return /[^\s)\]}`*]/.test(trailing);
}

/**
 * The second sign: text that begins on the call's line, and then a closing bracket with no partner.
 *
 *     note(Steps: 1) mix 2) bake)
 *                         ^
 */
export class StrayBracketFinder {
  isFound = false;
  /** Text has followed the call on its own line. */
  hasText = false;
  readonly #open: number;
  #depth: number;
  #isOnFirstLine = true;
  /** On a later line, the bracket counts only if nothing follows it there. */
  #endsInStray = false;

  /** `depth` is how many brackets around the call are still open. */
  constructor(open: number, depth = 0) {
    this.#open = open;
    this.#depth = depth;
  }

  read(character: string): void {
    const code = character.charCodeAt(0);
    const closes = code === closerOf(this.#open);
    this.hasText ||= this.#isOnFirstLine && holdsText(character);
    if (character === '\n') {
      this.isFound ||= this.#endsInStray;
      this.#isOnFirstLine = false;
    } else if (character.trim()) {
      this.#endsInStray = closes && this.#depth === 0 && this.hasText;
      this.#depth = Math.max(0, this.#depth + (closes ? -1 : Number(code === this.#open)));
      this.isFound ||= this.#endsInStray && this.#isOnFirstLine;
    }
  }
}
