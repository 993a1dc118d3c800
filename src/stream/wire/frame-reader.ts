import type { FrameLog } from './frame-log.js';

/** About the most characters that a client is given at once, and so all that it holds of its own. */
const MAX_TAKEN = 32_768;

/** The JSON around a delta's text. */
interface Envelope {
  before: string;
  after: string;
}

/** Reads a `FrameLog` as SSE. All the text that waits on a delta's line goes out as one frame. */
export class FrameReader {
  readonly log: FrameLog;
  /** The offset of the next character to send. */
  position: number;
  /** It has given the stream's last frame. */
  isOver = false;
  readonly #idPrefix: string | undefined;
  /** Where the frame that is being sent ends. */
  #frameEnd: number;
  /** Of the current line. Undefined until one has been read. */
  #envelope: Envelope | undefined;

  /** With `idPrefix`, each frame's id is that and the offset of its end. */
  constructor(log: FrameLog, position = 0, idPrefix?: string) {
    this.log = log;
    this.position = this.#frameEnd = position;
    this.#idPrefix = idPrefix;
  }

  /** What is ready, which may be nothing. A long frame comes in several pieces. */
  take(): string {
    const { log } = this;
    let frames = '';
    while (this.position < log.length && frames.length < MAX_TAKEN) {
      if (this.position === this.#frameEnd) frames += this.#openFrame();
      if (this.isOver) break;
      const room = Math.max(MAX_TAKEN - frames.length, 2);
      const text = log.slice(this.position, Math.min(this.#frameEnd, this.position + room));
      const isCut = this.position + text.length < this.#frameEnd;
      const splitsPair = isCut && /[\ud800-\udbff]/.test(text.at(-1)!);
      frames += splitsPair ? text.slice(0, -1) : text;
      this.position += text.length - Number(splitsPair);
      if (!isCut) frames += `${this.#envelope!.after}\n\n`;
    }
    return frames;
  }

  #openFrame(): string {
    const { log, position } = this;
    const end = (this.#frameEnd = log.lineEnd(position));
    if (log.chunkFrom(position).startsWith('\n')) {
      this.isOver = end === position + 1;
      this.position = this.#readEnvelope(position);
    } else if (!this.#envelope) this.#readEnvelope(log.lineStart(position));
    if (this.isOver) return '';
    const id = this.#idPrefix === undefined ? '' : `id: ${this.#idPrefix}${end}\n`;
    return `${id}data: ${this.#envelope!.before}`;
  }

  /** Gives the offset at which the line's own text begins. */
  #readEnvelope(lineStart: number): number {
    const line = this.log.chunkFrom(lineStart).slice(1, this.#frameEnd - lineStart);
    const [before = '', after] = line.split('\t', 2);
    this.#envelope = after === undefined ? { before: '', after: '' } : { before, after };
    return lineStart + 1 + (after === undefined ? 0 : before.length + after.length + 2);
  }
}
