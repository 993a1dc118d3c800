import { TextBuffer } from '../../common/text-buffer.js';
import type { JsonHandler } from './handler.js';

type Token = (handler: JsonHandler) => void;

const MAX_HELD = 65_536;

/** Holds tokens back from an opening parenthesis until it is known what that is: `(1,)` is a list, and `(1)` is 1. */
export class Parentheses implements JsonHandler {
  readonly handler: JsonHandler;
  readonly #tokens: Token[] = [];
  /** Where each undecided parenthesis stands among the tokens. */
  readonly #undecided: number[] = [];
  readonly #string = new TextBuffer();

  constructor(handler: JsonHandler) {
    this.handler = handler;
  }

  get isFull(): boolean {
    return this.#tokens.length > MAX_HELD;
  }

  begin(): void {
    this.#undecided.push(this.#tokens.push(() => {}) - 1);
  }

  /** Decides the innermost parenthesis. True if that was the last, and the tokens have been passed on. */
  decide(isList: boolean): boolean {
    const position = this.#undecided.pop()!;
    if (isList) this.#tokens[position] = (handler) => handler.open(true);
    if (this.#undecided.length) return false;
    for (const token of this.#tokens) token(this.handler);
    return true;
  }

  open(isList: boolean): void {
    this.#tokens.push((handler) => handler.open(isList));
  }

  close(isList: boolean): void {
    this.#tokens.push((handler) => handler.close(isList));
  }

  key(name: string): void {
    this.#tokens.push((handler) => handler.key(name));
  }

  openString(): void {
    this.#tokens.push((handler) => handler.openString());
  }

  piece(text: string): void {
    this.#string.append(text);
  }

  closeString(): void {
    const text = this.#string.take();
    this.#tokens.push((handler) => {
      if (text) handler.piece(text);
      handler.closeString();
    });
  }

  literal(json: string): void {
    this.#tokens.push((handler) => handler.literal(json));
  }
}
