import type { FieldReader } from './field-reader.js';

/** Each character that is read pays for copying this many items. */
const ITEMS_A_CHARACTER = 16;
/** A value that costs no more than this is built at every change. */
const SMALL_VALUE = 256;

/** Says when a reader's value is worth building. Where lists are long that is less often, so that the cost stays linear. */
export class Pacer {
  readonly #reader: FieldReader;
  #last: unknown;
  #lengthAtLast = 0;

  constructor(reader: FieldReader) {
    this.#reader = reader;
  }

  /** The value, if it has changed since the last one, and is due or `isUrgent`. */
  next(isUrgent = false): unknown {
    const { length, tree } = this.#reader;
    const allowance = Math.max(SMALL_VALUE, Math.abs(length - this.#lengthAtLast) * ITEMS_A_CHARACTER);
    const isDue = tree.copyCost <= allowance;
    if (!(isDue || isUrgent) || tree.value === this.#last) return undefined;
    this.#lengthAtLast = length;
    return (this.#last = tree.value);
  }
}
