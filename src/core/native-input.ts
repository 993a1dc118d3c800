import { Char } from '../common/chars.js';
import { parseJson } from './json/values.js';
import type { OpenAction } from './sink.js';
import { holdsText } from './text/early-close.js';
import type { Field } from './text/field.js';
import { Nesting } from './json/nesting.js';

/** A provider's tool call, whose argument fragments become an action's input. */
export class NativeInput {
  isOpen = true;
  readonly #action: OpenAction;
  readonly #field: Field;
  #nesting: Nesting | undefined;

  constructor(action: OpenAction) {
    this.#action = action;
    this.#field = action.openInput();
  }

  read(fragment: string): void {
    if (!this.isOpen) return this.#readSurplus(fragment);
    let from = 0;
    if (!this.#field.last) {
      from = fragment.search(/\S/) + 1;
      const first = fragment.charCodeAt(from - 1);
      if (first === Char.OpenBrace || first === Char.OpenBracket) this.#nesting = new Nesting(first);
    }
    const end = (this.#nesting?.find(fragment, from, fragment.length) ?? -1) + 1;
    this.#field.write(end ? fragment.slice(0, end) : fragment);
    this.#field.flush();
    if (!end) return;
    this.isOpen = false;
    if (this.#nesting!.isMismatched) this.#action.markUnclosed();
    this.#readSurplus(fragment.slice(end));
    this.#action.ready();
  }

  /** The reply has ended. */
  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    const { text } = this.#field;
    if (!text) this.#field.write('{}');
    if (this.#nesting || (text.startsWith('"') && parseJson(text) === undefined)) this.#action.markUnclosed();
    this.#action.ready();
  }

  /** A native call has no room for prose, so any text after it is more of the call. */
  #readSurplus(text: string): void {
    if (holdsText(text)) this.#action.withdraw('ambiguous_input');
  }
}
