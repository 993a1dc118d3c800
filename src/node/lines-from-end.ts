import type { FileHandle } from 'node:fs/promises';

export const LINE_FEED = 0x0a;
const BLOCK_SIZE = 256 * 1024;

export interface Line {
  offset: number;
  /** Undefined if the line is too long to be kept. */
  bytes: Buffer | undefined;
  /** No line feed ends it, so it may still be being written. */
  isOpen: boolean;
}

/** Gives a file's lines to `visit`, last first, until that returns false. It holds one line at a time. */
export async function visitLinesFromEnd(
  file: FileHandle,
  maxBytes: number,
  visit: (line: Line) => boolean,
): Promise<void> {
  const { size } = await file.stat();
  let lineEnd = size;
  /** The part of the line that lies in blocks already read. */
  let rest: Buffer[] = [];
  for (let blockEnd = size; blockEnd > 0; blockEnd -= BLOCK_SIZE) {
    const base = Math.max(0, blockEnd - BLOCK_SIZE);
    const { buffer } = await file.read({ buffer: Buffer.alloc(blockEnd - base), position: base });
    for (let end = buffer.length; end >= 0; end = lineEnd - base) {
      const start = end && buffer.lastIndexOf(LINE_FEED, end - 1) + 1;
      const fits = lineEnd - (base + start) <= maxBytes;
      rest = fits ? [buffer.subarray(start, end), ...rest] : [];
      if (start === 0 && base > 0) break;
      const bytes = rest.length > 1 ? Buffer.concat(rest) : rest[0];
      if (!visit({ offset: base + start, bytes, isOpen: lineEnd === size })) return;
      [lineEnd, rest] = [base + start - 1, []];
    }
  }
}
