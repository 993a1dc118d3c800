import { Char, isHighSurrogate } from '../../common/chars.js';
import type { Calls } from './calls.js';
import { MALFORMED, type Reading, type Want } from './wants.js';

/** Runs a dialect's reader over text that comes in pieces, so that the dialect never sees a chunk. */
export class CallDriver {
  isMalformed = false;
  readonly #reading: Reading;
  readonly #calls: Calls;
  #want: Want | undefined;
  /** The look-ahead that the want could not yet decide on. */
  #undecided = '';

  constructor(reading: Reading, calls: Calls) {
    this.#reading = reading;
    this.#calls = calls;
    this.#resume();
  }

  /** The text after the call, once that has ended. */
  push(chunk: string, offset: number, isEnd: boolean): string | undefined {
    if (this.#undecided.length === 0 && !isEnd && this.#want!.isFlowing && isPlain(chunk)) {
      this.#calls.pass(chunk);
      return undefined;
    }
    const text = this.#undecided + chunk;
    const end = this.read(text, 0, offset - this.#undecided.length, isEnd);
    return end === undefined ? undefined : text.slice(end);
  }

  /** The position after the call, once that has ended. `offset` is the text's own. */
  read(text: string, from: number, offset: number, isEnd = false): number | undefined {
    let at = from;
    while (this.#want) {
      at = this.#want.read(text, at, isEnd);
      if (!this.#want.isDone) {
        this.#undecided = at < text.length ? text.slice(at) : '';
        this.#calls.flush();
        return undefined;
      }
      this.#calls.position = offset + at;
      this.#resume();
    }
    return at;
  }

  #resume(): void {
    try {
      this.#want = this.#reading.next().value ?? undefined;
    } catch (error) {
      if (error !== MALFORMED) throw error;
      this.#want = undefined;
      this.isMalformed = true;
      this.#calls.giveUp();
    }
  }
}

const NEEDS_CARE = Uint8Array.from({ length: 0x80 }, (_, code) =>
  Number(code < Char.Space || `"'\\<`.includes(String.fromCharCode(code))),
);

function isPlain(chunk: string): boolean {
  let code = 0;
  for (let i = 0; i < chunk.length; i++) {
    code = chunk.charCodeAt(i);
    if (code < 0x80 && NEEDS_CARE[code] === 1) return false;
  }
  return code !== 0 && !isHighSurrogate(code);
}
