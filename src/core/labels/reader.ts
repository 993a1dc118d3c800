import type { Field } from '../text/field.js';
import type { Zone } from './zones.js';

/** Reads a piece of text that has an end of its own, such as an object or a call. */
export interface Reader {
  readonly zone: Zone;
  /** Where its text is going at the moment. */
  readonly field: Field;
  readonly isClosed: boolean;
  /** Gives the position after what it used, which is `to` unless it closed earlier. */
  read(text: string, from: number, to: number): number;
  /** A label of kind `next` has come, or the end (0). True if it has named an action that can still take an input. */
  finish?(next: number): boolean;
}
