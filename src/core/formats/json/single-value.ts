import { Type } from '../../json/shape.js';
import { isRecord, isSameData } from '../../json/values.js';
import { END_TOKENS } from '../../text/tokens.js';
import { type FormatParser, mismatch, NO_VALUE, type Outcome, type Slot } from '../definition.js';
import type { SourceText } from '../source-text.js';
import type { FormatProblem, Key } from '../types.js';
import type { Validating } from '../validation.js';
import { type Candidate, findFragment } from './candidate.js';
import { holdsFields } from './losses.js';
import { Place } from './openings.js';
import { acceptFirst, firstPlausible, isPlausible, type Reading, readingOf } from './readings.js';
import { type JsonSettings, wholeTest } from './settings.js';
import { ValueBuilder } from './value-builder.js';
import { type Collector, ValueFinder } from './value-finder.js';

/** A candidate, and the reading of it that fits the shape. */
interface Fit {
  candidate: Candidate;
  reading: Reading;
}

/** With more different values than this that fit the shape, the validator is not asked to tell them apart. */
const MAX_FITS = 8;
const FENCED = /^(`{3,})[\w-]*\s([^]*)\1$/;

/** Reads a reply that should hold one JSON value. It shows the likeliest candidate, and decides at the end. */
export class SingleValue implements FormatParser, Collector {
  readonly #settings: JsonSettings;
  readonly #slot: Slot;
  readonly #source: SourceText;
  readonly #finder: ValueFinder;
  readonly #isWhole: ((key: Key) => boolean) | undefined;
  /** What the slot holds. */
  #shown: Reading | undefined;
  #fits: Fit[] = [];
  /** Those that did not close, and may have been meant as the value. */
  #broken: Candidate[] = [];
  /** Of those that were meant for the shape and do not fit, the one that says most. */
  #attempt: Candidate | undefined;
  /** The first of those that shows the first fit, before it, to be only an example. */
  #correction: Candidate | undefined;
  /** The longest of those that do not fit, which is the one to complain of. */
  #misfit: Candidate | undefined;

  constructor(settings: JsonSettings, slot: Slot, source: SourceText) {
    this.#settings = settings;
    this.#slot = slot;
    this.#source = source;
    this.#finder = new ValueFinder(settings.shape, settings.reasoning, source, this);
    this.#isWhole = wholeTest(settings, slot);
  }

  push(chunk: string): void {
    this.#finder.push(chunk);
  }

  *end(): Validating<Outcome> {
    const problem = this.#finder.end();
    if (problem) return { problems: [problem] };
    const verdict = this.#fits.length ? yield* this.#chooseFit() : yield* this.#tryMisfit();
    if ('code' in verdict) return { problems: [verdict] };
    return verdict;
  }

  builderFor(candidate: Candidate): ValueBuilder {
    const { shape } = this.#settings;
    const { type, isLikely, isMention, mustEndLine } = candidate.opening;
    const mayBeValue = isLikely || (!this.#shown && !mustEndLine && shape.takes(type));
    const isShown = candidate.builder
      ? this.#shown === candidate.builder
      : mayBeValue && !isMention && !this.#fits.length;
    return isShown ? this.#clearSlot() : new ValueBuilder(shape);
  }

  whole(candidate: Candidate): boolean {
    const { shape } = this.#settings;
    const reading = this.#isPartOfText(candidate)
      ? undefined
      : firstPlausible(candidate.readings(this.#settings), shape);
    if (!reading) this.#noteMisfit(candidate);
    if (!reading) this.#noteAttempt(candidate);
    if (!reading || this.#fits.length > MAX_FITS) return false;
    if (this.#fits.length === 0) {
      if (reading === this.#shown) this.#slot.tree.ready(this.#slot.key);
      else this.#show(reading);
    } else if (this.#fits.some((fit) => isSameData(fit.reading.value, reading.value))) return false;
    this.#fits.push({ candidate, reading });
    return true;
  }

  broken(candidate: Candidate): void {
    const { opening, builder, tokenizer } = candidate;
    const isCut = !tokenizer.fault;
    if (opening.isLikely && (isCut || builder.weight > 0)) this.#broken.push(candidate);
    this.#noteMisfit(candidate);
  }

  dropped({ builder }: Candidate): void {
    if (builder === this.#shown) this.#hide();
  }

  discardAll(): void {
    this.#fits = [];
    this.#broken = [];
    this.#misfit = this.#attempt = this.#correction = undefined;
    this.#hide();
  }

  /** Where any text is a value, JSON further on in the reply is a part of that text, and no wrapper. */
  #isPartOfText({ place, opening }: Candidate): boolean {
    const { shape } = this.#settings;
    return (shape.freeTypes & Type.String) !== 0 && !shape.takes(opening.type) && place !== Place.ReplyStart;
  }

  #noteMisfit(candidate: Candidate): void {
    const rankOf = ({ opening, length }: Candidate): number =>
      length + (opening.isLikely ? this.#source.length : 0);
    if (!this.#misfit || rankOf(candidate) > rankOf(this.#misfit)) this.#misfit = candidate;
  }

  #noteAttempt(candidate: Candidate): void {
    const { opening, builder } = candidate;
    const isList = opening.type === Type.List;
    const isAttempt = isList ? opening.isLikely : holdsFields(builder.value, this.#settings.shape);
    if (isAttempt && builder.weight > (this.#attempt?.builder.weight ?? -1)) this.#attempt = candidate;
    if (this.#fits[0] && corrects(candidate, this.#fits[0])) this.#correction ??= candidate;
  }

  /** A fit within a line may be only an example, or a scrap of prose such as `[]`. This gives the real attempt. */
  #findRealAttempt({ candidate }: Fit): Candidate | undefined {
    if (candidate.place !== Place.MidLine) return undefined;
    const attempt = this.#attempt;
    if (attempt && attempt.builder.weight >= candidate.builder.weight) return attempt;
    return this.#correction && this.#correction.start > candidate.start ? this.#correction : undefined;
  }

  *#chooseFit(): Validating<{ output: unknown } | FormatProblem> {
    let chosen: (Fit & { output: unknown }) | undefined;
    let refusal: FormatProblem | undefined;
    for (const { candidate, reading: fit } of this.#fits) {
      const { opening, start, end } = candidate;
      const fragment = findFragment(this.#source, opening.type, start, end);
      if (fragment) return fragment;
      const verdict = yield* acceptFirst([fit], this.#settings);
      if (verdict.fault !== undefined && chosen && corrects(candidate, chosen)) return ambiguity(start);
      if (verdict.fault !== undefined) refusal ??= mismatch(verdict.fault, start);
      else if (!chosen) chosen = { candidate, ...verdict };
      else if (!isSameData(chosen.output, verdict.output)) return ambiguity(start);
    }
    if (!chosen) return refusal!;
    const attempt = this.#findRealAttempt(chosen);
    if (attempt) return ambiguity(attempt.start);
    if (this.#fits.length > MAX_FITS) return ambiguity(this.#fits.at(-1)!.candidate.start);
    const { candidate, reading, output } = chosen;
    // A broken value is a false start before a sound one, or a template after it, unless it says more.
    const rival = this.#broken.find(
      (broken) =>
        !broken.tokenizer.fault ||
        broken.builder.weight > candidate.builder.weight ||
        (broken.start > candidate.start && !broken.isTemplate),
    );
    if (rival) return rival.problem;
    if (reading !== this.#shown) this.#show(reading);
    return { output };
  }

  /** Nothing fits the shape, but the validator has the last word, and can say what is wrong. */
  *#tryMisfit(): Validating<{ output: unknown } | FormatProblem> {
    const text = this.#bareText();
    const candidate = text === undefined ? (this.#broken.at(-1) ?? this.#misfit) : undefined;
    if (candidate && !candidate.tokenizer.isDone) return candidate.problem;
    if (!candidate && text === undefined) return { ...NO_VALUE };
    const offset = candidate?.start ?? this.#finder.contentStart;
    const fragment = candidate && findFragment(this.#source, candidate.opening.type, offset, candidate.end);
    if (fragment) return fragment;
    const verdict = yield* acceptFirst(
      [candidate?.builder ?? readingOf(text, this.#settings.shape)],
      this.#settings,
    );
    if (verdict.reading !== this.#shown) this.#show(verdict.reading);
    return verdict.fault === undefined ? { output: verdict.output } : mismatch(verdict.fault, offset);
  }

  /** Where a string is asked for, a reply with no quotes around it is that string. */
  #bareText(): string | undefined {
    if (!this.#settings.shape.asksFor(Type.String) || this.#broken.length) return undefined;
    const written = this.#source.slice(this.#finder.contentStart).trim();
    const endToken = END_TOKENS.find((token) => token !== '</s>' && written.endsWith(token)) ?? '';
    const whole = written.slice(0, written.length - endToken.length).trimEnd();
    const text = FENCED.exec(whole)?.[2]!.trim() ?? whole;
    return /^[^"“{[]/.test(text) ? text : undefined;
  }

  #hide(): void {
    if (this.#shown) this.#slot.cancel();
    this.#shown = undefined;
  }

  #clearSlot(): ValueBuilder {
    const { tree, key } = this.#slot;
    this.#hide();
    return (this.#shown = new ValueBuilder(this.#settings.shape, tree, key, this.#isWhole));
  }

  #show(reading: Reading): void {
    this.#clearSlot().add(reading.value);
    this.#shown = reading;
    if (isPlausible(reading, this.#settings.shape)) this.#slot.tree.ready(this.#slot.key);
  }
}

/** Whether a later value, which does not fit, may be meant in the place of one that stands within a line. */
function corrects({ place, opening, builder: { value } }: Candidate, { candidate, reading }: Fit): boolean {
  if (candidate.place !== Place.MidLine) return false;
  const isAlike = opening.isLikely || (opening.type === candidate.opening.type && candidate.isInSentence);
  if (place !== Place.MidLine && isAlike) return true;
  const keys = isRecord(reading.value) ? Object.keys(reading.value) : [];
  return keys.length > 0 && isRecord(value) && keys.every((key) => Object.hasOwn(value, key));
}

function ambiguity(offset: number): FormatProblem {
  return { code: 'ambiguous_value', message: 'There are two different values. Give only one.', offset };
}
