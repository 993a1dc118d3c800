const BLOCK_LENGTH = 16_384;
/** Slicing the tail copies all of it, so one longer than this is made a block first. */
const SHORT_TAIL = 512;

/** Keeps the text that has been pushed, so that any part of it can be had again at a cost of about its own length. */
export class SourceText {
  length = 0;
  readonly #blocks: string[] = [];
  readonly #starts: number[] = [];
  #tail = '';

  append(chunk: string): void {
    if (this.#tail.length < BLOCK_LENGTH) this.#tail += chunk;
    else this.#addBlock(chunk);
    this.length += chunk.length;
  }

  slice(from: number, to = this.length): string {
    if (this.#tail.length > SHORT_TAIL) this.#addBlock('');
    const tailStart = this.length - this.#tail.length;
    let text = '';
    for (
      let i = this.#blockAt(from);
      from < tailStart && i < this.#blocks.length && this.#starts[i]! < to;
      i++
    )
      text += this.#blocks[i]!.slice(Math.max(0, from - this.#starts[i]!), to - this.#starts[i]!);
    return to > tailStart ? text + this.#tail.slice(Math.max(0, from - tailStart), to - tailStart) : text;
  }

  /** Whether this is how `text` begins. */
  begins(text: string): boolean {
    const standsAt = (part: string, start: number): boolean =>
      text.slice(start, start + part.length) === part;
    return (
      standsAt(this.#tail, this.length - this.#tail.length) &&
      this.#blocks.every((block, i) => standsAt(block, this.#starts[i]!))
    );
  }

  /** `join` copies into one flat string, where `+=` keeps a node for each chunk. */
  #addBlock(chunk: string): void {
    this.#starts.push(this.length - this.#tail.length);
    this.#blocks.push([this.#tail, chunk].join(''));
    this.#tail = '';
  }

  #blockAt(offset: number): number {
    let [low, high] = [0, this.#starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low;
  }
}
