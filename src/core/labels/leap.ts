import { Char, isSpace } from '../../common/chars.js';

/** Finds how far a long text can be passed over, by searching for the characters without which no mark is made. */
export class Leaper {
  #text = '';
  #from = 0;
  /** Where each clue next occurs. Without this, a clue that never occurs would be sought again at every leap. */
  #found: Record<string, number> = {};

  /** The latest position at which to go on walking, given that a mark may begin `reach` characters before its clue. */
  leap(text: string, from: number, clues: string, reach: number): number {
    if (from <= this.#from || text !== this.#text) this.#found = {};
    this.#text = text;
    this.#from = from;
    let next = text.length;
    for (let k = 0; k < clues.length; k++) {
      const clue = clues[k]!;
      let at = this.#found[clue] ?? -1;
      if (at < from) this.#found[clue] = at = text.indexOf(clue, from) >>> 0;
      if (at < next) next = at;
    }
    // Back to a line break or a visible character, since the place after either owes nothing to earlier text.
    let i = next - 1;
    for (let code; i > from && (code = text.charCodeAt(i)) !== Char.LineFeed; i--) {
      if (next - i > reach && !isSpace(code)) break;
    }
    return Math.max(i, from);
  }
}
