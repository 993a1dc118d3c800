import { Look } from '../text/look-ahead.js';

const MAX_DISTANCE = 1024;

/** A bounded search of the text after a mark. Asked again with more text, it goes on from where it stopped. */
export class Search {
  /** No more text will come. */
  isEnd = false;
  #searched = 0;

  /** The first thing that `match` finds at or after `from`. */
  find<Found>(text: string, from: number, match: (at: number) => Found | Look): Found | Look {
    const start = from + this.#searched;
    this.#searched = 0;
    for (let at = start; at < from + MAX_DISTANCE; at++) {
      const found = at < text.length ? match(at) : Look.More;
      if (found === Look.No) continue;
      if (found !== Look.More) return found;
      if (this.isEnd) break;
      this.#searched = at - from;
      return Look.More;
    }
    return Look.No;
  }
}
