import { TextBuffer } from '../../common/text-buffer.js';
import type { Send } from './client-events.js';

/** Its callbacks cost less than those of Node's `queueMicrotask`. */
const RESOLVED = Promise.resolve();

interface WaitingDelta {
  /** The start of its line, or nothing if it lengthens the line that was taken last. */
  start: string;
  text: TextBuffer;
}

export function dataOf(payload: object | string): string {
  return typeof payload === 'string' ? payload : JSON.stringify(payload);
}

/** What `JSON.stringify` may escape. Most tokens have none of it. */
// oxlint-disable-next-line no-control-regex
const MAY_BE_ESCAPED = /["\\\0-\x1f\ud800-\udfff]/;

function escaped(text: string): string {
  return MAY_BE_ESCAPED.test(text) ? JSON.stringify(text).slice(1, -1) : text;
}

function startOfLine(payload: object | string, text: string): string {
  const json = JSON.stringify(payload);
  const end = json.lastIndexOf('"');
  return `\n${json.slice(0, end - escaped(text).length)}\t${json.slice(end)}\t`;
}

/** Turns payloads into the text of a `FrameLog`. A part's deltas are joined until they are taken, or another frame follows. */
export class FrameWriter {
  /** About how many characters it has been sent. */
  size = 0;
  readonly #lines = new TextBuffer();
  /** By part: the deltas that come after `#lines`. */
  readonly #deltas = new Map<string, WaitingDelta>();
  readonly #notify: () => void;
  #willNotify = false;

  /** `onText` is called in a microtask, once for all that was sent in one go. */
  constructor(onText: () => void) {
    this.#notify = () => {
      this.#willNotify = false;
      onText();
    };
  }

  readonly send: Send = (payload, part, text = '') => {
    if (part === undefined) this.#addLine(dataOf(payload));
    else (this.#deltas.get(part) ?? this.#addDelta(part, startOfLine(payload, text))).text.append(text);
    this.size += text.length;
    if (this.#willNotify) return;
    this.#willNotify = true;
    void RESOLVED.then(this.#notify);
  };

  /** The text that has not been taken yet. */
  take(): string {
    return this.#lines.take() + this.#takeDeltas();
  }

  end(): void {
    this.#addLine('');
  }

  #addLine(line: string): void {
    this.#lines.append(`${this.#takeDeltas()}\n${line}`);
    this.#deltas.clear();
    this.size += line.length;
  }

  #addDelta(part: string, start: string): WaitingDelta {
    const delta = { start, text: new TextBuffer() };
    this.#deltas.set(part, delta);
    this.size += start.length;
    return delta;
  }

  /** Only the last of them can go on. */
  #takeDeltas(): string {
    let lines = '';
    for (const [part, delta] of this.#deltas) {
      lines += delta.start + escaped(delta.text.take());
      delta.start = '';
      if (this.#deltas.size > 1) this.#deltas.delete(part);
    }
    return lines;
  }
}
