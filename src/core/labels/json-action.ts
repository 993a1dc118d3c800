import { Char, isQuote, isSpace } from '../../common/chars.js';
import { Field } from '../text/field.js';
import { JsonString } from '../text/json-string.js';
import { Nesting } from '../text/nesting.js';
import type { Intent } from './intent.js';
import type { Reader } from './reader.js';
import { Zone } from './zones.js';

/**
 * Reads an object that may be an action, with its keys in any order.
 *
 *     {"action": "search", "action_input": {"q": "otters"}}
 *      ^
 */
export class JsonAction implements Reader {
  field = new Field(true);
  isClosed = false;
  /** Whether the object has turned out to be an action. */
  isNamed = false;
  readonly #intent: Intent;
  #token: JsonString | Nesting | undefined;
  /** The key whose value is being read. */
  #key: string | undefined;
  #isAfterColon = false;
  /** An input that could not be streamed: a scalar, or one that came before the name. */
  #bufferedInput: string | null | undefined;

  constructor(intent: Intent) {
    this.#intent = intent;
  }

  get zone(): Zone {
    return this.#token?.isInString ? Zone.InString : Zone.JsonAction;
  }

  read(text: string, from: number, to: number): number {
    let i = from;
    while (i < to && !this.isClosed) {
      const token = this.#token;
      if (!token) {
        this.#readBetweenTokens(text.charCodeAt(i), text[i++]!);
        continue;
      }
      const close = token.find(text, i, to);
      const end = close < 0 ? to : close + 1;
      if (token instanceof Nesting) this.field.write(text.slice(i, end));
      if (close >= 0) this.#endToken();
      i = end;
    }
    return i;
  }

  get #streamsInput(): boolean {
    return this.isNamed && this.#isAfterColon && this.#key === 'action_input';
  }

  #readBetweenTokens(code: number, character: string): void {
    const opensNesting = code === Char.OpenBrace || code === Char.OpenBracket;
    if (code === Char.Comma || code === Char.CloseBrace) {
      if (this.field.last) this.#endToken();
      this.#isAfterColon = false;
      if (code === Char.CloseBrace) this.isClosed = true;
    } else if (code === Char.Colon && !this.#isAfterColon) {
      if (this.field.last) this.#endToken();
      this.#isAfterColon = true;
    } else if (!this.field.last && (opensNesting || isQuote(code))) {
      this.field = this.#streamsInput ? this.#intent.openValue() : new Field(true);
      this.#token = opensNesting ? new Nesting(code) : new JsonString(code, this.field);
      if (opensNesting) this.field.write(character);
    } else if (this.field.last || !isSpace(code)) {
      this.field.write(character);
    }
  }

  #endToken(): void {
    const isScalar = !this.#token;
    const isString = this.#token instanceof JsonString;
    if (this.#streamsInput && !isScalar) {
      this.isClosed = true;
      return;
    }
    this.field.close();
    const value = this.field.text;
    this.field = new Field(true);
    this.#token = undefined;

    if (!this.#isAfterColon) {
      this.#key = value;
    } else if (this.#key === 'action_input') {
      this.#bufferedInput = isScalar && value === 'null' ? null : value;
    } else if (this.#key === 'action' && isString && !this.isNamed) {
      this.isNamed = true;
      this.#intent.name(value);
    }
    this.#isAfterColon = false;

    if (this.isNamed && this.#bufferedInput !== undefined) {
      if (this.#bufferedInput !== null) this.#intent.openValue().write(this.#bufferedInput, true);
      this.isClosed = true;
    }
  }
}
