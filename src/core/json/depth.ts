/** Watches JSON text, which may come in pieces, for nesting that would overflow the stack of whoever walks its value. */
export class DepthLimit {
  #room: number;
  #isInString = false;
  #isEscaped = false;

  constructor(levels: number) {
    this.#room = levels;
  }

  /** False once the text so far has gone past the limit. */
  admits(text: string): boolean {
    for (let i = 0; i < text.length && this.#room >= 0; i++) {
      const character = text[i];
      if (this.#isEscaped) this.#isEscaped = false;
      else if (character === '"') this.#isInString = !this.#isInString;
      else if (this.#isInString) this.#isEscaped = character === '\\';
      else if (character === '{' || character === '[') this.#room--;
      else if (character === '}' || character === ']') this.#room++;
    }
    return this.#room >= 0;
  }
}
