import { Char } from '../../common/chars.js';
import { readsLabels, type StepOptions } from '../options.js';
import type { Fault } from '../problems.js';
import type { Sink } from '../sink.js';
import { Field } from '../text/field.js';
import { Look, matchLineEnd } from '../text/look-ahead.js';
import type { Consumer } from '../text/scanner.js';
import { ActionReader } from './action-reader.js';
import { TrailingTextReader } from './trailing-text-reader.js';
import { type Fence, FenceTracker } from './fences.js';
import { type InputContext, InputReader } from './input-reader.js';
import { ActionCandidate } from './action-candidate.js';
import { type LabelMatch, Style } from './labels.js';
import { findSkipTarget, findLineEnd } from './skip-ahead.js';
import type { Mark } from './marks.js';
import { indentAt, Place } from './places.js';
import type { ClosingBracket, Reader } from './reader.js';
import { Kind, type Vocabulary } from './vocabulary.js';
import { Closer, Mode, Zone, ZONES } from './zones.js';

/** The grammar's transitions: which zone the text is in, and what each mark does there. */
export class Sections implements Consumer<Mark> {
  mode = 0;
  place = Place.Line;
  readonly #sink: Sink;
  readonly #candidate: ActionCandidate;
  readonly #vocabulary: Vocabulary;
  readonly #fences = new FenceTracker();
  readonly #discard = new Field();
  /** Takes the text before the first label. */
  readonly #opening: Field;
  readonly #readsLabels: boolean;
  readonly #inputContext: InputContext;
  #zone = Zone.Prose;
  #field: Field;
  #reader: Reader | undefined;
  #closer: number = Closer.None;
  #isAtStart = true;
  #sawLabel: boolean;
  /** `</s>` is HTML here, and no end token. */
  #keepsStrike: boolean;
  #indent = 0;
  #labelStyle = 0;
  #labelIndent = 0;

  constructor(sink: Sink, vocabulary: Vocabulary, options: StepOptions) {
    this.#sink = sink;
    this.#candidate = new ActionCandidate(sink, options.hasFinishTool);
    this.#inputContext = { isFinal: options.until === 'action' };
    this.#vocabulary = vocabulary;
    this.#readsLabels = readsLabels(options);
    this.#keepsStrike = !this.#readsLabels;
    this.#sawLabel = this.#readsLabels && options.start === 'thought';
    this.#field = this.#opening = this.#sawLabel ? sink.openThought() : sink.openText();
    if (options.start === 'reasoning') this.#enter(Zone.Reasoning, sink.openReasoning());
    else this.#enterOpening();
    this.#updateMode();
  }

  get isOver(): boolean {
    return this.#sink.isOver;
  }

  get field(): Field | undefined {
    if (!this.#reader) return this.#field;
    const zone = this.#zone;
    return zone === Zone.InString || zone === Zone.InputLine || zone === Zone.QuotedLine
      ? this.#reader.field
      : undefined;
  }

  content(text: string, from: number, to: number, place: Place, mode = 0): void {
    if (place <= Place.Indented) this.#indent = indentAt(text, from, to, this.#indent);
    const reader = this.#reader;
    if (!reader) return this.#field.write(text.slice(from, to));
    if ((mode & Mode.ZoneMask) === Zone.InString) return reader.field.write(text.slice(from, to));
    this.#read(reader, text, from, to);
  }

  /** Gives the position after what the reader used. */
  #read(reader: Reader, text: string, from: number, to: number): number {
    const end = reader.read(text, from, to);
    const { zone } = reader;
    if (reader.isClosed && reader.isUnclosed) this.#candidate.markUnclosed();
    if (reader.isClosed) this.#endValue(reader.closing);
    else if (zone === this.#zone) return end;
    else if ((this.#zone = zone) === Zone.PlainInput) [this.#reader, this.#field] = [undefined, reader.field];
    this.#updateMode();
    return end;
  }

  /** Between an input's brackets only a line's start can hold a mark, so the reader takes the rest of the line at once. */
  #readOn(text: string, from: number): number {
    const isInside = this.#zone === Zone.Inside || this.#zone === Zone.InString;
    if (!isInside || from === text.length || this.place <= Place.Value) return from;
    const to = findLineEnd(text, from);
    if (to === from) return from;
    this.place = Place.Word;
    return this.#read(this.#reader!, text, from, to);
  }

  passBlanks(token: string, place: Place): void {
    if (place <= Place.Indented) this.#indent = indentAt(token, 0, token.length, this.#indent);
  }

  mark(mark: Mark, text: string, from: number, place: Place, offset: number): number {
    let end = from + mark.end;
    this.place = Place.Value;
    if (mark.kind === Kind.Pause) {
      this.place = mark.tag;
      if (this.place === Place.Line && this.#closer === Closer.Bold && this.#zone !== Zone.Reasoning)
        this.#closer = Closer.None;
      this.content(text, from, end, this.place);
      if (this.#reader instanceof InputReader) end = this.#readOn(text, end);
    } else if (mark.kind === Kind.Reasoning) {
      this.#opening.dropIndent();
      this.#enter(Zone.Reasoning, this.#sink.openReasoning());
      this.#closer = mark.tag;
    } else if (mark.kind === Kind.Closer) {
      this.#close();
    } else if (mark.kind === Kind.Fence) {
      if (!this.#fence(mark, text, from)) return Look.More;
    } else if (
      place === Place.Indented &&
      this.#zone >= Zone.BeforeInput &&
      this.#indent > this.#labelIndent &&
      text[from] !== '<'
    ) {
      return Look.No;
    } else if (mark.kind === Kind.Remnant || mark.kind === Kind.Strike) {
      const source = text.slice(from, end);
      this.#keepsStrike ||= mark.kind === Kind.Strike;
      this.place = Place.Word;
      if (this.#keepsStrike && source.endsWith('s>') && source.length < 5)
        this.content(text, from, end, Place.Word);
      else (this.#reader?.field ?? this.#field).hold(source);
    } else {
      this.#label(mark as LabelMatch, offset + from);
    }
    this.#isAtStart = false;
    this.#updateMode();
    return end;
  }

  flush(): void {
    (this.#reader?.field ?? this.#field).flush();
  }

  skipAhead(text: string, from: number, place: Place): number {
    const { reach, reasoningTriggers } = this.#vocabulary;
    const triggers = this.#zone === Zone.Reasoning ? reasoningTriggers : ZONES[this.#zone].triggers;
    const awaitsBold = this.#closer === Closer.Bold && this.#zone !== Zone.Reasoning;
    if (!triggers || place <= Place.Indented || this.#isAtStart || awaitsBold) return from;
    return findSkipTarget(text, from, triggers, triggers[0] === ':' ? reach : 0);
  }

  /** Ends the zone as a label would, and drops the text up to the next one. */
  interrupt(): void {
    this.#isAtStart = false;
    if (this.#readsLabels) {
      if (this.#zone === Zone.Prose && !this.#fences.wrapsStep) this.#field.release();
      this.#leave(0);
      this.#endValue();
    } else if (this.#zone === Zone.Reasoning) {
      this.#close();
    }
    this.place = Place.Line;
    this.#indent = 0;
    this.#updateMode();
  }

  end(): Fault {
    const wasReasoning = this.#zone === Zone.Reasoning && !this.#isAtStart;
    if (!this.isOver) this.interrupt();
    this.#field.close();
    if (wasReasoning) return 'unclosed_reasoning';
    if (!this.#readsLabels) return 'empty_reply';
    return this.#sawLabel ? 'no_action' : 'no_label';
  }

  #updateMode(): void {
    const zone = this.#zone;
    // In an input, a label counts only if it is written as the input's own was, so that YAML and code survive.
    const isInInput = zone >= Zone.BeforeInput;
    this.mode =
      zone |
      (this.#isAtStart ? Mode.AtStart : 0) |
      (this.#fences.openSize ? Mode.FenceIsOpen : 0) |
      (!isInInput || this.#labelIndent ? Mode.AllowsIndent : 0) |
      ((isInInput ? this.#labelStyle : this.#openStyles) << Mode.StyleShift) |
      (this.#closer << Mode.CloserShift);
  }

  /** The ways to write a label outside an input. Prose has lists, headings and code of its own. */
  get #openStyles(): number {
    const hasLists = this.#isAtStart || this.#zone >= Zone.BeforeName || this.#labelStyle & Style.List;
    const hasTitles = this.#isAtStart || this.#labelStyle & Style.Heading;
    const unlikely = (hasLists ? 0 : Style.List) | (hasTitles ? 0 : Style.Title);
    return Style.Any & ~unlikely & ~(this.#fences.openSize ? Style.Joined | Style.Title : 0);
  }

  #close(): void {
    this.place = Place.Word;
    if (this.#zone === Zone.Reasoning) {
      this.#field.close();
      this.#enterOpening();
      this.place = Place.Line;
      this.#indent = 0;
    } else if (this.#closer > Closer.Bold) {
      this.#fences.openSize = 0;
      this.#endValue();
    }
    this.#closer = Closer.None;
  }

  #label({ kind, style, leavesBoldOpen }: LabelMatch, offset: number): void {
    const sink = this.#sink;
    const candidate = this.#candidate;
    const isInput = (kind & Kind.AnyInput) !== 0;
    const takesInput = this.#leave(kind) && isInput;
    // Whether an action that an answer's label ends ever becomes ready is for the step to say.
    if (!takesInput && (kind !== Kind.Answer || sink.hasAnswer)) candidate.complete();
    if (sink.isOver) return;

    sink.offset = offset;
    this.#sawLabel = true;
    this.#labelStyle = style;
    this.#labelIndent = this.#indent;
    this.#fences.passLabel();

    if (kind === Kind.Answer || (takesInput && candidate.expectsAnswer)) {
      this.#enter(this.#fences.wrapsStep ? Zone.WrappedAnswer : Zone.Answer, sink.openAnswer());
    } else if (kind === Kind.Thought) {
      this.#enter(Zone.Prose, sink.hasAction ? this.#discard : sink.openThought());
    } else if (kind === Kind.Action) {
      this.#enter(Zone.BeforeName, this.#discard, new ActionReader(candidate, this.#discard));
    } else if (isInput) {
      if (!takesInput) sink.report('input_without_action');
      const field = takesInput ? candidate.openValue() : this.#discard;
      this.#enter(Zone.BeforeInput, field, new InputReader(field, this.#inputContext));
    } else {
      this.#enter(Zone.Observation, this.#discard);
      sink.observe();
    }
    if (leavesBoldOpen) this.#closer = Closer.Bold;
  }

  /** False if more text is needed to tell what the fence does. */
  #fence(fence: Fence, text: string, from: number): boolean {
    const zone = this.#zone;
    const field = this.#reader?.field ?? this.#field;
    const fences = this.#fences;
    const end = from + fence.end;
    const source = text.slice(from, end);
    if (zone >= Zone.Inside) {
      const endsInput = this.#closer > Closer.Bold && fence.isBare && fence.size >= this.#closer;
      if (!endsInput || this.#reader!.nesting?.isQuoted) field.hold(source);
      else {
        this.#leave(0);
        fences.openSize = 0;
        this.#endValue();
      }
    } else if (ZONES[zone].fences === 'opensValue' && !fences.openSize) {
      fences.pass(fence, true);
      if (zone === Zone.BeforeInput) [this.#closer, this.#reader!.isFenced] = [fence.size, true];
    } else if (fences.openSize) {
      const wasEmpty = field.isHolding;
      const closes = fences.pass(fence, wasEmpty);
      if (closes && this.#closer > Closer.Bold) this.#endValue();
      else if (closes && wasEmpty) field.hold(source);
      else field.write(source);
    } else {
      // A bare fence in a wrapped step either ends the wrap or opens a block of the value's own.
      const mayUnwrap = fences.wrapsStep && fence.isBare && field.last !== Char.Colon;
      if (mayUnwrap && zone >= Zone.BeforeInput) {
        fences.wrapsStep = false;
        this.#reader?.finish?.(0);
        this.#endValue();
        return true;
      }
      if (mayUnwrap && (zone === Zone.WrappedAnswer || zone === Zone.Prose || zone === Zone.TrailingText)) {
        const blankLine = matchLineEnd(text, matchLineEnd(text, end) + 1);
        if (blankLine === Look.More) return false;
        fences.wrapsStep = blankLine === Look.No;
        if (!fences.wrapsStep && zone === Zone.WrappedAnswer) this.#zone = Zone.Answer;
        if (!fences.wrapsStep) return true;
      }
      fences.pass(fence, true);
      if (zone === Zone.WrappedAnswer && !fence.isBare) field.write(source);
      else field.hold(source);
    }
    return true;
  }

  /** True if the zone was an action that can still take a labelled input. */
  #leave(next: number): boolean {
    const reader = this.#reader;
    const takesInput = reader?.finish?.(next) === true;
    const isInFence = this.#closer > Closer.Bold && this.#zone !== Zone.Reasoning;
    if (reader?.isUnclosed || isInFence) this.#candidate.markUnclosed();
    this.#field.close();
    return takesInput;
  }

  #endValue(closing?: ClosingBracket): void {
    this.#discard.close();
    this.#enter(Zone.Prose, this.#discard);
    this.place = Place.Fresh;
    const action = this.#candidate.complete();
    if (closing && action)
      this.#enter(
        Zone.AfterValue,
        this.#discard,
        new TrailingTextReader(this.#candidate, action, closing, this.#discard),
      );
  }

  #enterOpening(): void {
    this.#enter(this.#readsLabels ? Zone.Prose : Zone.Answer, this.#opening);
  }

  #enter(zone: Zone, field: Field, reader?: Reader): void {
    this.#zone = zone;
    this.#field = field;
    this.#reader = reader;
    this.#closer = Closer.None;
  }
}
