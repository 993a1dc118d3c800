import type { StepOptions } from '../options.js';
import type { Fault } from '../problems.js';
import type { Grammar, Sink } from '../sink.js';
import { Scanner } from '../text/scanner.js';
import { StateTable } from '../text/state-table.js';
import { END_TOKENS } from '../text/tokens.js';
import { BULLETS } from './labels.js';
import { type Mark, matchMark } from './marks.js';
import { placeAfter, WIDE_STOPS } from './places.js';
import { Sections } from './sections.js';
import type { Vocabulary } from './vocabulary.js';

/** ReAct's labels, or with `labels: false` only prose and reasoning. */
export class LabelGrammar implements Grammar {
  readonly #sink: Sink;
  readonly #sections: Sections;
  readonly #scanner: Scanner<Mark>;

  constructor(sink: Sink, vocabulary: Vocabulary, options: StepOptions) {
    this.#sink = sink;
    this.#sections = new Sections(sink, vocabulary, options);
    this.#scanner = new Scanner(tableOf(vocabulary), this.#sections);
  }

  push(chunk: string, offset: number): void {
    this.#scanner.push(chunk, offset);
  }

  interrupt(offset: number): void {
    this.#decide(offset);
    if (this.#sink.hasAnswer || this.#sink.isOver) return;
    this.#sections.interrupt();
    this.#scanner.reset();
  }

  end(offset: number): Fault {
    this.#decide(offset);
    return this.#sections.end();
  }

  /** A blank line decides every look-ahead, and is trimmed from every value. */
  #decide(offset: number): void {
    if (this.#scanner.undecidedLength > 0) this.#scanner.push('\n\n', offset);
  }
}

/** A table that odd text has filled serves the parsers that have it, and later ones get a new one. */
function tableOf(vocabulary: Vocabulary): StateTable<Mark> {
  const { labels, reasoningTags, table } = vocabulary;
  if (table) return (vocabulary.table = table.withRoom()) as StateTable<Mark>;
  const words = labels.flatMap(({ exact, lower, upper }) => [...exact, ...lower, ...upper]);
  return (vocabulary.table = new StateTable<Mark>({
    letters: `${String.fromCharCode(...words)}${[reasoningTags, END_TOKENS, WIDE_STOPS, BULLETS].join()}：、\xa0\ufeff`,
    // A mark's `end` counts from its start, so that it fits wherever the same text stands.
    match: (text, from, mode, place) => matchMark(vocabulary, text.slice(from), 0, mode, place),
    hasReusableMarks: true,
    placeAfter,
  }));
}
