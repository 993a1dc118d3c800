import { type Shape, Type } from '../../json/shape.js';
import { isSameData } from '../../json/values.js';
import { type FormatParser, mismatch, NO_VALUE, type Outcome, type Slot } from '../definition.js';
import type { SourceText } from '../source-text.js';
import type { FormatProblem, Key } from '../types.js';
import type { Validating } from '../validation.js';
import { type Candidate, findFragment } from './candidate.js';
import { Place } from './openings.js';
import { acceptFirst, firstPlausible, type Reading, readingOf } from './readings.js';
import { type JsonSettings, wholeTest } from './settings.js';
import { ValueBuilder } from './value-builder.js';
import { type Collector, ValueFinder } from './value-finder.js';

/** Taking an item back shows all the earlier ones again. After this many times, items appear only when whole. */
const MAX_REPLAYS = 4;
/** A line that begins like an object, unlike `{city}`, or like the rest of one. */
const BROKEN_LINE = /\n[ \t]*(\{(?!\w+\})|["'“][^"'”\n]*["'”]\s*:)/;
/** Between strings or numbers any other line may be one more, with no quotes or with words around it. */
const OTHER_LINE = /\n[ \t]*[^\s,`~]/;

function unsureItem(offset: number): FormatProblem {
  const message = 'A value may be no item of the list. Give each item once, on a line of its own.';
  return { code: 'ambiguous_value', message, offset };
}

/** Reads values that follow one another as the items of one list. */
export class ValueLines implements FormatParser, Collector {
  readonly #settings: JsonSettings;
  readonly #itemShape: Shape;
  readonly #slot: Slot;
  readonly #source: SourceText;
  readonly #finder: ValueFinder;
  readonly #isWhole: ((key: Key) => boolean) | undefined;
  /** Undefined until the list has been opened. */
  #items: unknown[] | undefined;
  #allFit = true;
  #fault: string | undefined;
  /** The item that is streaming. */
  #shown: ValueBuilder | undefined;
  #last: Candidate | undefined;
  /** The model has written the list itself. */
  #isWritten = false;
  /** Nothing is read past it, since the list would have a gap. */
  #problem: FormatProblem | undefined;
  #replays = 0;

  constructor(settings: JsonSettings, slot: Slot, source: SourceText) {
    this.#settings = settings;
    this.#itemShape = settings.shape.item(0);
    this.#slot = slot;
    this.#source = source;
    this.#finder = new ValueFinder(this.#itemShape, settings.reasoning, source, this, true);
    this.#isWhole = wholeTest(settings, slot);
  }

  push(chunk: string): void {
    this.#finder.push(chunk);
  }

  *end(): Validating<Outcome> {
    const { tree, key } = this.#slot;
    const problem = this.#finder.end() ?? this.#problem ?? this.#checkBefore(this.#source.length);
    if (problem || !this.#items) return { problems: [problem ?? { ...NO_VALUE }] };
    const list: Reading = { value: tree.close(), fits: this.#allFit, isRespelt: false, fault: this.#fault };
    if (list.fits) tree.ready(key);
    const verdict = yield* acceptFirst([list], this.#settings);
    return verdict.fault === undefined
      ? { output: verdict.output }
      : { problems: [mismatch(verdict.fault, 0)] };
  }

  builderFor(candidate: Candidate): ValueBuilder {
    const { isLikely, isMention, mustEndLine } = candidate.opening;
    if (this.#problem) return new ValueBuilder(this.#itemShape);
    this.#takeBack();
    if (!isMention && !mustEndLine) this.#problem = this.#findFragment(candidate.start);
    const streams = isLikely && !isMention && !mustEndLine && !this.#problem && this.#replays < MAX_REPLAYS;
    return streams ? (this.#shown = this.#nextItem()) : new ValueBuilder(this.#itemShape);
  }

  whole(candidate: Candidate): boolean {
    const { builder, opening, place } = candidate;
    const shape = this.#itemShape;
    if (this.#problem) return true;
    const isList = opening.type === Type.List && !shape.takes(Type.List);
    const reading = isList ? undefined : firstPlausible(candidate.readings({ shape }), shape);
    if (!isList && !reading && !opening.isLikely && place === Place.MidLine) return false;
    this.#problem = this.#checkBefore(candidate.start);
    if (this.#problem) return true;
    if (isList) this.#addList(candidate);
    else if (this.#isWritten || this.#breaksPattern(candidate)) this.#problem = unsureItem(candidate.start);
    else this.#add(reading ?? builder);
    this.#last = candidate;
    return true;
  }

  broken(candidate: Candidate): void {
    if (candidate.opening.isLikely || candidate.place !== Place.MidLine) this.#problem ??= candidate.problem;
  }

  dropped(): void {
    if (!this.#problem) this.#takeBack();
  }

  discardAll(): void {
    if (this.#items) this.#slot.cancel();
    this.#items = this.#shown = this.#last = this.#problem = this.#fault = undefined;
    this.#allFit = true;
    this.#isWritten = false;
  }

  /** A value within a line, after items that began theirs, is more likely a remark on them. */
  #breaksPattern({ place }: Candidate): boolean {
    return place === Place.MidLine && this.#last !== undefined && this.#last.place !== Place.MidLine;
  }

  /** The problem that the text from the last item up to `next` shows: an item is lost, or the last was only mentioned. */
  #checkBefore(next: number): FormatProblem | undefined {
    const last = this.#last;
    const start = last?.end ?? this.#finder.contentStart;
    if (last?.isInSentence && !this.#isWritten) return unsureItem(last.start);
    if (next <= start + 1) return undefined;
    const text = this.#source.slice(start, next);
    const isBetweenScalars = last && last.opening.type < Type.List && next < this.#source.length;
    const found = (last ? text : `\n${text}`).search(isBetweenScalars ? OTHER_LINE : BROKEN_LINE);
    if (found < 0) return this.#findFragment(next);
    const offset = start + found + (last ? 1 : 0);
    return { code: 'invalid_json', message: 'A line cannot be read as JSON.', offset };
  }

  /** Looks at the text from the last item up to `next`. */
  #findFragment(next: number): FormatProblem | undefined {
    const last = this.#last;
    return last && next > last.end + 2
      ? findFragment(this.#source, Type.Object, last.start, last.end, next)
      : undefined;
  }

  #open(): unknown[] {
    const { tree, key } = this.#slot;
    if (!this.#items) tree.open(key, [], this.#isWhole?.(key));
    return (this.#items ??= []);
  }

  #nextItem(): ValueBuilder {
    return new ValueBuilder(this.#itemShape, this.#slot.tree, this.#open().length, this.#isWhole);
  }

  /** A list that the model has written is the whole list, so any items before it must be the same. */
  #addList(candidate: Candidate): void {
    const readings = (candidate.parse() as unknown[]).map((item) => readingOf(item, this.#itemShape));
    const values = readings.map(({ value }) => value);
    if (this.#last && !isSameData(this.#items, values)) this.#problem = unsureItem(candidate.start);
    this.#open();
    if (!this.#last) for (const reading of readings) this.#add(reading);
    this.#isWritten = true;
  }

  #add(reading: Reading): void {
    if (reading !== this.#shown) this.#takeBack();
    const { value, fits } = this.#shown ?? this.#nextItem().add(reading.value);
    const index = this.#items!.push(value) - 1;
    this.#shown = undefined;
    this.#fault ??= reading.fault;
    if (fits) this.#slot.tree.ready(index);
    else this.#allFit = false;
  }

  /** Takes back the item that is streaming, if there is one. */
  #takeBack(): void {
    if (!this.#shown) return;
    const items = this.#items!;
    this.#items = this.#shown = undefined;
    this.#replays++;
    this.#slot.cancel();
    for (const item of items) this.#add({ value: item, fits: true, isRespelt: false });
  }
}
