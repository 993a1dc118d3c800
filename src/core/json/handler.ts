/** What a `JsonTokenizer` reports to, in written order. */
export interface JsonHandler {
  open(isList: boolean): void;
  close(isList: boolean): void;
  key(name: string): void;
  openString(): void;
  /** The string's next piece, decoded. It is never empty, and may end in half a surrogate pair. */
  piece(text: string): void;
  closeString(): void;
  /** A number, `true`, `false` or `null`, in JSON's spelling. */
  literal(json: string): void;
  /** White space between tokens. */
  blank?(character: string): void;
}

/** Which ways of writing a value are read. With none set, it is JSON and Python's literals. */
export interface Spelling {
  /** Only JSON itself. */
  isStrict?: boolean;
  /** A call's keyword arguments, from after its opening parenthesis. */
  isCall?: boolean;
  /** Markers between which a string stands verbatim. */
  delimiters?: readonly string[];
  /** A value with no quotes, up to the next comma or bracket, is a string. */
  hasBareStrings?: boolean;
  /** Models' slips: comments, curly and inner quotes, single backslashes, and a comma that was left out. */
  repairs?: boolean;
}

export const STRICT: Spelling = { isStrict: true };
export const WITH_REPAIRS: Spelling = { hasBareStrings: true, repairs: true };

export const MAX_DEPTH = 256;
