import { Char, isHighSurrogate, isSpace } from '../../common/chars.js';
import { TextBuffer } from '../../common/text-buffer.js';
import type { DeltaType, Listener, StepEvent } from '../../protocol/step.js';
import { codeAt } from './look-ahead.js';

/** Past this length, a string of many pieces is not added to, since each piece costs memory of its own. */
const LONG_TEXT = 4096;
const SHORT_GAP = 32;

/** For a few characters, a loop is faster than a call to `includes`. */
function holdsReturn(text: string): boolean {
  if (text.length > 12) return text.includes('\r');
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) === Char.Return) return true;
  return false;
}

/** Whether a delta may end with this character. */
function isWhole(code: number): boolean {
  return code > Char.Space && (code < 0x80 || !(isSpace(code) || isHighSurrogate(code)));
}

function isBlank(code: number): boolean {
  return code === Char.Space || code === Char.LineFeed || code === Char.Tab;
}

/** Assembles one trimmed value, and emits deltas that join to exactly that value. */
export class Field extends TextBuffer {
  /** The last visible character, or 0 before the first. */
  last = 0;
  /** Whether a fence, an end token or a stop sequence's remnant is among the held text. */
  isHolding = false;
  /** A first line's indent of two spaces or a tab is part of the value. One space is only a tokenizer's habit. */
  keepsIndent = false;
  /** CRLF stays as it was written. */
  keepsReturns = false;
  readonly #keeps: boolean;
  readonly #type: DeltaType;
  readonly #id: string | undefined;
  #listener: Listener | undefined;
  /** Text that counts only if something visible follows it. */
  #held = '';
  #longHeld: TextBuffer | undefined;
  #highSurrogate = '';
  #unsent = '';
  /** With `keepsIndent`: the blanks that begin the line, until the value has begun. */
  #firstIndent = '';

  /** With no arguments, the field discards its text. */
  constructor(keeps = false, listener?: Listener, type: DeltaType = 'textDelta', id?: string) {
    super();
    this.#keeps = keeps;
    this.#listener = listener;
    this.#type = type;
    this.#id = id;
  }

  /** A visible character was the last to be written. */
  get isInWord(): boolean {
    return this.last !== 0 && this.#held.length === 0 && this.#highSurrogate.length === 0;
  }

  /** The white space that the last line consists of, or undefined if it has more. */
  get indent(): string | undefined {
    if (!this.last) return this.#firstIndent;
    const held = this.#allHeld;
    const lineStart = held.lastIndexOf('\n') + 1;
    return lineStart ? held.slice(lineStart) : undefined;
  }

  /** Whether the value has begun and at most a little white space is held, so that `stream` may be called. */
  get isFlowing(): boolean {
    const held = this.#held;
    return (
      this.last !== 0 &&
      !this.isHolding &&
      this.#highSurrogate.length === 0 &&
      held.length < SHORT_GAP &&
      !holdsReturn(held)
    );
  }

  /** Writes and emits a usual token, which has no carriage return, and ends with `last`. False for any other. */
  stream(token: string, last: number): boolean {
    if (!isWhole(last)) return isBlank(last) && this.#streamBeforeBlanks(token);
    this.last = last;
    this.pass(this.#held.length === 0 ? token : this.#takeHeld() + token);
    return true;
  }

  /** Adds text that needs no trimming, and emits it at once. */
  pass(text: string): void {
    if (this.#keeps) this.append(text);
    this.#emit(text);
  }

  /** Emits what has been written since the last delta. */
  flush(): void {
    const text = this.#unsent;
    if (text.length === 0) return;
    this.#unsent = '';
    this.#emit(text);
  }

  mute(): void {
    this.#listener = undefined;
  }

  /** `decoded` text has had its escapes resolved, so a CRLF in it is meant. */
  write(text: string, decoded = false): void {
    let end = text.length;
    let last = 0;
    while (end > 0 && isSpace((last = text.charCodeAt(end - 1)))) end--;
    const hasBegun = this.last !== 0 || this.isHolding;
    const start = hasBegun ? 0 : this.#skipLeadingSpace(text);
    if (end > 0) {
      this.#writeVisible(end - start < text.length ? text.slice(start, end) : text, last, decoded);
    }
    if (end < text.length && (end > 0 || hasBegun)) this.#hold(end ? text.slice(end) : text);
  }

  /** The blanks so far came before a marker, and are no indent of the value. */
  dropIndent(): void {
    this.#firstIndent = '';
  }

  /** Adds text that is dropped if the field ends before anything visible follows. */
  hold(text: string): void {
    this.#hold(text);
    this.isHolding = true;
  }

  /** Makes a held fence part of the value after all, but not an end token. */
  release(): void {
    if (this.isHolding) this.write(this.#takeHeld().replace(/^([^<]*`[^<]*)?[^]*/, '$1'));
  }

  /** Ends the value. Whatever is written later is joined on by a newline. */
  close(): void {
    const unpaired = this.#highSurrogate;
    this.#highSurrogate = '';
    this.#longHeld = undefined;
    this.last = 0;
    this.dropIndent();
    this.isHolding = false;
    if (unpaired.length) this.#add(unpaired);
    this.flush();
    this.#held = this.isEmpty ? '' : '\n';
  }

  /** Gives the position of the first visible character, or the text's end. */
  #skipLeadingSpace(text: string): number {
    let i = 0;
    for (let code; i < text.length && isSpace((code = text.charCodeAt(i))); i++) {
      if (code !== Char.Space && code !== Char.Tab) this.#firstIndent = '';
      else if (this.keepsIndent && this.#firstIndent.length < LONG_TEXT) this.#firstIndent += text[i]!;
    }
    if (i < text.length && this.isEmpty && this.#firstIndent !== ' ') this.#held += this.#firstIndent;
    return i;
  }

  #streamBeforeBlanks(token: string): boolean {
    let end = token.length - 1;
    let last = 0;
    while (end > 0 && isBlank((last = token.charCodeAt(end - 1)))) end--;
    if (end > 0 ? !isWhole(last) : this.#held.length >= SHORT_GAP) return false;
    if (end > 0) this.stream(token.slice(0, end), last);
    this.#held = end > 0 ? token.slice(end) : this.#held + token;
    return true;
  }

  #writeVisible(text: string, last: number, decoded: boolean): void {
    this.last = last || 1;
    this.isHolding = false;
    let delta = this.#takeHeld();
    if (!this.#keeps && !this.#listener) return;
    // Looking in each part, not in the two joined, saves copying them.
    const hasReturn = !decoded && !this.keepsReturns && (holdsReturn(text) || holdsReturn(delta));
    delta += text;
    // A run of white space is always released whole, so no CRLF is ever split here.
    if (hasReturn) delta = dropReturns(delta);
    if (this.#highSurrogate.length) delta = this.#highSurrogate + delta;
    this.#highSurrogate = isHighSurrogate(last) ? String.fromCharCode(last) : '';
    if (this.#highSurrogate.length) delta = delta.slice(0, -1);
    this.#add(delta);
  }

  #add(text: string): void {
    if (this.#keeps) this.append(text);
    if (this.#listener && (this.#unsent += text).length > LONG_TEXT) this.flush();
  }

  #emit(text: string): void {
    const type = this.#type;
    const id = this.#id;
    const listener = this.#listener;
    listener?.((id === undefined ? { type, text } : { type, text, id }) as StepEvent);
  }

  #hold(text: string): void {
    if (this.#held.length < LONG_TEXT) this.#held += text;
    else (this.#longHeld ??= new TextBuffer()).append(text);
  }

  get #allHeld(): string {
    return this.#longHeld ? this.#held + this.#longHeld.text : this.#held;
  }

  #takeHeld(): string {
    const held = this.#allHeld;
    this.#held = '';
    this.#longHeld = undefined;
    return held;
  }
}

/** CRLF as LF, a block at a time so that millions of lines do not become one array. */
function dropReturns(text: string): string {
  let result = '';
  for (let start = 0, end; start < text.length; start = end) {
    end = start + LONG_TEXT;
    if (codeAt(text, end) === Char.LineFeed) end++;
    result += text.slice(start, end).split('\r\n').join('\n');
  }
  return result;
}
