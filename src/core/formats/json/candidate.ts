import { EscapeCheck } from '../../json/escape-check.js';
import { parseExact } from '../../json/exact.js';
import { FAULTS } from '../../json/faults.js';
import { WITH_REPAIRS } from '../../json/handler.js';
import { tryRepair } from '../../json/repair.js';
import { Type } from '../../json/shape.js';
import { JsonTokenizer } from '../../json/tokenizer.js';
import type { SourceText } from '../source-text.js';
import type { FormatProblem } from '../types.js';
import { beginsObject, type Opening, Place } from './openings.js';
import { innerReadings, type Reading, type Rules } from './readings.js';
import type { ValueBuilder } from './value-builder.js';

const NEARBY = 160;
const FIELD_AFTER = /^[\s}\]]*,\s*["'“][^"'”\n]*["'”]\s*:/;
const ITEM_AFTER = /^\s*,\s*["{]/;
const ENDS_IN_STRING = /["'”’][\s}\]]*$/;
/** The last string has closed where a quotation could begin, as in `print("}")`. */
const ENDS_IN_QUOTATION = /[\s([{:=]["'][}\]]+$/;
const STRING_END_AFTER = /^[^{[\n]*["'”’]\s*[}\]]/;
const QUOTE_AFTER = /^[^\s{[]*["']/;
/** Bare names of types, as in `{ city: string }`. */
const TYPE_DECLARATION = /^[^"']*:\s*(string|number|boolean)\b/;
/** The first field holds a placeholder or a type, as in `{"city": "<name>", "days": <number>}`. */
const TEMPLATE = /^\{[^:]*:\s*["']?(<[\w |/-]+>|(string|number|boolean)\b["']?(\[\])?[,;\s])/;
/** A fence, or a token that ends the turn, is no prose. */
const REST_OF_SENTENCE = /^[ \t,]*[^\s,`<{[]/;
const KEY_BEFORE = /[{,]\s*"[^"\n]*"\s*:\s*$/;

/** A stretch of the text that may be the value. */
export class Candidate {
  readonly opening: Opening;
  readonly place: Place;
  readonly start: number;
  /** Where it closed or broke. */
  end: number;
  builder!: ValueBuilder;
  tokenizer!: JsonTokenizer;
  readonly #source: SourceText;
  #escapes: EscapeCheck;

  constructor(opening: Opening, place: Place, start: number, source: SourceText) {
    this.opening = opening;
    this.place = place;
    this.start = this.end = start;
    this.#source = source;
    this.#escapes = new EscapeCheck(source);
  }

  get length(): number {
    return this.end - this.start;
  }

  /** Gets ready to be read from its start. After a misreading, strings that begin before `heldUntil` do not stream. */
  begin(builder: ValueBuilder, heldUntil?: number): void {
    if (heldUntil !== undefined) this.#escapes = this.#escapes.forRereading(heldUntil);
    this.builder = builder;
    this.tokenizer = new JsonTokenizer(builder, WITH_REPAIRS, this.#escapes);
  }

  /** The value as it was written, with no regard to the shape. */
  parse(): unknown {
    return parseExact(tryRepair(this.#source.slice(this.start, this.end))!);
  }

  *readings(rules: Rules): Iterable<Reading> {
    yield this.builder;
    yield* innerReadings(this.builder, () => this.parse(), rules);
  }

  /** Prose stands on both sides of it, on its line. This is known once another value, or the end, has come. */
  get isInSentence(): boolean {
    return (
      this.place === Place.MidLine && REST_OF_SENTENCE.test(this.#source.slice(this.end, this.end + NEARBY))
    );
  }

  /** Within a line, it says what a value should be like, and is none. */
  get isDeclaration(): boolean {
    const end = Math.min(this.end, this.start + NEARBY);
    return this.place === Place.MidLine && TYPE_DECLARATION.test(this.#source.slice(this.start, end));
  }

  /** Whether one that has a fault only shows what a value should be like. */
  get isTemplate(): boolean {
    return TEMPLATE.test(this.#source.slice(this.start, Math.min(this.end + 16, this.start + NEARBY)));
  }

  /** Whether one that did not close was never a value, as `{city}` is not. */
  get wasProse(): boolean {
    const { opening, builder } = this;
    const isCut = !this.tokenizer.fault;
    if (opening.type < Type.List) return !(isCut && opening.isLikely);
    if (opening.type === Type.List || builder.weight > 0 || builder.hasInnerContainer) return false;
    const written = this.#source.slice(this.start, this.end);
    return !beginsObject(written) || (!isCut && written.trimEnd() === '{');
  }

  /** Why it never closed. */
  get problem(): FormatProblem {
    const { fault } = this.tokenizer;
    if (!fault) return { code: 'unclosed_value', message: 'The value is never closed.', offset: this.start };
    const near = this.#source.slice(Math.max(this.start, this.end - 30), this.end + 1);
    return {
      code: fault === 'syntax' ? 'invalid_json' : fault === 'tooDeep' ? 'too_deep' : 'ambiguous_value',
      message:
        FAULTS[fault] ?? `The JSON cannot be read without guessing, at the end of ${JSON.stringify(near)}.`,
      offset: this.end,
    };
  }
}

/** Whether a quote that was not escaped, and a bracket after it, may have been taken for the value's end. */
function goesOnInString(value: string, after: string): boolean {
  if (STRING_END_AFTER.test(after)) return ENDS_IN_STRING.test(value);
  return QUOTE_AFTER.test(after) && ENDS_IN_QUOTATION.test(value);
}

/** The problem of a value that the text around shows to be only a part, as in `{"path": "a"}, "dry_run": true`. */
export function findFragment(
  source: SourceText,
  type: Type,
  start: number,
  end: number,
  limit = Infinity,
): FormatProblem | undefined {
  if (start === 0 && end === source.length) return undefined;
  const after = source.slice(end, Math.min(end + NEARBY, limit));
  if (goesOnInString(source.slice(Math.max(start, end - NEARBY), end), after)) {
    const message = 'A string may go on past a quote. Write each quote within a string as \\".';
    return { code: 'invalid_json', message, offset: end };
  }
  const goesOn = FIELD_AFTER.test(after) || (type === Type.List && ITEM_AFTER.test(after));
  if (!goesOn && !KEY_BEFORE.test(source.slice(Math.max(0, start - NEARBY), start))) return undefined;
  return {
    code: 'invalid_json',
    message: 'Some fields stand outside the brackets.',
    offset: goesOn ? end : start,
  };
}
