import { Char, isSpace } from '../../common/chars.js';
import { Look } from './look-ahead.js';

/** The readable rules that a table learns from. They must be pure. */
export interface Lexicon<Mark> {
  /** Every character that a mark can hold, other than white space, ASCII punctuation and digits as such. */
  readonly letters: string;
  /** The mark that begins at `from`. A mode says which marks count, and a place what came before. */
  match(text: string, from: number, mode: number, place: number): Mark | Look;
  placeAfter(place: number, code: number): number;
  /** Its marks are plain data, and hold nothing of their text or position, so a table may keep them. */
  readonly hasReusableMarks?: boolean;
}

/** A negative move is the complement of a kept mark's index. */
export const enum Move {
  Unlearned = 0,
  /** Something matches here, or the table has no room to say: ask the lexicon. */
  Ask = 1,
  /** This and all above are states. */
  FirstState = 2,
}

/** A row has a column for each ASCII character, and for each class of the others. */
export const enum Row {
  Bits = 8,
}
const enum Column {
  Ordinary = 0x80,
  Space,
  /** A carriage return's own column stays unlearned, so that a token with one never takes the short way. */
  Return,
  FirstLetter,
  /** For letters past the row's width. It is never learned. */
  Overflow = 0xff,
}
const PLACES = 128;
const ROOT_SLOTS = 1021;
/** States that hold text are capped in number and in length. The others are few: a mode and a place. */
const MAX_HOLDING_STATES = 1024;
export const MAX_HELD = 24;

/**
 * Caches a lexicon's results as they are needed, so that text in which nothing matches costs one look-up a character.
 * A state is a mode, a place, and the text since that place which could still begin a mark.
 */
export class StateTable<Mark> {
  readonly lexicon: Lexicon<Mark>;
  /** The `Move` from each state, by column. */
  moves = new Int16Array(32 << Row.Bits);
  /** The column of each character past ASCII, or 0 until it has been met. */
  readonly columns = new Uint8Array(0x10000);
  /** For each state, the length of the text that it holds, the place where that text begins, and the mode. */
  readonly held = [0, 0];
  readonly places = [0, 0];
  readonly modes = [0, 0];
  readonly marks: Mark[] = [];
  readonly #markMoves = new Map<string, number>();
  readonly #texts = ['', ''];
  readonly #roots = new Map<number, number>();
  /** Recent roots, as a key and a state in each slot. A root is wanted after every mark, and a `Map` is slower. */
  readonly #recentRoots = new Int32Array(2 * ROOT_SLOTS).fill(-1);
  readonly #holding = new Map<string, number>();
  #nextColumn: number = Column.FirstLetter;

  constructor(lexicon: Lexicon<Mark>) {
    this.lexicon = lexicon;
  }

  get isFull(): boolean {
    return this.#holding.size >= MAX_HOLDING_STATES;
  }

  /** Itself, or a new table if odd texts have filled this one. */
  withRoom(): StateTable<Mark> {
    return this.isFull ? new StateTable(this.lexicon) : this;
  }

  /** The state that holds nothing. */
  root(mode: number, place: number): number {
    const key = mode * PLACES + place;
    const slot = 2 * (key % ROOT_SLOTS);
    if (this.#recentRoots[slot] === key) return this.#recentRoots[slot + 1]!;
    let state = this.#roots.get(key);
    if (state === undefined) this.#roots.set(key, (state = this.#add(mode, place, '')));
    this.#recentRoots.set([key, state], slot);
    return state;
  }

  /** Works out a move that is `Unlearned`, or that was looked up before its character had a column. */
  learn(state: number, code: number): number {
    const ascii = code === Char.Return ? Column.Return : code;
    const column = code < 0x80 ? ascii : (this.columns[code] ||= this.#classify(code));
    const cell = (state << Row.Bits) | column;
    // `moves` is read only afterwards, since a new state may replace it.
    const move = this.moves[cell] || (column === Column.Overflow ? Move.Ask : this.#follow(state, code));
    // Column 0 stands for every character that has none yet, so it stays unlearned.
    if (column !== 0) this.moves[cell] = move;
    return move;
  }

  #classify(code: number): number {
    if (this.lexicon.letters.includes(String.fromCharCode(code)))
      return Math.min(this.#nextColumn++, Column.Overflow);
    return isSpace(code) ? Column.Space : Column.Ordinary;
  }

  #follow(state: number, code: number): number {
    const { lexicon } = this;
    const mode = this.modes[state]!;
    const character = String.fromCharCode(code);
    // All digits share their states, or each numbered line would take its own.
    const isAnyDigit = code >= Char.Zero && code <= Char.Nine && !/\d/.test(lexicon.letters);
    const text = this.#texts[state]! + (isAnyDigit ? '0' : character);
    let place = this.places[state]!;
    for (let from = 0; from < text.length; from++) {
      const mark = lexicon.match(text, from, mode, place);
      if (mark === Look.More) return this.#hold(mode, place, text.slice(from));
      if (mark !== Look.No) return from === 0 && lexicon.hasReusableMarks ? this.#keep(mark) : Move.Ask;
      place = lexicon.placeAfter(place, text.charCodeAt(from));
    }
    return this.root(mode, place);
  }

  #keep(mark: Mark): number {
    const key = JSON.stringify(mark);
    if (!this.#markMoves.has(key)) this.#markMoves.set(key, ~(this.marks.push(mark) - 1));
    return this.#markMoves.get(key)!;
  }

  #hold(mode: number, place: number, text: string): number {
    const key = `${mode * PLACES + place} ${text}`;
    if (!this.#holding.has(key) && !this.isFull && text.length <= MAX_HELD) {
      this.#holding.set(key, this.#add(mode, place, text));
    }
    return this.#holding.get(key) ?? Move.Ask;
  }

  #add(mode: number, place: number, text: string): number {
    const state = this.held.push(text.length) - 1;
    this.places.push(place);
    this.modes.push(mode);
    this.#texts.push(text);
    if (state << Row.Bits === this.moves.length) {
      const moves = new Int16Array(this.moves.length * 2);
      moves.set(this.moves);
      this.moves = moves;
    }
    return state;
  }
}
