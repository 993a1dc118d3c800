export const enum Char {
  Tab = 0x09,
  LineFeed = 0x0a,
  Return = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Hash = 0x23,
  Apostrophe = 0x27,
  OpenParen = 0x28,
  CloseParen = 0x29,
  Star = 0x2a,
  Comma = 0x2c,
  Slash = 0x2f,
  Zero = 0x30,
  Nine = 0x39,
  Colon = 0x3a,
  LessThan = 0x3c,
  Equals = 0x3d,
  GreaterThan = 0x3e,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  Underscore = 0x5f,
  Backtick = 0x60,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
  Tilde = 0x7e,
  WideColon = 0xff1a,
}

/** The characters that `String.prototype.trim` removes. The byte-order mark is one. */
export function isSpace(code: number): boolean {
  if (code < 0xa0) return code === Char.Space || (code >= Char.Tab && code <= Char.Return);
  return (code <= 0x3000 || code === 0xfeff) && !String.fromCharCode(code).trim();
}

export function isHighSurrogate(code: number): boolean {
  return (code & 0xfc00) === 0xd800;
}

export function isQuote(code: number): boolean {
  return code === Char.Quote || code === Char.Apostrophe;
}

export function isColon(code: number): boolean {
  return code === Char.Colon || code === Char.WideColon;
}
