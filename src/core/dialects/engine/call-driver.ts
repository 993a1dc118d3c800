import { isSpace } from '../../../common/chars.js';
import type { Field } from '../../text/field.js';
import type { Calls } from './calls.js';
import { type Flow, MALFORMED, type Reading, type ReadRequest } from './read-requests.js';

const MAX_TOKEN_LENGTH = 64;
/** A tag within a call costs this share of what a marker outside one does, and a file may hold many. */
const WEIGHT_IN_A_CALL = 1 / 4;

/** Runs a dialect's reader over text that comes in pieces, so that the dialect never sees a chunk. */
export class CallDriver {
  isMalformed = false;
  readonly #reading: Reading;
  readonly #calls: Calls;
  #request: ReadRequest | undefined;
  /** The look-ahead that the want could not yet decide on. */
  #undecided = '';
  /** The short way for a token, and the field at its end. */
  #flow: Flow | undefined;
  #input: Field | undefined;

  constructor(reading: Reading, calls: Calls) {
    this.#reading = reading;
    this.#calls = calls;
    this.#resume();
  }

  /** True if the chunk has gone straight to the call's input. Otherwise it must be pushed. */
  stream(chunk: string): boolean {
    const json = chunk.length > MAX_TOKEN_LENGTH ? undefined : this.#flow?.skim(chunk);
    if (json === undefined) return false;
    if (json.length !== 0) this.#input!.pass(json);
    return true;
  }

  /** The text after the call, once that has ended. */
  push(chunk: string, offset: number, isEnd: boolean): string | undefined {
    const text = this.#undecided + chunk;
    const end = this.read(text, 0, offset - this.#undecided.length, isEnd);
    return end === undefined ? undefined : text.slice(end);
  }

  /** The position after the call, once that has ended. `offset` is the text's own. */
  read(text: string, from: number, offset: number, isEnd = false): number | undefined {
    let at = from;
    while (this.#request) {
      const start = at;
      at = this.#request.read(text, at, isEnd);
      let end = at;
      while (end > start && isSpace(text.charCodeAt(end - 1))) end--;
      if (end > start) this.#calls.lastRead = text[end - 1]!;
      if (!this.#request.isDone) {
        this.#undecided = at < text.length ? text.slice(at) : '';
        this.#calls.flush();
        this.#input = this.#calls.input;
        this.#flow = at === text.length && this.#input ? this.#request.flow : undefined;
        return undefined;
      }
      this.#calls.position = offset + at;
      this.#resume();
    }
    return at;
  }

  #resume(): void {
    try {
      if (!this.#calls.countMarkup(WEIGHT_IN_A_CALL)) throw MALFORMED;
      this.#request = this.#reading.next().value ?? undefined;
    } catch (error) {
      if (error !== MALFORMED) throw error;
      this.#request = undefined;
      this.isMalformed = true;
      this.#calls.giveUp();
    }
  }
}
