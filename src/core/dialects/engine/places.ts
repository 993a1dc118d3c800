import { isSpace } from '../../../common/chars.js';

/** What came just before a position in prose. A place is one of these, with the bits of `Within`. */
export const enum Spot {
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
  const spot: Spot = place & Spot.Mask;
  const open: Within = place & (Within.ShortFence | Within.LongFence);
  if (spot !== Spot.ThreeTicks && spot !== Spot.MoreTicks) return open;
  const fence = spot === Spot.ThreeTicks ? Within.ShortFence : Within.LongFence;
  return open ? (fence >= open ? 0 : open) : fence;
}

export function isInCode(place: number): boolean {
  const spot: Spot = place & Spot.Mask;
  return spot >= Spot.InSpan || spot === Spot.TwoTicks || fenceAt(place) !== 0;
}

/** In code, or directly after an opening quote. */
export function isCited(place: number): boolean {
  const spot: Spot = place & Spot.Mask;
  return isInCode(place) || spot === Spot.SingleQuote || (spot === Spot.Quote && isQuoted(place));
}

export function isQuoted(place: number): boolean {
  return (place & Within.Quotes) !== 0;
}

const BEFORE_VALUE: Partial<Record<Spot, string>> = {
  [Spot.Quote]: ':',
  [Spot.Brace]: ',',
  [Spot.Nested]: '[',
};

function spotAfterTick(spot: Spot): Spot {
  if (spot === Spot.InSpan) return Spot.Plain;
  if (spot === Spot.SpanStart) return Spot.TwoTicks;
  if (spot === Spot.TwoTicks) return Spot.ThreeTicks;
  return spot === Spot.ThreeTicks || spot === Spot.MoreTicks ? Spot.MoreTicks : Spot.SpanStart;
}

function spotAfter(spot: Spot, character: string): Spot {
  if (spot >= Spot.InSpan) return character === '\n' ? Spot.Plain : Spot.InSpan;
  if (isSpace(character.charCodeAt(0))) {
    if (spot === Spot.Word || spot === Spot.Spaced) return character === '\n' ? Spot.Plain : Spot.Spaced;
    return spot <= Spot.Quote || spot === Spot.Nested ? spot : Spot.Plain;
  }
  const opensValue = character === '=' || character === BEFORE_VALUE[spot];
  if (opensValue) return Spot.Nested;
  if (character === '~')
    return spot === Spot.Tilde ? Spot.TwoTildes : spot === Spot.TwoTildes ? Spot.Plain : Spot.Tilde;
  if ('"“}'.includes(character)) return character === '}' ? Spot.Brace : Spot.Quote;
  if ("'‘".includes(character) && spot <= Spot.Spaced) return Spot.SingleQuote;
  return /\w/.test(character) ? Spot.Word : Spot.Plain;
}

export function placeAfter(place: number, code: number): number {
  const spot: Spot = place & Spot.Mask;
  const character = String.fromCharCode(code);
  if (character === '`') return (place & ~Spot.Mask) | spotAfterTick(spot);
  let fence: Within = fenceAt(place);
  if (character === '~' && spot === Spot.TwoTildes && (!fence || fence === Within.TildeFence))
    fence ^= Within.TildeFence;
  let quotes = character === '\n' || character === '”' || fence ? 0 : place & Within.Quotes;
  if ('"“'.includes(character) && !fence && spot < Spot.InSpan) quotes ^= Within.Quotes;
  return fence | quotes | spotAfter(spot, character);
}
