import { isSpace } from '../../../common/chars.js';

/** What came just before a position in prose. A place is one of these, with the bits of `Within`. */
export const enum Preceding {
  Start,
  Plain,
  /** After a word and a space, in the middle of a sentence. */
  Spaced,
  Brace,
  Quote,
  TwoTicks,
  ThreeTicks,
  MoreTicks,
  Tilde,
  TwoTildes,
  /** From here on, an unmarked call does not count. */
  Word,
  /** Where a value begins in JSON or in code. */
  Nested,
  SingleQuote,
  InSpan,
  /** Just inside a code span, where even a whole call is only being quoted. */
  SpanStart,
  Mask = 15,
}

const enum Within {
  /** Double quotes that were opened on this line. */
  Quotes = 16,
  ShortFence = 32,
  LongFence = 64,
  TildeFence = 96,
}

/** The characters past ASCII that places tell apart. */
export const CURLY_QUOTES = '“”‘';

/** The bits of the fence that is open, once the backticks just before this place are counted. */
export function fenceAt(place: number): number {
  const preceding: Preceding = place & Preceding.Mask;
  const open: Within = place & (Within.ShortFence | Within.LongFence);
  if (preceding !== Preceding.ThreeTicks && preceding !== Preceding.MoreTicks) return open;
  const fence = preceding === Preceding.ThreeTicks ? Within.ShortFence : Within.LongFence;
  return open ? (fence >= open ? 0 : open) : fence;
}

export function isInCode(place: number): boolean {
  const preceding: Preceding = place & Preceding.Mask;
  return preceding >= Preceding.InSpan || preceding === Preceding.TwoTicks || fenceAt(place) !== 0;
}

/** In code, or directly after an opening quote. */
export function isCited(place: number): boolean {
  const preceding: Preceding = place & Preceding.Mask;
  return (
    isInCode(place) ||
    preceding === Preceding.SingleQuote ||
    (preceding === Preceding.Quote && isQuoted(place))
  );
}

export function isQuoted(place: number): boolean {
  return (place & Within.Quotes) !== 0;
}

const BEFORE_VALUE: Partial<Record<Preceding, string>> = {
  [Preceding.Quote]: ':',
  [Preceding.Brace]: ',',
  [Preceding.Nested]: '[',
};

function precedingAfterTick(preceding: Preceding): Preceding {
  if (preceding === Preceding.InSpan) return Preceding.Plain;
  if (preceding === Preceding.SpanStart) return Preceding.TwoTicks;
  if (preceding === Preceding.TwoTicks) return Preceding.ThreeTicks;
  return preceding === Preceding.ThreeTicks || preceding === Preceding.MoreTicks
    ? Preceding.MoreTicks
    : Preceding.SpanStart;
}

function precedingAfter(preceding: Preceding, character: string): Preceding {
  if (preceding >= Preceding.InSpan) return character === '\n' ? Preceding.Plain : Preceding.InSpan;
  if (isSpace(character.charCodeAt(0))) {
    if (preceding === Preceding.Word || preceding === Preceding.Spaced)
      return character === '\n' ? Preceding.Plain : Preceding.Spaced;
    return preceding <= Preceding.Quote || preceding === Preceding.Nested ? preceding : Preceding.Plain;
  }
  const opensValue = character === '=' || character === BEFORE_VALUE[preceding];
  if (opensValue) return Preceding.Nested;
  if (character === '~')
    return preceding === Preceding.Tilde
      ? Preceding.TwoTildes
      : preceding === Preceding.TwoTildes
        ? Preceding.Plain
        : Preceding.Tilde;
  if ('"“}'.includes(character)) return character === '}' ? Preceding.Brace : Preceding.Quote;
  if ("'‘".includes(character) && preceding <= Preceding.Spaced) return Preceding.SingleQuote;
  return /\w/.test(character) ? Preceding.Word : Preceding.Plain;
}

export function placeAfter(place: number, code: number): number {
  const preceding: Preceding = place & Preceding.Mask;
  const character = String.fromCharCode(code);
  if (character === '`') return (place & ~Preceding.Mask) | precedingAfterTick(preceding);
  let fence: Within = fenceAt(place);
  if (character === '~' && preceding === Preceding.TwoTildes && (!fence || fence === Within.TildeFence))
    fence ^= Within.TildeFence;
  let quotes = character === '\n' || character === '”' || fence ? 0 : place & Within.Quotes;
  if ('"“'.includes(character) && !fence && preceding < Preceding.InSpan) quotes ^= Within.Quotes;
  return fence | quotes | precedingAfter(preceding, character);
}
