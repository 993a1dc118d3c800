import { JSONParser } from '@streamparser/json';
import { Char } from '../../common/chars.js';
import { Nesting } from '../../core/text/nesting.js';

const MAX_STEPS = 100;

/** Finds a JSON array of strings in a reply, among prose and fences, and reports each string as it closes. */
export class PlanFinder {
  readonly steps: string[] = [];
  readonly #onStep: (text: string, index: number) => void;
  #state: 'searching' | 'afterBracket' | 'inside' | 'closed' = 'searching';
  #fault: string | undefined;
  readonly #nesting = new Nesting(Char.OpenBracket);
  readonly #json = new JSONParser({ paths: ['$.*'] });

  constructor(onStep: (text: string, index: number) => void = () => {}) {
    this.#onStep = onStep;
    this.#json.onError = ({ message }): void =>
      void (this.#fault ??= `The plan is not valid JSON: ${message}.`);
    this.#json.onValue = ({ value }): void => this.#add(value);
  }

  /** Why the text so far is no plan. Undefined if it is one. */
  get fault(): string | undefined {
    if (this.#fault || this.#state === 'closed') return this.#fault;
    return this.#state === 'inside'
      ? 'The JSON array is never closed.'
      : 'The reply has no JSON array of steps, or an empty one.';
  }

  /** Reads more text. What lies outside the array goes to `onProse`, which returns false to claim the rest. */
  write(text: string, onProse: (prose: string) => boolean = () => true): void {
    const start = this.#state === 'inside' ? 0 : this.#findFirstItem(text);
    if (start === undefined) return void onProse(text);
    if (this.#state !== 'inside') {
      if (!onProse(text.slice(0, start))) {
        this.#state = 'closed';
        return void onProse(text.slice(start));
      }
      this.#state = 'inside';
      this.#json.write('[');
    }
    const close = this.#nesting.find(text, start, text.length);
    if (!this.#fault) this.#json.write(text.slice(start, close < 0 ? undefined : close + 1));
    if (close < 0) return;
    this.#state = 'closed';
    onProse(text.slice(close + 1));
  }

  /** A bracket opens the plan only if a string or an object follows: prose has brackets too. */
  #findFirstItem(text: string): number | undefined {
    for (let i = 0; i < text.length && this.#state !== 'closed'; i++) {
      const character = text[i]!;
      if (this.#state === 'afterBracket' && '"{'.includes(character)) return i;
      if (character.trim()) this.#state = character === '[' ? 'afterBracket' : 'searching';
    }
    return undefined;
  }

  #add(value: unknown): void {
    if (this.#fault) return;
    if (typeof value !== 'string' || !value.trim())
      this.#fault = 'Each step must be a string that is not empty.';
    else if (this.steps.length === MAX_STEPS) this.#fault = `The plan has more than ${MAX_STEPS} steps.`;
    else this.#onStep(value.trim(), this.steps.push(value.trim()) - 1);
  }
}
