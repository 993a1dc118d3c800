import { JSONParser, TokenType } from '@streamparser/json';

/** Builds a JSON object or array from its text as that comes. */
export class PartialJson {
  /** One value, filled in place: copying it for each token would be quadratic. */
  value: unknown;
  /** Why the text is no JSON, once that is so. Nothing is read after it. */
  fault: string | undefined;
  isWhole = false;
  readonly #parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });
  #isInNumber = false;
  /** The parser converts an unfinished number again at each write, so its digits wait for its end. */
  #digits = '';

  /** `onItem` gets each whole value directly inside the outermost one. */
  constructor(onItem?: (value: unknown) => void) {
    this.#parser.onError = ({ message }): void => void (this.fault ??= this.isWhole ? undefined : message);
    this.#parser.onToken = ({ token, partial }): void =>
      void (this.#isInNumber = token === TokenType.NUMBER && partial === true);
    this.#parser.onValue = ({ value, key, parent, stack, partial }): void => {
      this.value ??= stack[1]?.value ?? parent ?? value;
      if (!partial && stack.length === 0) this.isWhole = true;
      if (!partial && stack.length === 1 && !this.fault) onItem?.(value);
      // The parser stores a value only when it is whole. In an array it then appends, so the draft must not.
      if (partial && typeof value === 'string' && typeof key === 'string' && parent) {
        Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
      }
    };
  }

  write(text: string): void {
    if (this.fault !== undefined || this.isWhole) return;
    if (this.#isInNumber && !/\D/.test(text)) return void (this.#digits += text);
    this.#parser.write(this.#digits + text);
    this.#digits = '';
  }
}
