/*
 * A stream's frames as one text that only grows. A line feed comes before each line, and JSON holds no tab or line feed:
 *
 *   \n{"type":"start"}                           a whole frame
 *   \n{"type":"text-delta","delta":"\t"}\tHello  a delta: the JSON before its text, the JSON after it, and the text
 *   \n                                           the end of the stream
 *
 * Later deltas of the same part lengthen the last line, so a token costs only its text. A reader's place is an offset.
 */

/** This many appended texts are joined into one, which drops the cost of keeping them apart. */
const JOINED_AT_ONCE = 256;

export function endsLog(text: string): boolean {
  return text.endsWith('\n');
}

export class FrameLog {
  length = 0;
  readonly #chunks: string[] = [];
  readonly #starts: number[] = [];
  /** How many of the last chunks have not been joined. */
  #loose = 0;

  append(text: string): void {
    this.#chunks.push(text);
    this.#starts.push(this.length);
    this.length += text.length;
    if (++this.#loose < JOINED_AT_ONCE) return;
    this.#chunks.push(this.#chunks.splice(-this.#loose).join(''));
    this.#starts.length = this.#chunks.length;
    this.#loose = 0;
  }

  /** Lets go of the text so far. */
  clear(): void {
    this.#chunks.length = this.#starts.length = this.#loose = 0;
  }

  slice(from: number, to = this.length): string {
    let text = '';
    for (let i = this.#chunkAt(from); i < this.#starts.length && this.#starts[i]! < to; i++)
      text += this.#chunks[i]!.slice(Math.max(from - this.#starts[i]!, 0), to - this.#starts[i]!);
    return text;
  }

  /** Where the line that holds this offset ends, so far. */
  lineEnd(offset: number): number {
    for (let i = this.#chunkAt(offset); i < this.#starts.length; i++) {
      const found = this.#chunks[i]!.indexOf('\n', offset + 1 - this.#starts[i]!);
      if (found >= 0) return this.#starts[i]! + found;
    }
    return this.length;
  }

  /** The offset of the line feed that begins the line that holds this offset. */
  lineStart(offset: number): number {
    for (let i = this.#chunkAt(offset); i >= 0; i--) {
      const found = this.#chunks[i]!.lastIndexOf('\n', offset - this.#starts[i]!);
      if (found >= 0) return this.#starts[i]! + found;
    }
    return 0;
  }

  /** The text from the offset to the end of what was appended with it, or further. It is not copied. */
  chunkFrom(offset: number): string {
    const index = this.#chunkAt(offset);
    return this.#chunks[index]!.slice(offset - this.#starts[index]!);
  }

  #chunkAt(offset: number): number {
    const starts = this.#starts;
    let high = starts.length - 1;
    // Most readers keep up.
    if (high < 0 || starts[high]! <= offset) return Math.max(high, 0);
    let low = 0;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
