import { Char } from '../../common/chars.js';
import { jsonFormat } from '../../core/formats/json/json-format.js';
import { createReader } from '../../core/formats/reader.js';
import { Nesting } from '../../core/json/nesting.js';
import type { Redactor } from '../redaction/redactor.js';

const MAX_STEPS = 100;
/** After these, or at a line's start, an array is being presented and not just mentioned. */
const BEFORE_PLAN = '\n:：`';
/** And these may follow it on its line. */
const AFTER_PLAN = /[\s`}.。]/;

const ANY_JSON = /* @__PURE__ */ jsonFormat(undefined, { reasoningTags: [], maxLength: Infinity });

/** An array in a reply that may be the plan. */
class Candidate {
  readonly steps: string[] = [];
  readonly isPresented: boolean;
  isClosed = false;
  endsItsLine = true;
  #fault: string | undefined;
  readonly #redactor: Redactor | undefined;
  readonly #nesting = new Nesting(Char.OpenBracket);
  readonly #reader = createReader(ANY_JSON);

  constructor(
    isPresented: boolean,
    redactor: Redactor | undefined,
    onStep: ((text: string, index: number) => void) | undefined,
  ) {
    this.isPresented = isPresented;
    this.#redactor = redactor;
    this.#reader.on('*', (value, [index]) => {
      // After a late repair, the earlier steps come again.
      if (this.#fault || index !== this.steps.length) return;
      if (typeof value !== 'string' || !value.trim())
        this.#fault = 'Each step must be a string that is not empty.';
      else if (this.steps.length === MAX_STEPS) this.#fault = `The plan has more than ${MAX_STEPS} steps.`;
      else this.steps.push(redactor?.text(value.trim()) ?? value.trim());
      if (!this.#fault) onStep?.(this.steps.at(-1)!, this.steps.length - 1);
    });
    this.#reader.push('[');
  }

  get rank(): number {
    return Number(this.isPresented) + Number(this.endsItsLine);
  }

  get fault(): string | undefined {
    if (this.#fault) return this.#fault;
    if (!this.isClosed) return 'The JSON array is never closed.';
    const { problems } = this.#reader.end();
    // The message may quote a piece of the reply, in which no rule would find the end of a match.
    return problems && `The plan is not valid JSON.${this.#redactor ? '' : ` ${problems[0]!.message}`}`;
  }

  /** Gives the position after what it used. */
  read(text: string, from: number): number {
    const close = this.#nesting.find(text, from, text.length);
    this.isClosed = close >= 0;
    const end = this.isClosed ? close + 1 : text.length;
    this.#reader.push(text.slice(from, end));
    return end;
  }
}

/** Finds the JSON array of steps in a reply, among prose, fences and arrays that the prose only mentions. */
export class PlanFinder {
  /** Told of each step of the first array that is presented, which is nearly always the plan. */
  #onStep: ((text: string, index: number) => void) | undefined;
  readonly #redactor: Redactor | undefined;
  readonly #candidates: Candidate[] = [];
  /** The candidate whose line is being read. */
  #latest: Candidate | undefined;
  /** The last visible character of the line, or a line feed. */
  #previous = '\n';
  #beforeBracket = '';
  #isClaimed = false;

  constructor(redactor: Redactor | undefined, onStep?: (text: string, index: number) => void) {
    this.#redactor = redactor;
    this.#onStep = onStep;
  }

  /** The plan in the text so far, or why there is none. */
  get result(): { steps: string[]; fault?: undefined } | { fault: string } {
    const best = this.#candidates.reduce((rank, candidate) => Math.max(rank, candidate.rank), 0);
    const [plan, ...rivals] = this.#candidates.filter(({ rank }) => rank === best);
    if (!plan) return { fault: 'The reply has no JSON array of steps, or an empty one.' };
    if (plan.fault) return { fault: plan.fault };
    const isAmbiguous = rivals.some(
      ({ steps, fault }) => !fault && JSON.stringify(steps) !== JSON.stringify(plan.steps),
    );
    return isAmbiguous ? { fault: 'The reply has more than one array of steps.' } : { steps: plan.steps };
  }

  /** Reads more text. What lies outside the arrays goes to `onProse`, which returns false to claim the rest. */
  write(text: string, onProse: (prose: string) => boolean = () => true): void {
    let i = 0;
    while (i < text.length) {
      if (this.#latest?.isClosed === false) {
        i = this.#latest.read(text, i);
        continue;
      }
      const start = this.#isClaimed ? text.length : this.#findFirstItem(text, i);
      if (!onProse(text.slice(i, start))) this.#isClaimed = true;
      i = start;
      if (i < text.length && !this.#isClaimed) this.#open();
    }
  }

  #open(): void {
    const isPresented = BEFORE_PLAN.includes(this.#beforeBracket);
    this.#candidates.push(
      (this.#latest = new Candidate(isPresented, this.#redactor, isPresented ? this.#onStep : undefined)),
    );
    if (isPresented) this.#onStep = undefined;
    this.#previous = ']';
  }

  /** A bracket opens an array only if a string or an object follows: prose has brackets too. */
  #findFirstItem(text: string, from: number): number {
    for (let i = from; i < text.length; i++) {
      const character = text[i]!;
      if (this.#previous === '[' && '"{'.includes(character)) return i;
      if (character === '\n') this.#latest = undefined;
      else if (this.#latest && !AFTER_PLAN.test(character)) this.#latest.endsItsLine = false;
      if (character === '[') this.#beforeBracket = this.#previous;
      if (character.trim() || (character === '\n' && this.#previous !== '[')) this.#previous = character;
    }
    return text.length;
  }
}
