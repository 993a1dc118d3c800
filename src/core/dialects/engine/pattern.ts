import { Look } from '../../text/look-ahead.js';

/** Every `*` and `+` of a marker repeats at most this often, which bounds all look-ahead. */
const MAX_REPEAT = 64;
/** One piece of a regular expression's source: a group's opening, a quantifier, or what matches one character. */
const PIECE = /\((?:\?[:=])?|[)|?*+]|\{\d+(?:,\d+)?\}|(\[(?:\\.|[^\]])*\]|\\u[\da-f]{4}|\\.|[^])/gi;

/** What a text's first characters show by themselves. */
const enum Start {
  Never = 1,
  NeedsMore,
  Matches,
}

/**
 * A marker, written as a regular expression, that can also tell when text is only the start of it.
 * It may have groups and `(?=…)`. Its alternatives are tried in order.
 */
export class Pattern {
  readonly source: string;
  readonly #whole: RegExp;
  /** Each character of it may be the end of the text instead. */
  readonly #start: RegExp;
  /** By character, its `Start`, or 0 until that is asked. */
  readonly #firsts = new Uint8Array(0x10000);

  /** The same for two characters, if both are ASCII. */
  readonly #pairs = new Uint8Array(0x4000);

  constructor(source: string) {
    this.source = source;
    const rewrite = (atom: (source: string) => string): string =>
      source.replace(PIECE, (piece, character?: string) => {
        if (character) return atom(character);
        return piece === '*' || piece === '+' ? `{${Number(piece === '+')},${MAX_REPEAT}}` : piece;
      });
    this.#whole = new RegExp(
      rewrite((character) => character),
      'y',
    );
    this.#start = new RegExp(
      rewrite((character) => `(?:${character}|$)`),
      'y',
    );
  }

  #judge(start: string): Start {
    const match = this.#attempt(start, 0);
    return match === Look.No ? Start.Never : match === Look.More ? Start.NeedsMore : Start.Matches;
  }

  #startOf(code: number): Start {
    return (this.#firsts[code] ||= this.#judge(String.fromCharCode(code)));
  }

  #mayGoOn(text: string, from: number): boolean {
    const first = text.charCodeAt(from);
    const second = from + 1 < text.length ? text.charCodeAt(from + 1) : 0x80;
    if ((first | second) >= 0x80) return true;
    const pair = (first << 7) | second;
    return (this.#pairs[pair] ||= this.#judge(text.slice(from, from + 2))) !== Start.Never;
  }

  match(text: string, from: number): RegExpExecArray | Look {
    if (from === text.length) return Look.More;
    const first = this.#startOf(text.charCodeAt(from));
    if (first === Start.Never || !this.#mayGoOn(text, from)) return Look.No;
    return first === Start.NeedsMore && from + 1 === text.length ? Look.More : this.#attempt(text, from);
  }

  #attempt(text: string, from: number): RegExpExecArray | Look {
    this.#start.lastIndex = this.#whole.lastIndex = from;
    if (!this.#start.test(text)) return Look.No;
    const match = this.#whole.exec(text);
    // If they end apart, an earlier alternative has run out of text, and may yet match.
    return match && this.#whole.lastIndex === this.#start.lastIndex ? match : Look.More;
  }
}

const BY_SOURCE = new Map<string, Pattern>();
const MAX_PATTERNS = 512;

/** A literal in a function is a new object each time, so its source is what finds it again. */
export function patternOf({ source }: RegExp): Pattern {
  let pattern = BY_SOURCE.get(source);
  if (!pattern) {
    if (BY_SOURCE.size === MAX_PATTERNS) BY_SOURCE.clear();
    BY_SOURCE.set(source, (pattern = new Pattern(source)));
  }
  return pattern;
}

export const NOTHING = /[^\s\S]/;

/** Matches any of these texts exactly. */
export function oneOf(texts: readonly string[]): RegExp {
  if (!texts.length) return NOTHING;
  return new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|'));
}

/** A regular expression made of others: regex`<tool_call>${NAME}`. */
export function regex({ raw }: TemplateStringsArray, ...parts: RegExp[]): RegExp {
  return new RegExp(String.raw({ raw }, ...parts.map(({ source }) => `(?:${source})`)));
}
