import type { Nfa } from './nfa.js';

/**
 * An input is one code unit. The high half of a surrogate pair is given as the pair's code point, and the low half as
 * its negative, so that patterns with and without the flag `u` can run together.
 */
export const enum Input {
  /** No more text has come yet. Whatever does not depend on the next character is decided. */
  ChunkEnd = -1,
  TextEnd = -2,
}

/** The source of a thread that begins at the character being read. */
export const NEW_THREAD = -1;
/** In array slots, roughly. Past this, states are computed each time, which is slower and still linear. */
const MAX_CACHE_SIZE = 1_000_000;
const TABLE_SIZE = 0x80 - Input.TextEnd;
const OBJECT_SIZE = 24;

export interface State {
  /**
   * The partial matches in progress, the preferred first. A thread is twice the index of its node, plus one while it
   * is in an iteration that has matched nothing yet.
   */
  readonly threads: readonly number[];
  /** A character that every assertion takes as it does the one before. Empty at the start of the text. */
  readonly previous: string;
  /** The known transitions of a cached state: by `input - Input.TextEnd` for ASCII and the two ends, and the rest. */
  readonly table: (Transition | undefined)[] | undefined;
  others: Map<number, Transition> | undefined;
}

export interface Transition {
  readonly state: State;
  /** For each thread of `state`, the index of the thread that it continues, or `NEW_THREAD`. */
  readonly sources: readonly number[];
  /** The thread whose match ends just before the input. It overrules every match that ends after its start. */
  readonly match: { source: number; rule: number } | undefined;
}

function representativeOf(unit: string): string {
  if (/\w/.test(unit)) return 'a';
  // Two more letters are word characters under the flags `iu`.
  if (/\w/iu.test(unit)) return 'ſ';
  return /./.test(unit) ? ' ' : '\n';
}

/**
 * Runs all the threads of an NFA in step, and caches what it computes as a DFA.
 *
 * A match does not end the search: preferred threads run on and may overrule it, while new ones look for the next match.
 * So no text is read twice. Of two threads at one node only the preferred is kept, since it would overrule the other.
 */
export class Automaton {
  readonly #nfa: Nfa;
  readonly #states = new Map<string, State>();
  #cacheSize = 0;
  /** By thread: the number of the latest transition that reached it. */
  readonly #visited: Float64Array;
  #transitions = 0;

  constructor(nfa: Nfa) {
    this.#nfa = nfa;
    this.#visited = new Float64Array(2 * nfa.nodes.length);
  }

  /** The state at the start of a text. A full cache is emptied here, so that one odd text does not slow all later ones. */
  start(threads: readonly number[] = []): State {
    if (this.#cacheSize > MAX_CACHE_SIZE) {
      this.#states.clear();
      this.#cacheSize = 0;
    }
    return this.#stateOf(threads, '');
  }

  next(state: State, input: number): Transition {
    const isInTable = input >= Input.TextEnd && input < 0x80;
    const known = isInTable ? state.table?.[input - Input.TextEnd] : state.others?.get(input);
    if (known) return known;
    const transition = this.#compute(state, input);
    // Every other transition is computed from those of a state with no thread, so those have room of their own.
    const room = state.threads.length ? MAX_CACHE_SIZE : 2 * MAX_CACHE_SIZE;
    if (!state.table || this.#cacheSize > room) return transition;
    this.#cacheSize += OBJECT_SIZE + transition.sources.length;
    if (isInTable) state.table[input - Input.TextEnd] = transition;
    else (state.others ??= new Map()).set(input, transition);
    return transition;
  }

  /** The same transition, where no match may begin at its input. */
  withoutNewThreads(transition: Transition): Transition {
    const { state, sources, match } = transition;
    const count = sources.indexOf(NEW_THREAD);
    if (count < 0) return transition;
    const threads = state.threads.slice(0, count);
    return { state: this.#stateOf(threads, state.previous), sources: sources.slice(0, count), match };
  }

  #compute({ threads: before, previous }: State, input: number): Transition {
    const { nodes, start } = this.#nfa;
    const visited = this.#visited;
    const visit = ++this.#transitions;
    const isChunkEnd = input === Input.ChunkEnd;
    const character = isChunkEnd || input === Input.TextEnd ? '' : String.fromCodePoint(Math.abs(input));
    const unit = character.charAt(input < 0 ? 1 : 0);
    const threads: number[] = [];
    const sources: number[] = [];
    const stack: number[] = [];
    let match: Transition['match'];

    const keep = (thread: number, source: number): void => {
      threads.push(thread);
      sources.push(source);
    };
    /** Follows a thread through each of its choices in order, until one is a match. */
    const follow = (first: number, source: number): void => {
      for (let thread: number | undefined = first; thread !== undefined; thread = stack.pop()) {
        if (visited[thread] === visit) continue;
        visited[thread] = visit;
        const index = thread >> 1;
        const isEmpty = thread & 1;
        const node = nodes[index]!;
        switch (node.type) {
          case 'character':
            if (isChunkEnd) keep(thread, source);
            else if (!unit) break;
            else if (!node.isUnicode || character === unit) {
              if (node.accepts(unit)) keep(2 * node.next, source);
            } else if (input > 0 && node.accepts(character)) keep(2 * (index - 1), source);
            break;
          case 'lowSurrogate':
            keep(2 * node.next, source);
            break;
          case 'assertion':
            if (isChunkEnd) keep(thread, source);
            else if (node.holds(previous, unit)) stack.push(2 * node.next + isEmpty);
            break;
          case 'choice':
            for (let i = node.targets.length - 1; i >= 0; i--) stack.push(2 * node.targets[i]! + isEmpty);
            break;
          case 'iterationStart':
            stack.push(2 * node.next + 1);
            break;
          case 'iterationEnd':
            if (!isEmpty) stack.push(2 * node.next);
            break;
          case 'match':
            match = { source, rule: node.rule };
            stack.length = 0;
        }
      }
    };

    for (let source = 0; source < before.length && !match; source++) follow(before[source]!, source);
    if (!unit) return { state: this.#stateOf(threads, previous), sources, match };
    if (!before.length) {
      follow(2 * start, NEW_THREAD);
      return { state: this.#stateOf(threads, representativeOf(unit)), sources, match };
    }
    // Trying the start of every rule is costly in a long list, so the cached result is used.
    const begun = this.next(this.#stateOf([], previous), input).state;
    for (const thread of begun.threads) keep(thread, NEW_THREAD);
    return { state: this.#stateOf(threads, begun.previous), sources, match };
  }

  #stateOf(threads: readonly number[], previous: string): State {
    // The states with no thread are always found, and lead back into the cache.
    if (threads.length && this.#cacheSize > MAX_CACHE_SIZE)
      return { threads, previous, table: undefined, others: undefined };
    const key = threads.length ? threads.join() + previous : previous;
    let state = this.#states.get(key);
    if (!state) {
      state = { threads, previous, table: Array.from({ length: TABLE_SIZE }), others: undefined };
      this.#states.set(key, state);
      this.#cacheSize += TABLE_SIZE + OBJECT_SIZE + 2 * threads.length;
    }
    return state;
  }
}
