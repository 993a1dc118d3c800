import { decodeLoosely, decodeString, hasLooseBackslash, respellPython } from './backslashes.js';

/** The text that is being read, by the tokenizer's offsets. */
export interface Source {
  slice(from: number, to: number): string;
}

/**
 * Decides how a value's backslashes are meant. They are escapes, as in JSON, until one is not. That shows that the writer
 * did not escape them, so `\n` may be the start of `\new`, in the strings that have streamed already too.
 */
export class EscapeCheck {
  /** A string has streamed otherwise than it is meant. The value must be read again, with `forRereading`. */
  isMisread = false;
  readonly #source: Source;
  readonly #heldUntil: number;
  #isLoose = false;
  /** The start and end of each string whose backslashes were taken for escapes. */
  #trusted: number[] = [];

  /** A string that begins before the offset `heldUntil` does not stream, and so cannot stream wrongly. */
  constructor(source: Source, heldUntil = 0) {
    this.#source = source;
    this.#heldUntil = heldUntil;
  }

  forRereading(heldUntil: number): EscapeCheck {
    const check = new EscapeCheck(this.#source, heldUntil);
    check.#isLoose = this.#isLoose;
    return check;
  }

  holds(start: number): boolean {
    return start < this.#heldUntil;
  }

  /** True if a string that has streamed with none but JSON's escapes is right, as far as is known. */
  trusts(start: number, end: number): boolean {
    if (!this.#isLoose) this.#trusted.push(start, end);
    return !this.#isLoose;
  }

  /** What a string is meant to be. Undefined if its backslashes could mean two things. */
  decode(start: number, end: number, hasStreamed: boolean): string | undefined {
    const written = this.#source.slice(start, end);
    const source = this.#respelt(start, end);
    if (!this.#isLoose && hasLooseBackslash(source)) this.#becomeLoose();
    const text = this.trusts(start, end) ? decodeString(source) : this.#decodeLoosely(source);
    this.isMisread ||= hasStreamed && text !== undefined && text !== decodeString(written);
    return text;
  }

  #respelt(start: number, end: number): string {
    const written = this.#source.slice(start, end);
    return this.#source.slice(start - 1, start) === "'" ? respellPython(written) : written;
  }

  #decodeLoosely(source: string): string | undefined {
    const { text, isGuess } = decodeLoosely(source);
    return isGuess ? undefined : text;
  }

  #becomeLoose(): void {
    const trusted = this.#trusted;
    this.#isLoose = true;
    this.#trusted = [];
    for (let i = 0; i < trusted.length && !this.isMisread; i += 2) {
      const source = this.#respelt(trusted[i]!, trusted[i + 1]!);
      this.isMisread = this.#decodeLoosely(source) !== decodeString(source);
    }
  }
}
