import { invalid, StepstreamError } from '../../common/errors.js';
import { type Definition, type FormatParser, START_AGAIN, wholeOf } from './definition.js';
import { Dispatcher, type Subscription } from './dispatcher.js';
import { FieldTree } from './field-tree.js';
import { SourceText } from './source-text.js';
import type { FieldEvent, Key, Path, ReadResult } from './types.js';
import { runAsync, runNow, type Validating } from './validation.js';

const ENDED = {
  get error(): Error {
    return new StepstreamError('parser_ended', 'push() was called after end()');
  },
};

/** One text, within its limit, through a format and into a value. `Reader` is its typed face. */
export class FieldReader {
  readonly tree = new FieldTree();
  readonly #definition: Definition;
  readonly #dispatcher: Dispatcher;
  #source = new SourceText();
  #parser: FormatParser;
  #result: ReadResult | undefined;
  /** Why nothing more can be read: the text has ended, or something was thrown half-way through it. */
  #stop: { error: unknown } | undefined;

  constructor(definition: Definition, listener?: (event: FieldEvent) => void) {
    if (listener !== undefined && typeof listener !== 'function')
      throw invalid('The listener must be a function');
    this.#definition = definition;
    this.#dispatcher = new Dispatcher(listener);
    if (listener) this.tree.observer = this.#dispatcher;
    this.#parser = definition.open(wholeOf(this.tree), this.#source, false);
  }

  get value(): unknown {
    return this.tree.value;
  }

  /** The number of characters so far. */
  get length(): number {
    return this.#source.length;
  }

  on(selector: string, handler: Subscription['handler']): this {
    this.#dispatcher.onReady.push(this.#subscription(selector, handler));
    return this;
  }

  onStart(selector: string, handler: Subscription['handler']): this {
    this.#dispatcher.onStart.push(this.#subscription(selector, handler));
    return this;
  }

  onText(selector: string, handler: Subscription<string>['handler']): this {
    this.#dispatcher.addOnText(this.#subscription(selector, handler));
    return this;
  }

  isReady(selector: string | Path): boolean {
    const { tree } = this;
    if (selector.length === 0) return tree.isReady;
    if (typeof selector !== 'string') return this.#hasReady(tree.value, [], selector);
    return tree.readyNames.has(selector) || this.#hasReady(tree.value, [], selector.split('.'));
  }

  push(chunk: string): void {
    if (typeof chunk !== 'string') throw invalid(`A chunk must be a string, not ${typeof chunk}`);
    if (this.#stop) throw this.#stop.error;
    const room = this.#definition.maxLength - this.#source.length;
    if (chunk.length > room) return this.#pushPastLimit(chunk.slice(0, room));
    this.#source.append(chunk);
    try {
      this.#parser.push(chunk);
    } catch (error) {
      this.#recover(error);
    }
  }

  update(text: string): void {
    if (typeof text !== 'string') throw invalid(`The text must be a string, not ${typeof text}`);
    const goesOn = this.#source.begins(text);
    if (goesOn && text.length === this.#source.length) return;
    if (!goesOn || this.#result) this.reset();
    this.push(text.slice(this.#source.length));
  }

  /** Forgets the text so far. */
  reset(): void {
    this.#source = new SourceText();
    this.#result = this.#stop = undefined;
    this.#parser = this.#definition.open(wholeOf(this.tree), this.#source, false);
    this.tree.cancel();
  }

  end(): ReadResult {
    try {
      return (this.#result ??= runNow(this.#finish()));
    } catch (error) {
      this.#stop = { error };
      throw error;
    }
  }

  /** Like `end`, for a schema that may be asynchronous. `isCut` says that the text is known not to be whole. */
  endAsync(isCut = false): ReadResult | Promise<ReadResult> {
    return runAsync(this.#finish(isCut));
  }

  *#finish(isCut = false): Validating<ReadResult> {
    if (this.#stop) throw this.#stop.error;
    try {
      const outcome = yield* this.#parser.end();
      this.#stop = ENDED;
      if (!outcome.problems && !isCut) return { ok: true, value: outcome.output };
      const cut = {
        code: 'unclosed_value',
        message: 'The reply was cut short.',
        offset: this.length,
      } as const;
      return { ok: false, partial: this.value, problems: outcome.problems ?? [cut] };
    } catch (error) {
      this.#recover(error);
      return yield* this.#finish(isCut);
    }
  }

  #recover(error: unknown): void {
    this.#stop = { error };
    if (error !== START_AGAIN) throw error;
    try {
      this.tree.cancel();
      this.#parser = this.#definition.open(wholeOf(this.tree), this.#source, true);
      this.#parser.push(this.#source.slice(0));
      this.#stop = undefined;
    } catch (later) {
      this.#recover(later);
    }
  }

  /** The text within the limit is read first, as it would be in smaller chunks. */
  #pushPastLimit(within: string): void {
    this.push(within);
    this.#recover(
      new StepstreamError('too_long', `The text is longer than maxLength (${this.#definition.maxLength})`),
    );
  }

  #subscription<Value>(selector: string, handler: Subscription<Value>['handler']): Subscription<Value> {
    if (typeof selector !== 'string' || typeof handler !== 'function')
      throw invalid("Give a selector and a function, as in on('items.*', (item) => …)");
    const { selectors } = this.#definition;
    if (selectors && selector !== '' && !selectors.includes(selector))
      throw invalid(`The format has no tag '${selector}'. It has: ${selectors.join(', ')}`);
    this.tree.observer = this.#dispatcher;
    return { selector, handler };
  }

  #hasReady(value: unknown, path: Key[], rest: Path): boolean {
    if (rest.length === 0)
      return !this.tree.isOpen(path) && this.#definition.isSound(path, value, this.value);
    if (typeof value !== 'object' || value === null) return false;
    const names = rest[0] === '*' ? Object.keys(value) : [String(rest[0])];
    return names.some((name) => {
      const key = Array.isArray(value) ? Number(name) : name;
      const field = (value as Record<Key, unknown>)[key];
      return Object.hasOwn(value, key) && this.#hasReady(field, [...path, key], rest.slice(1));
    });
  }
}
