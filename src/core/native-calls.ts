import { TextBuffer } from '../common/text-buffer.js';
import type { ToolCallChunk } from '../protocol/model.js';
import { InputReader } from './labels/input-reader.js';
import type { Scanner } from './labels/scanner.js';

/** Feeds a reply's first native tool call into the step that its text is building. */
export class NativeCallReader {
  readonly #scanner: Scanner;
  readonly #index: number;
  #input: InputReader | undefined;
  /** A label in text that came between the fragments would end the input early, so such text waits. */
  readonly #waitingText = new TextBuffer();

  constructor(scanner: Scanner, { index, name }: ToolCallChunk) {
    this.#scanner = scanner;
    this.#index = index;
    const { builder } = scanner;
    scanner.interrupt();
    if (builder.settled) return;
    builder.offset = scanner.length;
    if (builder.hasAnswer) builder.report('action_overruled');
    else if (builder.action !== null) builder.report('extra_action');
    else if (!name) builder.report('missing_action_name');
    else {
      builder.startAction(name);
      this.#input = new InputReader(builder.openValue());
    }
  }

  read({ index, arguments: fragment }: ToolCallChunk): void {
    const input = this.#input;
    if (index !== this.#index) {
      this.#scanner.builder.report('extra_action');
    } else if (input && fragment) {
      this.#scanner.count(fragment.length);
      input.read(fragment, 0, fragment.length);
      if (input.isClosed) this.close();
    }
  }

  readText(text: string): void {
    if (!this.#input) return this.#scanner.push(text);
    this.#scanner.count(text.length);
    this.#waitingText.append(text);
  }

  close(): void {
    const input = this.#input;
    if (!input) return;
    this.#input = undefined;
    const { builder } = this.#scanner;
    if (input.isBlank) input.field.write('{}');
    else if (!input.isClosed) builder.report('unclosed_input');
    builder.complete();
    const text = this.#waitingText.take();
    this.#scanner.count(-text.length);
    this.#scanner.push(text);
  }
}
