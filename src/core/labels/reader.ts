import type { Field } from '../text/field.js';

/** Reads a piece of text that has an end of its own, such as an object or a call. */
export interface Reader {
  /** Where its text is going at the moment. */
  readonly field: Field;
  /** It has seen nothing visible yet. */
  readonly isBlank: boolean;
  /** It is between brackets, where only a label at a line's start interrupts. */
  readonly isInside: boolean;
  /** It is in a string, and takes any text with no quote or backslash as it is. */
  readonly isInString: boolean;
  readonly isClosed: boolean;
  /** Gives the position after what it used, which is `to` unless it closed earlier. */
  read(text: string, from: number, to: number): number;
}
