import { Char } from '../../common/chars.js';
import { Look } from './look-ahead.js';
import { MAX_HELD, Move, Row, type StateTable } from './state-table.js';

/** Where content goes as it is. */
export interface Flow {
  /** Whether `stream` may be called. */
  readonly isFlowing: boolean;
  /** Takes a token that has no carriage return, and ends with `last`. False if it must go to the consumer instead. */
  stream(token: string, last: number): boolean;
}

/** What a scanner hands its text to. */
export interface Consumer<Mark> {
  /** Which marks count now. Content may narrow it, but only a mark may widen it. */
  readonly mode: number;
  /** Where the text after a mark begins. */
  readonly place: number;
  readonly isOver: boolean;
  /** The field that content goes to as it is, if there is one. */
  readonly field: Flow | undefined;
  /** Takes text that holds no mark, was read in `mode`, and ends at `place`. */
  content(text: string, from: number, to: number, place: number, mode: number): void;
  /** Takes a mark at `from`, and gives the position after it, or a `Look` if it declines. `offset` is the text's own. */
  mark(mark: Mark, text: string, from: number, place: number, offset: number): number;
  /** A token that ends in white space, at `place`, has gone straight to the field. */
  passBlanks?(token: string, place: number): void;
  /** Text was like a mark for longer than the table can follow, and then was none. */
  noteLongMiss?(): void;
  /** The push is over, so what was written must go out. */
  flush(): void;
  /** A position, past `from` if possible, before which no mark begins and whose place does not depend on what came before. */
  skipAhead(text: string, from: number, place: number): number;
}

/** Text shorter than this is walked, which is cheaper than looking for somewhere to skip to. */
const LONG_TEXT = 24;
const WALK_AFTER_SKIP = 20;

/**
 * Cuts pushed text into content and marks.
 *
 * Every decision is a bounded look-ahead from one position. If the text runs out first, those few characters
 * wait in `#undecided`, so no decision can depend on where a chunk ended.
 */
export class Scanner<Mark> {
  readonly #table: StateTable<Mark>;
  readonly #consumer: Consumer<Mark>;
  #state: number;
  #undecided = '';
  /** While `#state` is `Move.Ask`: the state from which the undecided text is to be walked again. */
  #retryState = 0;
  /** The field that content can go straight to, since it is flowing and nothing is undecided. */
  #flow: Flow | undefined;

  constructor(table: StateTable<Mark>, consumer: Consumer<Mark>) {
    this.#table = table;
    this.#consumer = consumer;
    this.#state = table.root(consumer.mode, consumer.place);
  }

  push(chunk: string, offset: number): void {
    if (chunk.length > LONG_TEXT) return this.#scan(chunk, offset);
    const { moves, columns, held } = this.#table;
    let state = this.#state;
    let code = 0;
    for (let i = 0; i < chunk.length; i++) {
      code = chunk.charCodeAt(i);
      const move = moves[(state << Row.Bits) | (code < 0x80 ? code : columns[code]!)]!;
      if (move < Move.FirstState) return this.#scan(chunk, offset, i, state);
      state = move;
    }
    const field = this.#flow;
    if (field !== undefined && held[state] === 0 && field.stream(chunk, code)) {
      this.#state = state;
      if (code <= Char.Space) this.#consumer.passBlanks?.(chunk, this.#table.places[state]!);
    } else if (this.#state === Move.Ask) {
      this.#scan(chunk, offset);
    } else if (!this.#consumer.isOver) {
      this.#rest(this.#undecided + chunk, 0, state);
    }
  }

  get undecidedLength(): number {
    return this.#undecided.length;
  }

  /** Where the undecided text begins. */
  get place(): number {
    return this.#table.places[this.#state === Move.Ask ? this.#retryState : this.#state]!;
  }

  /** The text that could still begin a mark. `reset` must come before any more is pushed. */
  takeUndecided(): string {
    const text = this.#undecided;
    this.#undecided = '';
    return text;
  }

  /** Starts afresh, after the consumer was changed from outside. */
  reset(): void {
    this.#flow = undefined;
    this.#state = this.#table.root(this.#consumer.mode, this.#consumer.place);
  }

  /** The first `walked` characters of the chunk have led to `reached`. */
  #scan(chunk: string, chunkOffset: number, walked = 0, reached = this.#state): void {
    const table = this.#table;
    const consumer = this.#consumer;
    const text = this.#undecided + chunk;
    const offset = chunkOffset - this.#undecided.length;
    const isRetry = reached === Move.Ask;
    let state = isRetry ? this.#retryState : reached;
    let i = isRetry ? 0 : this.#undecided.length + walked;
    let start = 0;
    let skipFrom = 0;
    this.#flow = undefined;
    this.#undecided = '';

    while (!consumer.isOver) {
      if (text.length - i > LONG_TEXT && i >= skipFrom && table.held[state] === 0) {
        i = consumer.skipAhead(text, i, table.places[state]!);
        skipFrom = i + WALK_AFTER_SKIP;
      }
      const limit = text.length - i > LONG_TEXT ? i + WALK_AFTER_SKIP : text.length;
      const { moves, columns } = table;
      let move: number = Move.FirstState;
      let code = 0;
      for (; i < limit; i++, state = move) {
        code = text.charCodeAt(i);
        move = moves[(state << Row.Bits) | (code < 0x80 ? code : columns[code]!)]!;
        if (move < Move.FirstState) break;
      }
      if (i === text.length) return this.#rest(text, start, state);
      if (i === limit) continue;
      if (move === Move.Unlearned && (move = table.learn(state, code)) >= Move.FirstState) {
        state = move;
        i++;
        continue;
      }

      const from = i - table.held[state]!;
      const place = table.places[state]!;
      const mode = table.modes[state]!;
      const mark = move < 0 ? table.marks[~move]! : table.lexicon.match(text, from, mode, place);
      let end = mark as number;
      if (mark !== Look.No || i - from === MAX_HELD) {
        if (from > start) consumer.content(text, start, from, place, mode);
        start = from;
        if (mark === Look.No) consumer.noteLongMiss?.();
        else if (mark !== Look.More) end = consumer.mark(mark, text, from, place, offset);
      }
      if (end === Look.More) {
        this.#undecided = text.slice(from);
        this.#retryState = table.root(mode, place);
        this.#state = Move.Ask;
        return consumer.flush();
      }
      if (end === Look.No) state = table.root(mode, table.lexicon.placeAfter(place, text.charCodeAt(from)));
      else state = table.root(consumer.mode, consumer.place);
      i = end === Look.No ? from + 1 : (start = end);
      if (consumer.mode !== mode) skipFrom = i;
    }
  }

  /** The text is used up, in `state`. */
  #rest(text: string, start: number, state: number): void {
    const consumer = this.#consumer;
    const table = this.#table;
    const held = table.held[state]!;
    const end = text.length - held;
    this.#undecided = held === 0 ? '' : end === 0 ? text : text.slice(end);
    const place = table.places[state]!;
    if (end > start) consumer.content(text, start, end, place, table.modes[state]!);
    consumer.flush();
    this.#state =
      held === 0 && consumer.mode !== table.modes[state] ? table.root(consumer.mode, place) : state;
    const field = held === 0 ? consumer.field : undefined;
    this.#flow = field?.isFlowing ? field : undefined;
  }
}
