import { roleOf } from '../json/call-keys.js';
import type { OpenAction } from '../sink.js';
import { MORE_ARGUMENTS, StrayBracketFinder } from '../text/early-close.js';
import type { Field } from '../text/field.js';
import type { ActionCandidate } from './action-candidate.js';
import type { ClosingBracket, Reader } from './reader.js';
import { Zone } from './zones.js';

/** How much of the text is looked at for more arguments. */
const START_LENGTH = 128;
const FIRST_KEY = /^[\s,;}]*\{\W*(\w+)/;

/** Reads the text after an action that was ready at its closing bracket, for signs that it closed too early. */
export class TrailingTextReader implements Reader {
  zone = Zone.AfterValue;
  field: Field;
  readonly isClosed = false;
  readonly isUnclosed = false;
  readonly #candidate: ActionCandidate;
  readonly #action: OpenAction;
  readonly #closing: ClosingBracket;
  readonly #stray: StrayBracketFinder;
  #start = '';

  constructor(candidate: ActionCandidate, action: OpenAction, closing: ClosingBracket, discard: Field) {
    this.#candidate = candidate;
    this.#action = action;
    this.#closing = closing;
    this.#stray = new StrayBracketFinder(closing.bracket, closing.depth);
    this.field = discard;
  }

  read(text: string, from: number, to: number): number {
    for (let i = from; i < to && !this.#isDecided; i++) this.#readCharacter(text[i]!);
    return to;
  }

  finish(): boolean {
    this.read('\n', 0, 1);
    return false;
  }

  get #isDecided(): boolean {
    return this.zone === Zone.PlainInput || (this.zone === Zone.Prose && this.#start.length === START_LENGTH);
  }

  #readCharacter(character: string): void {
    const stray = this.#stray;
    const endsLine = character === '\n';
    const isInStart = this.#start.length < START_LENGTH;
    if (isInStart) this.#start += character;
    stray.read(character);
    if (stray.hasText && this.#closing.mayGoOn) return this.#reopen(character);
    if (stray.hasText) this.zone = Zone.TrailingText;
    else if (endsLine) this.zone = Zone.Prose;
    if (isInStart && (endsLine || this.#start.length === START_LENGTH)) this.#checkStart();
    if (stray.isFound) this.#action.withdraw('ambiguous_input');
  }

  #checkStart(): void {
    const isNextCall = this.#closing.isJsonAction && roleOf(FIRST_KEY.exec(this.#start)?.[1]);
    if (isNextCall) this.#candidate.markExtraAction();
    else if (MORE_ARGUMENTS.test(this.#start)) this.#action.withdraw('ambiguous_input');
  }

  /** The value was only the start of a plain text. */
  #reopen(character: string): void {
    const { input } = this.#action;
    this.field = this.#candidate.reopen(this.#action);
    this.field.write(input + this.#start.slice(0, -1) + character);
    this.zone = Zone.PlainInput;
  }
}
