import { Char, isSpace } from '../../common/chars.js';
import type { OpenAction } from '../sink.js';
import type { Field } from '../text/field.js';
import { closerOf } from '../json/nesting.js';
import type { Intent } from './intent.js';
import type { Closure, Reader } from './reader.js';
import { Zone } from './zones.js';

/** What may follow a value directly without being more of it: surplus brackets, and the end of its bold or code. */
const SURPLUS = ')]}`*';

/**
 * Reads the prose after an action that was ready at its closing bracket, for signs that it was not.
 *
 *     Action: note(Steps: 1) mix 2) bake)
 *                           ^
 */
export class Aftermath implements Reader {
  zone = Zone.AfterValue;
  field: Field;
  readonly isClosed = false;
  readonly isUnclosed = false;
  readonly #intent: Intent;
  readonly #action: OpenAction | undefined;
  readonly #closure: Closure;
  #depth: number;
  #gap = '';
  #isOnFirstLine = true;
  /** On a later line, a bracket with no partner counts only if nothing follows it there. */
  #endsInStrayBracket = false;

  constructor(intent: Intent, action: OpenAction | undefined, closure: Closure, discard: Field) {
    this.#intent = intent;
    this.#action = action;
    this.#closure = closure;
    this.#depth = closure.depth;
    this.field = discard;
  }

  read(text: string, from: number, to: number): number {
    for (let i = from; i < to && this.zone !== Zone.Prose; i++) {
      const code = text.charCodeAt(i);
      if (code === Char.LineFeed) this.#endLine();
      else if (!isSpace(code)) this.#readVisible(text[i]!);
      else if (this.#gap.length < 16 && this.zone === Zone.AfterValue) this.#gap += text[i]!;
    }
    return to;
  }

  finish(): boolean {
    this.#endLine();
    return false;
  }

  #readVisible(character: string): void {
    const { bracket, mayGoOn } = this.#closure;
    const code = character.charCodeAt(0);
    const closes = code === closerOf(bracket);
    if (this.zone === Zone.AfterValue) {
      if (closes && this.#depth) this.#depth--;
      if (SURPLUS.includes(character)) return;
      if (mayGoOn && this.#action) return this.#reopen(this.#action, character);
      this.zone = Zone.Aftermath;
    }
    this.#endsInStrayBracket = closes && this.#depth === 0;
    if (!this.#endsInStrayBracket) this.#depth += closes ? -1 : Number(code === bracket);
    else if (this.#isOnFirstLine) this.#endLine();
  }

  #endLine(): void {
    if (this.#endsInStrayBracket) this.#action?.withdraw('ambiguous_input');
    if (this.#endsInStrayBracket || this.zone === Zone.AfterValue) this.zone = Zone.Prose;
    this.#isOnFirstLine = this.#endsInStrayBracket = false;
  }

  #reopen(action: OpenAction, character: string): void {
    const start = action.input;
    this.field = this.#intent.reopen(action);
    this.field.write(`${start}${this.#gap}${character}`);
    this.zone = Zone.PlainInput;
  }
}
