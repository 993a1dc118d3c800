import type { Char } from '../../common/chars.js';
import type { Nesting } from '../json/nesting.js';
import type { Field } from '../text/field.js';
import type { Zone } from './zones.js';

export interface ClosingBracket {
  /** The opening bracket, and how many of its kind around the value are still open. */
  bracket: Char;
  depth?: number;
  /** More on its line would make the value the start of a plain text. */
  mayGoOn?: boolean;
  /** An object after it may be a further call, and no more of this one. */
  isJsonAction?: boolean;
}

/** Reads a piece of text that has an end of its own, such as an object or a call. */
export interface Reader {
  readonly zone: Zone;
  /** Where its text is going at the moment. */
  readonly field: Field;
  readonly isClosed: boolean;
  isFenced?: boolean;
  /** The brackets of the value, if it has any. */
  readonly nesting?: Nesting | undefined;
  /** How it closed, if later text could show that to have been too soon. */
  readonly closing?: ClosingBracket | undefined;
  /** Gives the position after what it used, which is `to` unless it closed earlier. */
  read(text: string, from: number, to: number): number;
  /** Its brackets do not pair, or a label or the end has come before its own end. */
  readonly isUnclosed: boolean;
  /** A label of kind `next` has come, or the end (0). True if it has named an action that can still take an input. */
  finish?(next: number): boolean;
}
