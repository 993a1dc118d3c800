const BLOCK_LENGTH = 16_384;

/** Collects text. Plain `+=` keeps a rope node for each token, which costs twenty times the text. */
export class TextBuffer {
  #blocks = '';
  #tail = '';

  get text(): string {
    return this.#blocks.length ? this.#blocks + this.#tail : this.#tail;
  }

  get isEmpty(): boolean {
    return this.#tail.length === 0 && this.#blocks.length === 0;
  }

  append(piece: string): void {
    if (this.#tail.length === 0) {
      this.#tail = piece;
    } else if (this.#tail.length < BLOCK_LENGTH) {
      this.#tail += piece;
    } else {
      // `join` copies into one flat string, so the nodes die young.
      this.#blocks += [this.#tail, piece].join('');
      this.#tail = '';
    }
  }

  take(): string {
    const text = this.text;
    this.#blocks = this.#tail = '';
    return text;
  }
}
