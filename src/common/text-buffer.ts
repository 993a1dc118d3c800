export const BLOCK_LENGTH = 16_384;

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
    const tail = this.#tail;
    this.#tail = tail.length < BLOCK_LENGTH ? tail + piece : this.#addBlock(piece);
  }

  take(): string {
    const text = this.text;
    this.#blocks = this.#tail = '';
    return text;
  }

  /** Gives the new tail. `join` copies into one flat string, so the nodes die young. */
  #addBlock(piece: string): string {
    this.#blocks += [this.#tail, piece].join('');
    return '';
  }
}
