import { TextBuffer } from '../../../common/text-buffer.js';
import { MAX_VALUE_DEPTH } from '../client-events.js';

/** Text is held until it adds this share to what has been sent, or for this many milliseconds. */
const GROWTH = 1 / 8;
const LONGEST_WAIT = 100;

/** The deltas of one call's input. `useChat` parses all of the input at each, so they are joined more as it grows. */
export class InputDeltas {
  readonly #send: (json: string) => void;
  readonly #held = new TextBuffer();
  #length = 0;
  #sent = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #depth = 0;
  #isInString = false;
  #isEscaped = false;

  constructor(send: (json: string) => void) {
    this.#send = send;
  }

  add(json: string): void {
    const endsArgument = this.#scan(json);
    // Deeper nesting would overflow the client's stack.
    if (this.#depth > MAX_VALUE_DEPTH) return;
    this.#held.append(json);
    this.#length += json.length;
    if (endsArgument || this.#length - this.#sent >= this.#sent * GROWTH) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), LONGEST_WAIT);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sent = this.#length;
    if (!this.#held.isEmpty) this.#send(this.#held.take());
  }

  /** Whether a top-level argument, or its name, ends in this text. */
  #scan(json: string): boolean {
    let endsArgument = false;
    for (let i = 0; i < json.length && this.#depth <= MAX_VALUE_DEPTH; i++) {
      const character = json[i];
      if (this.#isEscaped) this.#isEscaped = false;
      else if (this.#isInString && character !== '"') this.#isEscaped = character === '\\';
      else if (character === '{' || character === '[') this.#depth++;
      else if (character === '"' || character === ',' || character === '}' || character === ']') {
        if (character === '"') this.#isInString = !this.#isInString;
        else if (character !== ',') this.#depth--;
        endsArgument ||= this.#depth <= 1 && !this.#isInString;
      }
    }
    return endsArgument;
  }
}
