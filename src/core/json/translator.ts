import { TextBuffer } from '../../common/text-buffer.js';
import { escapeJson } from './escapes.js';
import type { JsonHandler, Spelling } from './handler.js';
import { JsonTokenizer } from './tokenizer.js';

/** Writes tokens out as JSON. */
export class JsonWriter extends TextBuffer implements JsonHandler {
  #owesComma = false;
  /** White space waits for the next token, since a comma goes before it. */
  protected blanks = '';

  open(isList: boolean): void {
    this.#begin(isList ? '[' : '{');
  }

  close(isList: boolean): void {
    this.#owesComma = false;
    this.literal(isList ? ']' : '}');
  }

  key(name: string): void {
    this.#begin(`"${escapeJson(name)}":`);
  }

  openString(): void {
    this.#begin('"');
  }

  piece(text: string): void {
    this.append(escapeJson(text));
  }

  closeString(): void {
    this.literal('"');
  }

  literal(json: string): void {
    this.#begin(json);
    this.#owesComma = true;
  }

  #begin(json: string): void {
    this.append((this.#owesComma ? ',' : '') + this.blanks + json);
    this.#owesComma = false;
    this.blanks = '';
  }
}

function ignore(): void {}

/** For a value that is only checked. */
export const NO_HANDLER: JsonHandler = {
  open: ignore,
  close: ignore,
  key: ignore,
  openString: ignore,
  piece: ignore,
  closeString: ignore,
  literal: ignore,
};

/** A whole text as JSON, if it is one value and nothing else. */
export function translateJson(text: string, spelling: Spelling = {}): string | undefined {
  const writer = new JsonWriter();
  const tokenizer = new JsonTokenizer(writer, spelling);
  const end = tokenizer.read(text, 0, true);
  return tokenizer.isDone && !text.slice(end).trim() ? writer.text : undefined;
}
