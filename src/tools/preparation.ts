import { isRecord } from '../core/json/values.js';
import type { PrepareCall } from '../protocol/tool.js';
import { PartialJson } from './arguments/partial-json.js';
import type { ReadyTool } from './tool-table.js';

/** A tool's `prepare` at work, which is fed the input while the model writes it. */
export class Preparation {
  readonly tool: ReadyTool;
  /** What `prepare` returned. A failure is passed over: it was only a head start, and a real fault shows in `execute`. */
  readonly result: Promise<unknown>;
  readonly #controller = new AbortController();
  readonly #maxLength: number;
  #text = '';
  #pieces: string[] = [];
  #isWhole = false;
  #waiting: (() => void)[] = [];

  constructor(tool: ReadyTool, { id, context }: Pick<PrepareCall, 'id' | 'context'>, maxLength = Infinity) {
    this.tool = tool;
    this.#maxLength = maxLength;
    const args = { [Symbol.asyncIterator]: (): AsyncIterator<unknown> => this.#argumentsSoFar() };
    const call = { id, args, signal: this.#controller.signal, context };
    this.result = new Promise((resolve) => resolve(tool.prepare!(call))).catch(() => undefined);
  }

  write(text: string): void {
    if (this.#text.length + text.length > this.#maxLength) this.abort();
    if (this.#controller.signal.aborted) return;
    this.#text += text;
    this.#pieces.push(text);
    this.#wake();
  }

  /** The input is whole. Any of it that has not been written yet is now. */
  end(input: string | null): void {
    if (input && input.length > this.#text.length) this.write(input.slice(this.#text.length));
    this.#isWhole = true;
    this.#wake();
  }

  /** The tool will not run on this. */
  abort(): void {
    this.#controller.abort();
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }

  /** A reader that falls behind skips to the latest. */
  async *#argumentsSoFar(): AsyncGenerator {
    const json = new PartialJson();
    for (let read = 0; ;) {
      this.#controller.signal.throwIfAborted();
      if (read < this.#pieces.length) {
        json.write(this.#pieces.slice(read, (read = this.#pieces.length)).join(''));
        const args = this.#argumentsIn(json);
        if (args !== undefined) yield args;
      } else if (this.#isWhole) return;
      else await new Promise<void>((wake) => this.#waiting.push(wake));
    }
  }

  #argumentsIn({ value, fault }: PartialJson): unknown {
    const isJson = this.#pieces[0]!.startsWith('{');
    if (!this.tool.schema) return isJson ? (value as { input?: unknown } | undefined)?.input : this.#text;
    return isJson && fault === undefined && isRecord(value) ? { ...value } : undefined;
  }
}
