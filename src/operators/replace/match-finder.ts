import { isHighSurrogate } from '../../common/chars.js';
import { type Automaton, Input, NEW_THREAD, type State, type Transition } from './automaton.js';

/** `start` and `end` are offsets in the whole text. */
export interface Match {
  start: number;
  end: number;
  rule: number;
}

const NO_MATCHES: readonly Match[] = [];

/** Finds the matches in a text that comes in chunks. It keeps offsets, and none of the text. */
export class MatchFinder {
  readonly #automaton: Automaton;
  #state: State;
  /** Where the match of each of the state's threads would start. The offsets never go down. */
  #starts: number[] = [];
  #spareStarts: number[] = [];
  /** In order. Those that end after `decided` may still be overruled. */
  readonly #matches: Match[] = [];
  #offset = 0;
  /** It ended a chunk, and is read once its other half has come. */
  #highSurrogate = '';
  #mayBegin = true;

  constructor(automaton: Automaton) {
    this.#automaton = automaton;
    this.#state = automaton.start();
  }

  /** No later text can change how the text before this offset is matched. */
  get decided(): number {
    return this.#state.threads.length ? this.#starts[0]! : this.#offset;
  }

  /** Without `mayBegin`, the chunk can only continue a match that began before it. */
  push(chunk: string, mayBegin = true): void {
    this.#mayBegin = mayBegin;
    const text = this.#highSurrogate + chunk;
    const last = text.length - 1;
    this.#highSurrogate = '';
    for (let i = 0; i <= last; i++) {
      const code = text.charCodeAt(i);
      if (!isHighSurrogate(code)) this.#read(code);
      else if (i === last) this.#highSurrogate = text[i]!;
      else {
        const point = text.codePointAt(i)!;
        this.#read(point);
        if (point === code) continue;
        this.#read(-point);
        i++;
      }
    }
    if (this.#state.threads.length) this.#take(this.#automaton.next(this.#state, Input.ChunkEnd));
  }

  /** Decides all the text so far. What is pushed next is a new text. */
  end(): void {
    if (this.#highSurrogate) this.#read(this.#highSurrogate.charCodeAt(0));
    this.#highSurrogate = '';
    this.#take(this.#automaton.next(this.#state, Input.TextEnd));
    this.#state = this.#automaton.start();
  }

  /** Like `end`, but where the new text completes a match that this one began, that rest is a match too. */
  interrupt(): void {
    const { threads } = this.#state;
    this.end();
    if (this.#matches.length) return;
    this.#state = this.#automaton.start(threads);
    this.#starts = threads.map(() => this.#offset);
  }

  /** Removes and gives the matches before `decided`. */
  takeMatches(): readonly Match[] {
    const matches = this.#matches;
    const { decided } = this;
    let count = 0;
    while (count < matches.length && matches[count]!.end <= decided) count++;
    return count ? matches.splice(0, count) : NO_MATCHES;
  }

  #read(input: number): void {
    const transition = this.#automaton.next(this.#state, input);
    this.#take(this.#mayBegin ? transition : this.#automaton.withoutNewThreads(transition));
    this.#offset++;
  }

  #take({ state, sources, match }: Transition): void {
    const starts = this.#starts;
    this.#state = state;
    if (match) this.#addMatch(starts[match.source]!, match.rule);
    if (!sources.length) return;
    const next = this.#spareStarts;
    for (let i = 0; i < sources.length; i++)
      next[i] = sources[i] === NEW_THREAD ? this.#offset : starts[sources[i]!]!;
    this.#starts = next;
    this.#spareStarts = starts;
  }

  #addMatch(start: number, rule: number): void {
    const matches = this.#matches;
    while (matches.length && matches[matches.length - 1]!.end > start) matches.pop();
    // After an interruption, the rest of a match may be nothing.
    if (start < this.#offset) matches.push({ start, end: this.#offset, rule });
  }
}
