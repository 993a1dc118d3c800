import { copyOf } from '../json/values.js';
import type { FieldObserver, Names } from './field-tree.js';
import { selects } from './selectors.js';
import type { FieldEvent, Path } from './types.js';

export interface Subscription<Value = unknown> {
  selector: string;
  handler: (value: Value, path: Path) => void;
}

function isFor({ selector }: Subscription<never>, path: Path, names: Names): boolean {
  return names ? names.includes(selector) : selects(selector, path);
}

/** Hands a tree's changes to the listener, as events, and to the handlers whose selectors match. */
export class Dispatcher implements FieldObserver {
  onStart: Subscription[] = [];
  onReady: Subscription[] = [];
  #onText: Subscription<string>[] = [];
  readonly #listener: ((event: FieldEvent) => void) | undefined;
  /** The path of the latest string, and who wants its text. */
  #textPath: Path | undefined;
  #textHandlers: Subscription<string>[] = [];

  constructor(listener: ((event: FieldEvent) => void) | undefined) {
    this.#listener = listener;
  }

  addOnText(subscription: Subscription<string>): void {
    this.#onText.push(subscription);
    this.#textPath = undefined;
  }

  start(path: Path, partial: object | string, names: Names): void {
    this.#listener?.({ type: 'fieldStart', path });
    for (const each of this.onStart) {
      // The tree goes on filling a container, so a handler gets a copy.
      if (isFor(each, path, names)) each.handler(copyOf(partial), path);
    }
  }

  delta(path: Path, text: string, names: Names): void {
    this.#listener?.({ type: 'fieldDelta', path, text });
    if (this.#onText.length === 0) return;
    if (path !== this.#textPath) this.#selectText(path, names);
    for (const { handler } of this.#textHandlers) handler(text, path);
  }

  ready(path: Path, value: unknown, names: Names): void {
    this.#listener?.({ type: 'fieldReady', path, value });
    for (const each of this.onReady) if (isFor(each, path, names)) each.handler(value, path);
  }

  cancel(): void {
    this.#listener?.({ type: 'fieldsCancelled' });
  }

  #selectText(path: Path, names: Names): void {
    this.#textPath = path;
    this.#textHandlers = this.#onText.filter((each) => isFor(each, path, names));
  }
}
