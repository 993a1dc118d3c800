import { Char, isHighSurrogate, isSpace } from '../../common/chars.js';
import { TextBuffer } from '../../common/text-buffer.js';
import type { DeltaType, Listener } from '../../protocol/step.js';

/** For a few characters, a loop is faster than a call to `includes`. */
function holdsReturn(text: string): boolean {
  if (text.length > 4) return text.includes('\r');
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) === Char.Return) return true;
  return false;
}

/** Assembles one trimmed value, and emits deltas that join to exactly that value. */
export class Field {
  /** The last visible character, or 0 before the first. */
  last = 0;
  /** Whether a fence or a stop sequence's remnant is among the held text. */
  isHolding = false;
  readonly #value: TextBuffer | undefined;
  readonly #type: DeltaType;
  readonly #listener: Listener | undefined;
  /** Text that counts only if something visible follows it. */
  readonly #held = new TextBuffer();
  #highSurrogate = '';

  /** With no arguments, the field discards its text. */
  constructor(keep = false, listener?: Listener, type: DeltaType = 'textDelta') {
    this.#value = keep ? new TextBuffer() : undefined;
    this.#listener = listener;
    this.#type = type;
  }

  get text(): string {
    return this.#value?.text ?? '';
  }

  /** Whether the value has begun and nothing is held, so that `emit` may be called directly. */
  get isFlowing(): boolean {
    return this.last !== 0 && this.#held.isEmpty && !this.#highSurrogate;
  }

  get isAfterSpace(): boolean {
    return !this.#held.isEmpty;
  }

  emit(text: string): void {
    this.#value?.append(text);
    this.#listener?.({ type: this.#type, text });
  }

  /** `decoded` text has had its escapes resolved, so a CRLF in it is meant. */
  write(raw: string, decoded = false): void {
    const text = this.last || this.isHolding ? raw : raw.trimStart();
    let end = text.length;
    let last = 0;
    while (end > 0 && isSpace((last = text.charCodeAt(end - 1)))) end--;
    if (end > 0) {
      let delta = end < text.length ? text.slice(0, end) : text;
      // Looking in each part, not in the two joined, saves copying them.
      let hasReturn = holdsReturn(delta);
      if (!this.isFlowing) {
        const held = this.#held.take();
        hasReturn ||= holdsReturn(held);
        delta = (this.#highSurrogate.length ? this.#highSurrogate + held : held) + delta;
      }
      // A run of white space is always released whole, so no CRLF is ever split here.
      if (hasReturn && !decoded) delta = delta.split('\r\n').join('\n');
      this.last = last || 1;
      this.isHolding = false;
      this.#highSurrogate = isHighSurrogate(last) ? text[end - 1]! : '';
      if (this.#highSurrogate) delta = delta.slice(0, -1);
      if (delta) this.emit(delta);
    }
    if (end < text.length) this.#held.append(end ? text.slice(end) : text);
  }

  /** Adds text that is dropped if the field ends before anything visible follows. */
  hold(text: string): void {
    this.#held.append(text);
    this.isHolding = true;
  }

  /** Makes the held text part of the value after all. */
  release(): void {
    if (this.isHolding) this.write(this.#held.take());
  }

  /** Ends the value. Whatever is written later is joined on by a newline. */
  close(): void {
    const unpaired = this.#highSurrogate;
    this.#highSurrogate = '';
    this.#held.take();
    this.last = 0;
    this.isHolding = false;
    if (unpaired) this.emit(unpaired);
    if (this.#value?.isEmpty === false) this.#held.append('\n');
  }
}
