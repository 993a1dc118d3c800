import { rejection } from '../common/errors.js';
import { TextBuffer } from '../common/text-buffer.js';
import { Pacer } from '../core/formats/pacer.js';
import { ANY_SHAPE, shapeOf } from '../core/json/shape.js';
import { isSameData } from '../core/json/values.js';
import type { PrepareCall } from '../protocol/tool.js';
import { ArgumentReader } from './arguments/argument-reader.js';
import { SchemaArguments } from './arguments/schema-arguments.js';
import type { ResolvedTool } from './tool-table.js';

function fieldOf(value: unknown, selector: string): unknown {
  const step = (outer: unknown, key: string): unknown =>
    typeof outer === 'object' && outer !== null && Object.hasOwn(outer, key)
      ? Reflect.get(outer, key)
      : undefined;
  return selector === '' ? value : selector.split('.').reduce(step, value);
}

/** What `prepare` gets of a call that did not stream, as after a pause. */
export function wholeArguments(value: unknown): Pick<PrepareCall, 'args' | 'field'> {
  async function* args(): AsyncGenerator {
    yield value;
  }
  return { args: args(), field: async (selector) => fieldOf(value, selector) };
}

/** A tool's `prepare` at work, which is fed the input while the model writes it. */
export class Preparation {
  readonly tool: ResolvedTool;
  readonly #result: Promise<unknown>;
  readonly #controller = new AbortController();
  readonly #maxLength: number;
  readonly #reader: ArgumentReader;
  readonly #text = new TextBuffer();
  #length = 0;
  #wrapsText: boolean | undefined;
  #isWhole = false;
  /** What `field` has given, by selector. */
  readonly #given: [selector: string, value: unknown][] = [];
  #waiting: (() => void)[] = [];

  constructor(
    tool: ResolvedTool,
    { id, context }: Pick<PrepareCall, 'id' | 'context'>,
    maxLength = Infinity,
  ) {
    this.tool = tool;
    this.#maxLength = maxLength;
    this.#reader = new ArgumentReader(tool.schema ? shapeOf(tool.parameters!) : ANY_SHAPE);
    const args = { [Symbol.asyncIterator]: (): AsyncIterator<unknown> => this.#argumentsSoFar() };
    const field = (selector: string): Promise<unknown> => {
      const value = this.#field(selector);
      // It may have been asked for and never awaited.
      value.catch(() => {});
      return value;
    };
    const call = { id, args, field, signal: this.#controller.signal, context };
    this.#result = new Promise((resolve) => resolve(tool.prepare!(call))).catch(() => undefined);
  }

  /** What `prepare` returned. A failure is passed over: it was only a head start, and a real fault shows in `execute`. */
  get result(): Promise<unknown> {
    return this.#controller.signal.aborted ? Promise.resolve(undefined) : this.#result;
  }

  write(text: string): void {
    if ((this.#length += text.length) > this.#maxLength) this.abort();
    if (this.#controller.signal.aborted) return;
    if (!this.tool.schema && !(this.#wrapsText ??= text.startsWith('{'))) this.#text.append(text);
    this.#reader.push(text);
    this.#wake();
  }

  /** The input is whole. If a late repair has changed a field that was given out, the work on it is thrown away. */
  end(input: string | null): void {
    const { schema, parameters, sideEffects } = this.tool;
    if (input && input.length > this.#length) this.write(input.slice(this.#length));
    if (this.#controller.signal.aborted) return;
    const args = schema && new SchemaArguments(schema, parameters!, sideEffects).preview(input ?? '');
    if (args !== undefined) this.#reader.correct(args);
    const { value } = this.#reader.fields;
    if (this.#given.some(([selector, given]) => !isSameData(given, fieldOf(value, selector)))) this.abort();
    this.#isWhole = true;
    this.#wake();
  }

  /** The tool will not run on this. */
  abort(): void {
    this.#controller.abort();
    this.#wake();
  }

  #wake(): void {
    if (this.#waiting.length) for (const wake of this.#waiting.splice(0)) wake();
  }

  #change(): Promise<void> {
    return new Promise((wake) => this.#waiting.push(wake));
  }

  async #field(selector: string): Promise<unknown> {
    const { fields } = this.#reader;
    let isReady = fields.isReady(selector);
    fields.on(selector, () => (isReady = true));
    // What was ready may have been taken back by the time that this wakes.
    while (!(isReady &&= fields.isReady(selector)) && !this.#isWhole && !this.#controller.signal.aborted)
      await this.#change();
    this.#controller.signal.throwIfAborted();
    if (!isReady && !fields.isReady('')) throw rejection('The arguments do not fit the schema');
    const value = fieldOf(fields.value, selector);
    this.#given.push([selector, value]);
    return value;
  }

  /** A reader that falls behind skips to the latest. */
  async *#argumentsSoFar(): AsyncGenerator {
    const pacer = new Pacer(this.#reader.fields);
    for (let last: unknown; ;) {
      this.#controller.signal.throwIfAborted();
      const isWhole = this.#isWhole;
      const args = this.tool.schema ? pacer.next(isWhole) : this.#textSoFar(pacer.next(isWhole));
      if (args !== undefined && args !== last) yield (last = args);
      else if (isWhole) return;
      else await this.#change();
    }
  }

  /** A tool with no schema takes text, which a native call wraps as `{"input": …}`. */
  #textSoFar(value: unknown): unknown {
    return this.#wrapsText ? fieldOf(value, 'input') : this.#text.text || undefined;
  }
}
