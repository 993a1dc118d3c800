import { Char, isSpace } from '../../../common/chars.js';
import { Nesting } from '../../json/nesting.js';
import { type Shape, Type } from '../../json/shape.js';
import { Look } from '../../text/look-ahead.js';
import { unclosedReasoning } from '../definition.js';
import { LoneClosers, type ReasoningMatcher, type ReasoningTag } from '../reasoning.js';
import type { SourceText } from '../source-text.js';
import type { FormatProblem } from '../types.js';
import { Candidate } from './candidate.js';
import { matchOpening, Place } from './openings.js';
import type { ValueBuilder } from './value-builder.js';

/** Decides which of the candidates are shown, and which count. */
export interface Collector {
  /** Where a candidate is to be built. It is asked again after a misreading. */
  builderFor(candidate: Candidate): ValueBuilder;
  /** True if it is kept. */
  whole(candidate: Candidate): boolean;
  /** It has a fault, or the text has ended within it. */
  broken(candidate: Candidate): void;
  /** It was only prose. */
  dropped(candidate: Candidate): void;
  /** All so far was the model's reasoning. */
  discardAll(): void;
}

const enum Mode {
  Value,
  Prose,
  Reasoning,
  /** After a candidate that must end its line. */
  LineEnd,
  /** In the rest of a broken value. */
  Broken,
  /** The text is past a limit, and is not looked at. */
  Over,
}

/** These limits keep time linear. The first counts the brackets and lines that were looked into for nothing. */
const MAX_ATTEMPTS = 100_000;
const MAX_REREADINGS = 4;
const FENCE = /(?:`{3,16}|~{3,16})(?:[a-z][\w+#.-]{0,23})?|`{1,2}|~{1,2}/iy;
const SKIP_LENGTH = 64;

/** Finds the JSON values in a reply, among its prose, fences and reasoning. */
export class ValueFinder {
  /** Where the text after the model's reasoning begins. */
  contentStart = 0;
  readonly #shape: Shape;
  readonly #reasoning: ReasoningMatcher;
  readonly #source: SourceText;
  readonly #collector: Collector;
  /** Any number of values may follow one another. */
  readonly #isLines: boolean;
  #mode = Mode.Prose;
  #place = Place.ReplyStart;
  /** The text that could not yet be decided on. */
  #undecided = '';
  #candidate: Candidate | undefined;
  #nesting: Nesting | undefined;
  #closer = '';
  #hasValue = false;
  readonly #loneClosers: LoneClosers;
  /** While a scan runs: the end of the source, the position in it, and whether no more will come. */
  #text = '';
  #at = 0;
  #isEnd = false;
  #rewound = 0;
  #attempts = 0;
  #rereadings = 0;

  constructor(
    shape: Shape,
    reasoning: ReasoningMatcher,
    source: SourceText,
    collector: Collector,
    isLines = false,
  ) {
    this.#isLines = isLines;
    this.#shape = shape;
    this.#reasoning = reasoning;
    this.#source = source;
    this.#loneClosers = new LoneClosers(source);
    this.#collector = collector;
  }

  push(chunk: string): void {
    if (this.#mode !== Mode.Value || this.#undecided !== '')
      return this.#scan(this.#undecided + chunk, 0, false);
    const { tokenizer } = this.#candidate!;
    const used = tokenizer.read(chunk, 0, false, this.#source.length - chunk.length);
    if (used < chunk.length || tokenizer.hasEnded) this.#scan(chunk, used, false);
  }

  /** Gives the problem of the text as a whole, if it has one. */
  end(): FormatProblem | undefined {
    this.#scan(this.#undecided, 0, true);
    if (this.#mode === Mode.Reasoning) return unclosedReasoning(this.#source.length);
    if (this.#mode !== Mode.Over) return undefined;
    if (this.#candidate?.tokenizer.fault === 'tooDeep') return this.#candidate.problem;
    return {
      code: 'ambiguous_value',
      message: 'The text has too many brackets that hold no value.',
      offset: 0,
    };
  }

  #scan(text: string, from: number, isEnd: boolean): void {
    this.#text = text;
    this.#at = from;
    this.#isEnd = isEnd;
    while (this.#step());
    this.#undecided = this.#mode === Mode.Over ? '' : this.#text.slice(this.#at);
  }

  /** False when nothing more can be decided. */
  #step(): boolean {
    if (this.#mode === Mode.Value) return this.#readValue();
    if (this.#mode === Mode.LineEnd) return this.#readLineEnd();
    if (this.#mode === Mode.Over || this.#at === this.#text.length) return false;
    if (this.#mode === Mode.Prose) return this.#readProse();
    return this.#mode === Mode.Reasoning ? this.#readReasoning() : this.#readBroken();
  }

  get #offset(): number {
    return this.#source.length - this.#text.length;
  }

  get #followsWord(): boolean {
    const position = this.#offset + this.#at;
    return /\w/.test(this.#source.slice(position - 1, position));
  }

  #readProse(): boolean {
    const text = this.#text;
    const at = this.#at;
    const code = text.charCodeAt(at);
    if (isSpace(code) || (code === Char.Comma && this.#place === Place.LineStart)) {
      if (code === Char.LineFeed && this.#place === Place.MidLine) this.#place = Place.LineStart;
      return this.#advance(1);
    }
    if (code === Char.Backtick || code === Char.Tilde) return this.#readFence();
    const tag = this.#reasoning.match(text, at);
    if (tag === Look.More && !this.#isEnd) return false;
    if (typeof tag === 'object') return tag.opens ? this.#readOpener(tag) : this.#readCloser(tag);

    const isBracket = code === Char.OpenBrace || code === Char.OpenBracket;
    if (!isBracket && this.#place === Place.MidLine) return this.#advance(1);
    const opening = matchOpening(text, at, this.#place, this.#shape, this.#isEnd, this.#isLines);
    if (opening === Look.More) return false;
    if (opening !== Look.No && opening.mayBeIndex && this.#followsWord) opening.isMention = true;
    if (opening !== Look.No)
      return this.#begin(new Candidate(opening, this.#place, this.#offset + at, this.#source));
    if (isBracket) this.#countAttempt();
    this.#place = Place.MidLine;
    return this.#advance(1);
  }

  /** A value may follow a fence directly, wherever that stands. */
  #readFence(): boolean {
    FENCE.lastIndex = this.#at;
    const length = FENCE.exec(this.#text)![0].length;
    if (this.#at + length === this.#text.length && !this.#isEnd) return false;
    if (length > 2 && this.#place === Place.MidLine) this.#place = Place.LineStart;
    return this.#advance(length);
  }

  #readOpener({ text, closer }: ReasoningTag): boolean {
    if (this.#place === Place.MidLine || this.#hasValue) {
      this.#loneClosers.passOpener();
      this.#place = Place.MidLine;
    } else {
      this.#mode = Mode.Reasoning;
      this.#closer = closer;
    }
    return this.#advance(text.length);
  }

  #readCloser({ text }: ReasoningTag): boolean {
    const end = this.#at + text.length;
    const after = this.#text.slice(end, end + 2) + (this.#isEnd ? '\n' : '');
    const isLone = this.#loneClosers.passCloser(this.#offset + this.#at, after);
    if (isLone === Look.More) return false;
    this.#place = Place.MidLine;
    this.#advance(text.length);
    if (isLone) this.#endReasoning();
    return true;
  }

  #readReasoning(): boolean {
    const found = this.#text.indexOf(this.#closer, this.#at);
    this.#at =
      found < 0 ? Math.max(this.#at, this.#text.length - this.#closer.length) : found + this.#closer.length;
    if (found >= 0) this.#endReasoning();
    return found >= 0;
  }

  #endReasoning(): void {
    this.#mode = Mode.Prose;
    this.#place = Place.ReplyStart;
    this.#hasValue = false;
    this.contentStart = this.#offset + this.#at;
    this.#collector.discardAll();
  }

  #begin(candidate: Candidate, heldUntil?: number): boolean {
    this.#candidate = candidate;
    this.#mode = Mode.Value;
    candidate.begin(this.#collector.builderFor(candidate), heldUntil);
    return true;
  }

  #readValue(): boolean {
    const candidate = this.#candidate!;
    const { tokenizer, opening } = candidate;
    this.#at = tokenizer.read(this.#text, this.#at, this.#isEnd, this.#offset);
    if (!tokenizer.hasEnded && !this.#isEnd) return false;
    candidate.end = this.#offset + this.#at;
    if (tokenizer.fault === 'misread') {
      this.#moveTo(candidate.start);
      return this.#begin(candidate, ++this.#rereadings > MAX_REREADINGS ? Infinity : candidate.end);
    }
    if (tokenizer.fault === 'tooDeep') this.#mode = Mode.Over;
    else if (!tokenizer.isDone) this.#giveUp(candidate);
    else if (opening.mustEndLine && !opening.isMention) this.#mode = Mode.LineEnd;
    else this.#take(candidate);
    return true;
  }

  #readLineEnd(): boolean {
    const character = this.#text.charAt(this.#at);
    if (/[^\S\n]/.test(character)) return this.#advance(1);
    const ahead = this.#text.slice(this.#at, this.#at + 2);
    if ((ahead === '' || ahead === '<') && !this.#isEnd) return false;
    const candidate = this.#candidate!;
    // A closing tag, or a token that ends the turn, may follow too.
    if (/^($|[\n`]|<[^\s\d=])/.test(ahead)) this.#take(candidate);
    else if (candidate.opening.type === Type.List) this.#drop(candidate, candidate.end);
    else this.#drop(candidate, candidate.start + 1);
    return true;
  }

  #take(candidate: Candidate): void {
    if (candidate.opening.isMention || candidate.isDeclaration) return this.#drop(candidate, candidate.end);
    this.#mode = Mode.Prose;
    this.#place = Place.LineStart;
    this.#hasValue = true;
    if (!this.#collector.whole(candidate)) this.#countAttempt();
  }

  #drop(candidate: Candidate, resumeAt: number): void {
    this.#collector.dropped(candidate);
    this.#resume(Mode.Prose, resumeAt);
  }

  /** The text of a candidate that did not close is read again: as prose, or to find where it ends. */
  #giveUp(candidate: Candidate): void {
    const { opening, start, builder } = candidate;
    if (candidate.wasProse) return this.#drop(candidate, start + 1);
    if (!opening.isMention) this.#collector.broken(candidate);
    if (opening.type < Type.List) return this.#resume(Mode.Prose, candidate.end);
    this.#nesting = new Nesting(opening.type === Type.List ? Char.OpenBracket : Char.OpenBrace);
    this.#resume(opening.mayBeProse && !builder.hasInnerContainer ? Mode.Prose : Mode.Broken, start + 1);
  }

  /** Nothing in a broken value counts, except a closer of reasoning that cannot be the text of a string. */
  #readBroken(): boolean {
    const text = this.#text;
    const nesting = this.#nesting!;
    let next = this.#at;
    while (
      next < text.length &&
      next < this.#at + SKIP_LENGTH &&
      !this.#reasoning.initials.includes(text[next]!)
    )
      next++;
    if (next === this.#at) {
      const tag = this.#reasoning.match(text, next);
      const end = typeof tag === 'object' && !tag.opens ? next + tag.text.length : undefined;
      if ((tag === Look.More || end === text.length) && !this.#isEnd) return false;
      if (end !== undefined && (!nesting.isQuoted || /[\r\n]/.test(text.charAt(end)))) {
        this.#at = end;
        this.#endReasoning();
        return true;
      }
      next++;
    }
    const closer = nesting.find(text, this.#at, next);
    this.#at = closer < 0 ? next : closer + 1;
    if (closer >= 0) this.#mode = Mode.Prose;
    return true;
  }

  #resume(mode: Mode, position: number): void {
    const reached = this.#offset + this.#at;
    this.#rewound += reached - position;
    this.#mode = this.#rewound > 3 * reached ? Mode.Over : mode;
    this.#place = Place.MidLine;
    this.#moveTo(position);
    this.#countAttempt();
  }

  #moveTo(position: number): void {
    if (position < this.#offset) this.#text = this.#source.slice(position);
    this.#at = position - this.#offset;
  }

  #advance(length: number): true {
    this.#at += length;
    return true;
  }

  #countAttempt(): void {
    if (++this.#attempts > MAX_ATTEMPTS) this.#mode = Mode.Over;
  }
}
