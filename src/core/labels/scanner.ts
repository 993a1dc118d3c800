import { Char, isHighSurrogate, isSpace } from '../../common/chars.js';
import { invalid, StepstreamError } from '../../common/errors.js';
import type { Listener, ParseOptions, Step, StepParser } from '../../protocol/step.js';
import { checkOptions } from '../options.js';
import { StepBuilder } from '../step-builder.js';
import type { Field } from '../text/field.js';
import { Look, matchLineEnd, matchWord } from '../text/look-ahead.js';
import { matchFence } from './fences.js';
import { type LabelMatch, matchInlineLabel, matchLineLabel } from './labels.js';
import { Section, Sections } from './sections.js';
import { Kind, type Label, Stop, vocabularyFor } from './vocabulary.js';

/** Up to this many characters, a loop is faster than a call into a regular expression. */
const SHORT_RUN = 12;

/** What the next visible character would be the first of. */
const enum Edge {
  None,
  Value,
  Line,
}

/**
 * Cuts pushed text into content, labels and fences.
 *
 * Every decision is a bounded look-ahead from one position. If the text runs out first, those few characters
 * wait in `#undecided`, so no decision can depend on where a chunk ended.
 */
export class Scanner implements StepParser {
  readonly builder: StepBuilder;
  readonly #sections: Sections;
  readonly #labels: Label[];
  readonly #stopTable: Uint8Array;
  readonly #nextStop: RegExp;
  readonly #maxLength: number;
  readonly #startsInReasoning: boolean;
  #length = 0;
  #undecided = '';
  #edge = Edge.Line;
  #indent = 0;
  #isAtStart = true;
  #isEnded = false;
  /** The field that a chunk with none of `#flowStops` can go straight to. */
  #flow: Field | undefined;
  #flowStops = 0;

  constructor(listener: Listener | undefined, options: ParseOptions = {}) {
    const { labels, stops, nextStop, names } = vocabularyFor(options.labels);
    this.#maxLength = checkOptions(options);
    this.#labels = labels;
    this.#stopTable = stops;
    this.#nextStop = nextStop;
    this.#startsInReasoning = options.start === 'reasoning';
    this.builder = new StepBuilder(listener, options.until, names);
    this.#sections = new Sections(this.builder, options.start === 'thought');
  }

  get length(): number {
    return this.#length;
  }

  push(chunk: string): void {
    const field = this.#flow;
    if (field !== undefined && typeof chunk === 'string') {
      const table = this.#stopTable;
      let stops = 0;
      let code: number = Char.Space;
      for (let i = 0; i < chunk.length; i++) stops |= table[(code = chunk.charCodeAt(i)) & 255]!;
      const length = this.#length + chunk.length;
      const endsWhole = code > Char.Space && (code < 0x80 || !(isSpace(code) || isHighSurrogate(code)));
      if (!(stops & this.#flowStops) && endsWhole && length <= this.#maxLength) {
        this.#length = length;
        field.last = code;
        field.emit(chunk);
        return;
      }
    }
    this.#pushAny(chunk);
  }

  end(): Step {
    this.#isEnded = true;
    this.#checkLength();
    this.#decide();
    return this.#sections.end(this.#length);
  }

  /** Ends the current section, because something other than text comes next. */
  interrupt(): void {
    this.#decide();
    if (this.builder.hasAnswer || this.builder.settled) return;
    this.#sections.interrupt();
    this.#isAtStart = false;
    this.#edge = Edge.Line;
  }

  /** Counts text that reaches the step by another way towards the length limit. */
  count(length: number): void {
    this.#length += length;
    this.#checkLength();
  }

  #pushAny(chunk: string): void {
    if (typeof chunk !== 'string') throw invalid(`A chunk must be a string, not ${typeof chunk}`);
    if (this.#isEnded) throw new StepstreamError('parser_ended', 'push() was called after end()');
    this.#checkLength();
    const room = this.#maxLength - this.#length;
    const offset = this.#length - this.#undecided.length;
    this.#length += chunk.length;
    // The text within the limit is read first: the step may end there, as it would in smaller chunks.
    const text = chunk.length > room ? chunk.slice(0, room) : chunk;
    this.#scan(this.#undecided.length ? this.#undecided + text : text, offset);
    this.#checkLength();

    if (this.#edge || this.#undecided.length || this.#isOver) return;
    const sections = this.#sections;
    const { reader } = sections;
    const field = reader ? reader.field : sections.field;
    if (field.isFlowing && (!reader || reader.isInString)) {
      this.#flow = field;
      this.#flowStops = Stop.Return | (reader ? Stop.Line | Stop.Quote : sections.stops);
    }
  }

  get #isOver(): boolean {
    return this.builder.settled !== undefined || this.builder.isAnswered;
  }

  #checkLength(): void {
    if (this.#length > this.#maxLength && !this.builder.settled) {
      throw new StepstreamError('too_long', `The text is longer than maxLength (${this.#maxLength})`);
    }
  }

  /** A blank line decides every look-ahead, and is trimmed from every value. */
  #decide(): void {
    this.#flow = undefined;
    if (this.#undecided) this.#scan(`${this.#undecided}\n\n`, this.#length - this.#undecided.length);
  }

  #scan(text: string, offset: number): void {
    this.#flow = undefined;
    this.#undecided = '';
    let i = 0;
    while (i < text.length && !this.#undecided.length && !this.#isOver) {
      i = this.#edge ? this.#scanEdge(text, i, offset) : this.#scanLine(text, i, offset);
    }
  }

  /** Reads white space, then whatever only the start of a line or a value can hold. */
  #scanEdge(text: string, from: number, offset: number): number {
    const sections = this.#sections;
    let i = from;
    let code = 0;
    for (; i < text.length && isSpace((code = text.charCodeAt(i))); i++) {
      if (code === Char.LineFeed) {
        this.#edge = Edge.Line;
        this.#indent = 0;
        if (sections.closer === '**') sections.closer = '';
      } else if (this.#edge === Edge.Line && code !== 0xfeff) {
        this.#indent++;
      }
    }
    if (i > from) sections.content(text, from, i);
    if (i === text.length) return i;

    if (this.#isAtStart) {
      const end = matchWord(text, i, '<think>');
      if (end === Look.More) return this.#wait(text, i);
      this.#isAtStart = false;
      if (end !== Look.No || this.#startsInReasoning) {
        sections.openReasoning();
        this.#edge = Edge.None;
        return Math.max(i, end);
      }
    }

    if (code === Char.Backtick && sections.stops & Stop.Line) {
      const fence = matchFence(text, i, sections.awaitsValue);
      if (fence === Look.More) return this.#wait(text, i);
      if (fence !== Look.No) {
        this.#edge = Edge.Value;
        return sections.fence(fence, text, i) ? fence.end : this.#wait(text, i);
      }
    } else if (this.#edge === Edge.Line && this.#stopTable[code & 255]! & Stop.LineLabel) {
      const kinds = sections.lineKinds(this.#indent);
      const label = kinds ? matchLineLabel(text, i, this.#labels, kinds, sections.lineStyles) : Look.No;
      if (label !== Look.No) return this.#takeLabel(label, text, i, offset);
    }
    this.#edge = Edge.None;
    return i;
  }

  /** Reads content up to the line's end, or to a label or a closing mark within it. */
  #scanLine(text: string, from: number, offset: number): number {
    const sections = this.#sections;
    const { stops, section } = sections;
    let start = from;

    for (let i = stops ? from : text.length; ; i++) {
      i = this.#findStop(text, i, stops);
      const isLineEnd = i < text.length && text.charCodeAt(i) === Char.LineFeed && stops & Stop.Line;
      let closerEnd: number = Look.No;
      if (i < text.length && !isLineEnd) {
        if (sections.closer) closerEnd = this.#matchCloser(text, i);
        // A first look, which only saves cutting the content at every capital letter.
        if (
          i > start &&
          closerEnd === Look.No &&
          matchInlineLabel(text, i, this.#labels, Kind.Inline) === Look.No
        )
          continue;
      }

      // Whether the match counts depends on the text before it.
      if (i > start) start = sections.content(text, start, i);
      if (i === text.length || sections.section !== section) return start;
      if (isLineEnd) {
        this.#edge = Edge.Line;
        return i;
      }
      if (closerEnd !== Look.No && !sections.reader?.isInside) {
        if (closerEnd === Look.More) return this.#wait(text, i);
        if (section === Section.Reasoning) {
          this.#edge = Edge.Line;
          this.#indent = 0;
        }
        sections.close();
        return closerEnd;
      }
      const label = matchInlineLabel(text, i, this.#labels, sections.inlineKinds);
      if (label !== Look.No) return this.#takeLabel(label, text, i, offset);
    }
  }

  #findStop(text: string, from: number, stops: number): number {
    const { length } = text;
    for (let i = from; i < length; i++) {
      if (this.#stopTable[text.charCodeAt(i) & 255]! & stops) return i;
      if (length - i > SHORT_RUN) {
        this.#nextStop.lastIndex = i + 1;
        if (!this.#nextStop.test(text)) break;
        i = this.#nextStop.lastIndex - 2;
      }
    }
    return length;
  }

  #matchCloser(text: string, from: number): number {
    const { closer, section } = this.#sections;
    const end = matchWord(text, from, closer);
    if (end < 0 || section === Section.Reasoning) return end;
    const lineEnd = matchLineEnd(text, end);
    return lineEnd < 0 ? lineEnd : end;
  }

  #takeLabel(label: LabelMatch | Look.More, text: string, from: number, offset: number): number {
    if (label === Look.More) return this.#wait(text, from);
    this.#edge = Edge.Value;
    this.#sections.label(label, text, from, offset + from, this.#indent);
    return label.end;
  }

  #wait(text: string, from: number): number {
    this.#undecided = text.slice(from);
    return from;
  }
}
