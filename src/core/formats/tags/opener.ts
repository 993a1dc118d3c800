import { Char, isSpace } from '../../../common/chars.js';
import type { SourceText } from '../source-text.js';
import type { FormatProblem } from '../types.js';
import type { Tag } from './tag.js';

export const MAX_OPENER_LENGTH = 16_384;

const enum State {
  BeforeName,
  Name,
  AfterName,
  BeforeValue,
  QuotedValue,
  BareValue,
  AfterSlash,
  Whole,
  Broken,
  TooLong,
}

const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”' };
const NAME_CHARACTER = /[\p{L}\p{N}_:@-]/u;
/** Millions of tags with no attributes would otherwise take an object each. */
const NO_ATTRIBUTES: Record<string, string> = /* @__PURE__ */ Object.freeze({});

/**
 * Reads the rest of an opener.
 *
 *     <file path="a.js" mode=644 draft>
 *          ^
 */
export class Opener {
  readonly tag: Tag;
  readonly start: number;
  isSelfClosing = false;
  /** An attribute that was given two values. */
  doubledName: string | undefined;
  readonly #source: SourceText;
  #attributes: Map<string, string> | undefined;
  #state = State.BeforeName;
  #hasEquals = false;
  #name = '';
  #quote = 0;
  #tokenStart = 0;

  constructor(tag: Tag, start: number, source: SourceText) {
    this.tag = tag;
    this.start = start;
    this.#source = source;
  }

  get hasEnded(): boolean {
    return this.#state >= State.Whole;
  }

  get isWhole(): boolean {
    return this.#state === State.Whole;
  }

  get attributes(): Record<string, string> {
    return this.#attributes ? Object.fromEntries(this.#attributes) : NO_ATTRIBUTES;
  }

  /** Why it is not whole. Words after a name, as in `a <file b.`, were only prose, and have no problem. */
  get problem(): FormatProblem | undefined {
    const subject = `The opener of <${this.tag.name}>`;
    const offset = this.start;
    if (this.#state === State.TooLong)
      return {
        code: 'long_opener',
        message: `${subject} is over ${MAX_OPENER_LENGTH} characters long.`,
        offset,
      };
    if (!this.hasEnded) return { code: 'unclosed_tag', message: `${subject} never ends.`, offset };
    const message = `${subject} cannot be read. Write each attribute as name="value".`;
    return this.#hasEquals ? { code: 'unclosed_tag', message, offset } : undefined;
  }

  /** Gives the position up to which the text was the opener's. `offset` is the text's own. */
  read(text: string, from: number, offset: number): number {
    const limit = this.start + MAX_OPENER_LENGTH - offset;
    for (let i = from; i < text.length; i++) {
      this.#state = i < limit ? this.#next(text.charCodeAt(i), offset + i) : State.TooLong;
      if (this.hasEnded) return this.isWhole ? i + 1 : i;
    }
    return text.length;
  }

  #next(code: number, position: number): State {
    switch (this.#state) {
      case State.Name:
        return this.#inName(code, position);
      case State.AfterName:
        return this.#afterName(code, position);
      case State.BeforeValue:
        return this.#beforeValue(code, position);
      case State.QuotedValue:
        return code === this.#quote ? this.#add(this.#token(position)) : State.QuotedValue;
      case State.BareValue:
        return this.#inBareValue(code, position);
      case State.AfterSlash:
        this.isSelfClosing = true;
        return code === Char.GreaterThan ? State.Whole : State.Broken;
      default:
        return this.#beforeName(code, position);
    }
  }

  #beforeName(code: number, position: number): State {
    if (code === Char.GreaterThan) return State.Whole;
    if (code === Char.Slash) return State.AfterSlash;
    if (isSpace(code) || (code === Char.Comma && this.#hasEquals)) return State.BeforeName;
    this.#tokenStart = position;
    return isNameCharacter(code) ? State.Name : State.Broken;
  }

  #inName(code: number, position: number): State {
    if (isNameCharacter(code)) return State.Name;
    this.#name = this.#token(position);
    return this.#afterName(code, position);
  }

  #afterName(code: number, position: number): State {
    if (isSpace(code)) return State.AfterName;
    if (code === Char.Equals) {
      this.#hasEquals = true;
      return State.BeforeValue;
    }
    this.#add('');
    return this.#beforeName(code, position);
  }

  #beforeValue(code: number, position: number): State {
    if (isSpace(code)) return State.BeforeValue;
    this.#quote = CLOSING_QUOTES[String.fromCharCode(code)]?.charCodeAt(0) ?? 0;
    this.#tokenStart = this.#quote ? position + 1 : position;
    return this.#quote ? State.QuotedValue : this.#inBareValue(code, position);
  }

  #inBareValue(code: number, position: number): State {
    if (code === Char.LessThan || code === Char.Quote) return State.Broken;
    if (isSpace(code)) return this.#add(this.#token(position));
    if (code !== Char.GreaterThan) return State.BareValue;
    const value = this.#token(position);
    this.isSelfClosing = value.endsWith('/');
    this.#add(this.isSelfClosing ? value.slice(0, -1) : value);
    return State.Whole;
  }

  #token(end: number): string {
    return this.#source.slice(this.#tokenStart, end);
  }

  #add(value: string): State {
    const earlier = (this.#attributes ??= new Map<string, string>()).get(this.#name);
    if (earlier === undefined) this.#attributes.set(this.#name, value);
    else if (earlier !== value) this.doubledName = this.#name;
    return State.BeforeName;
  }
}

function isNameCharacter(code: number): boolean {
  return NAME_CHARACTER.test(String.fromCharCode(code));
}
