import { decodeString } from '../json/backslashes.js';
import { canName, roleOf } from '../json/call-keys.js';
import { Char, isQuote, isSpace } from '../../common/chars.js';
import { Field } from '../text/field.js';
import { JsonString } from '../text/json-string.js';
import { Nesting } from '../json/nesting.js';
import type { ActionCandidate } from './action-candidate.js';
import type { ClosingBracket, Reader } from './reader.js';
import { Zone } from './zones.js';

const MAX_PAIRS = 256;

interface Pair {
  key: string;
  /** The value as written, and the whole pair. */
  value: string;
  source: string;
}

function stringIn(source: string): string | undefined {
  return /^(["'])[^]*\1$/.test(source) ? decodeString(source.slice(1, -1)) : undefined;
}

/**
 * Reads an object that may be an action, with its keys in any order. An input that follows the name streams.
 * Anything else is kept as written until the closing brace.
 *
 *     {"action": "search", "action_input": {"q": "otters"}}
 *      ^
 */
export class JsonAction implements Reader {
  field = new Field(true);
  isClosed = false;
  nesting: Nesting | undefined;
  /** Whether the object has turned out to be an action. */
  isNamed = false;
  readonly #candidate: ActionCandidate;
  /** Prose came before it, so a mere `name` is more likely data than a tool's. */
  readonly #isAfterProse: boolean;
  readonly #pairs: Pair[] = [];
  #depth = 1;
  /** The key as written, once its colon has come. */
  #key: string | undefined;
  #string: JsonString | undefined;
  #isStreaming = false;
  /** The input is whole, so any further key can only be metadata. */
  #hasInput = false;
  /** Nothing but closing braces has followed the input. Models often leave the last one out. */
  #mayEnd = false;
  #isOnInputLine = true;
  #isMismatched = false;
  /** The quote that is open in a key or a kept value, and whether a backslash has just come. */
  #quote = 0;
  #isEscaped = false;

  constructor(candidate: ActionCandidate, isAfterProse: boolean) {
    this.#candidate = candidate;
    this.#isAfterProse = isAfterProse;
  }

  get zone(): Zone {
    if (this.#mayEnd) return Zone.AfterValue;
    if (this.#string?.mayBeClosed) return Zone.AfterQuote;
    return this.nesting?.isInString ? Zone.InString : Zone.JsonAction;
  }

  get isUnclosed(): boolean {
    return this.isClosed || this.#hasInput ? this.#isMismatched : !this.#string?.mayBeClosed;
  }

  get closing(): ClosingBracket {
    return { bracket: Char.OpenBrace, depth: this.#depth, isJsonAction: true };
  }

  read(text: string, from: number, to: number): number {
    let i = from;
    while (i < to && !this.isClosed) {
      if (this.#string) {
        const end = this.#string.find(text, i, to);
        if (end < 0) return to;
        // The character that showed the string's end belongs to the object.
        i = end - 1;
        this.#endInput();
      } else if (this.nesting) {
        const end = this.nesting.find(text, i, to) + 1;
        this.field.write(text.slice(i, (i = end || to)));
        this.#isMismatched ||= end > 0 && this.nesting.isMismatched;
        if (end) this.nesting = undefined;
        if (end && this.#isStreaming) this.#endInput();
      } else {
        this.#readCharacter(text[i]!, text.charCodeAt(i++));
      }
    }
    return i;
  }

  finish(): boolean {
    this.#string?.close();
    if (this.#string?.isAmbiguous) this.#candidate.markAmbiguous();
    if (this.#hasInput && (this.#key || this.field.last)) this.#endPair();
    if (this.#hasInput && this.#pairs.some(({ key }) => roleOf(key) !== 'metadata'))
      this.#candidate.markAmbiguous();
    return false;
  }

  #endInput(): void {
    this.finish();
    this.field.flush();
    this.field = new Field(true);
    this.#key = this.#string = undefined;
    this.#isStreaming = false;
    this.#hasInput = this.#mayEnd = true;
    this.isClosed ||= this.#candidate.expectsAnswer;
  }

  #readCharacter(character: string, code: number): void {
    const isFirst = !this.field.last;
    if (isQuote(code)) this.#mayEnd = false;
    const isSeparator = code === Char.Comma || (this.#mayEnd && ';，'.includes(character));
    if (this.#mayEnd && code !== Char.CloseBrace && !isSeparator) {
      // A word on the input's own line is a further key that lacks its comma.
      if (this.#isOnInputLine && /[\p{L}\d_]/u.test(character)) this.#candidate.markAmbiguous();
      this.#isOnInputLine &&= character !== '\n';
      if (!isSpace(code)) this.#close();
    } else if (this.#quote) {
      const closes = code === this.#quote && !this.#isEscaped;
      this.#isEscaped = code === Char.Backslash && !this.#isEscaped;
      this.field.write(character);
      if (closes) this.#closeQuote();
    } else if (isSeparator || code === Char.CloseBrace) {
      this.#endPair();
      this.#mayEnd &&= code === Char.CloseBrace;
      if (code === Char.CloseBrace && !this.isClosed && --this.#depth === 0) this.#endObject();
    } else if (code === Char.Colon && this.#key === undefined) {
      this.#key = this.#take();
    } else if (isFirst && code === Char.OpenBrace && !this.isNamed && roleOf(this.#keyName) === 'wrapper') {
      // A copy of a provider's own envelope, whose inner keys are read as if they were the outer object's.
      [this.#key, this.#depth] = [undefined, this.#depth + 1];
    } else {
      const opensNesting = code === Char.OpenBrace || code === Char.OpenBracket;
      if (isFirst && (opensNesting || isQuote(code)) && this.#opensInput()) {
        [this.field, this.#isStreaming] = [this.#candidate.openValue(), true];
        if (!opensNesting) return void (this.#string = new JsonString(character, this.field));
      }
      if (opensNesting && isFirst) this.nesting = new Nesting(code);
      else if (isQuote(code) && (isFirst || code === Char.Quote)) this.#quote = code;
      this.field.write(character);
    }
  }

  get #keyName(): string | undefined {
    return this.#key && (stringIn(this.#key) ?? this.#key);
  }

  #closeQuote(): void {
    this.#quote = 0;
    if (this.#keyName !== 'action' || this.isNamed) return;
    this.#name(stringIn(this.#take()));
    this.#key = undefined;
    this.#useKeptInput();
  }

  /** Whether the value that begins is the input of an action whose name is known. */
  #opensInput(): boolean {
    const key = this.#keyName;
    if (this.isNamed) return key === 'action_input' && !this.#hasInput;
    if (roleOf(key) === 'arguments') this.#nameByOtherKey();
    return this.isNamed;
  }

  #endPair(): void {
    const [key, source, value] = [this.#keyName, this.#key, this.#take()];
    this.#key = undefined;
    if (key === undefined && !value) return;
    if (this.#pairs.length === MAX_PAIRS) return this.#candidate.markAmbiguous();
    this.#pairs.push({ key: key ?? '', value, source: key === undefined ? value : `${source}: ${value}` });
    if (this.isNamed && key === 'action_input') this.#useKeptInput();
  }

  #endObject(): void {
    const isNamedAction = this.isNamed;
    const hasArguments = this.#pairs.some(({ key }) => roleOf(key) === 'arguments');
    if (!this.isNamed && (hasArguments || !this.#isAfterProse)) this.#nameByOtherKey();
    const fields = this.#pairs.filter(
      ({ key, value }) => key !== 'thought' && !(key === 'type' && stringIn(value) === 'function'),
    );
    const inputKey = fields.find(({ key }) => roleOf(key) === 'arguments')?.key;
    if (this.isNamed && inputKey && (fields.length === 1 || !isNamedAction)) this.#useKeptInput(inputKey);
    // The arguments stand beside the name.
    if (this.isNamed && !this.#hasInput && fields.length)
      this.#candidate.openValue().write(`{${fields.map(({ source }) => source).join(', ')}}`);
    this.#close();
  }

  #close(): void {
    this.finish();
    this.isClosed = true;
  }

  /** `action` names the tool whatever else there is. Other keys do so only beside arguments, or with no `action`. */
  #nameByOtherKey(): void {
    const at = this.#pairs.findIndex(({ key, value }) => canName(key) && stringIn(value));
    if (at >= 0) this.#name(stringIn(this.#pairs.splice(at, 1)[0]!.value));
  }

  #name(name = ''): void {
    this.isNamed = true;
    this.#candidate.name(name.trim());
  }

  #useKeptInput(inputKey = 'action_input'): void {
    const at = this.#pairs.findIndex(({ key }) => key === inputKey);
    if (at < 0 || this.#hasInput) return;
    const { value } = this.#pairs.splice(at, 1)[0]!;
    if (value !== 'null') this.#writeInput(value);
    this.#endInput();
  }

  #writeInput(value: string): void {
    const field = this.#candidate.openValue();
    if (stringIn(value) === undefined) return field.write(value);
    const source = `${value.slice(1)}}`;
    this.#string = new JsonString(value[0]!, field);
    if (this.#string.find(source, 0, source.length) !== source.length) this.#candidate.markAmbiguous();
  }

  #take(): string {
    this.field.close();
    const { text } = this.field;
    this.field = new Field(true);
    return text;
  }
}
