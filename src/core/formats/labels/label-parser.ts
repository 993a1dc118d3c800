import { Type } from '../../json/shape.js';
import { Field } from '../../text/field.js';
import { Look, skipRun } from '../../text/look-ahead.js';
import { type Consumer, Scanner } from '../../text/scanner.js';
import type { StateTable } from '../../text/state-table.js';
import { closesFence, CodeBlocks, type FenceLine, InlineFence, matchFenceLine } from '../code-fences.js';
import { type FormatParser, mismatch, type Outcome, type Slot, unclosedReasoning } from '../definition.js';
import type { FieldTree } from '../field-tree.js';
import { acceptFirst, type Rules } from '../json/readings.js';
import { LoneClosers, type ReasoningTag } from '../reasoning.js';
import { Search } from '../search.js';
import type { SourceText } from '../source-text.js';
import type { FormatProblem } from '../types.js';
import type { Validating } from '../validation.js';
import { type FieldValue, type LabelledField, openValue } from './field-values.js';
import { type LabelMark, type Mark, Mode, Place } from './marks.js';

export interface LabelSettings extends Rules {
  fields: LabelledField[];
}

interface OpenField {
  declared: LabelledField;
  start: number;
  value: FieldValue;
}

const MAX_INDENT = 32;
const MAX_SPAN = 256;

/** Reads one text of labelled fields. */
export class LabelParser implements FormatParser, Consumer<Mark> {
  mode = Mode.Plain;
  place = Place.LineStart;
  readonly isOver = false;
  /** Trims the open field's text. While there is none, text is passed over. */
  field: Field | undefined;
  readonly #settings: LabelSettings;
  readonly #tree: FieldTree;
  readonly #onMarkup: Slot['onMarkup'];
  readonly #source: SourceText;
  readonly #holdsJson: boolean;
  readonly #scanner: Scanner<Mark>;
  readonly #loneClosers: LoneClosers;
  readonly #blocks = new CodeBlocks();
  readonly #search = new Search();
  #inline = new InlineFence(this.#search);
  readonly #seen = new Set<LabelledField>();
  /** The first problem of each field. */
  readonly #problems = new Map<LabelledField, FormatProblem>();
  #open: OpenField | undefined;
  #lastLabel = { indent: 0, isListItem: false, isTitle: false };
  /** The field that a wrapper's closer has ended. */
  #lastInWrapper: OpenField | undefined;
  /** A fence that opened before the first label. */
  #wrapper: FenceLine | undefined;
  #reasoning: ReasoningTag | undefined;

  constructor(
    settings: LabelSettings,
    table: StateTable<Mark>,
    { tree, onMarkup }: Slot,
    source: SourceText,
    holdsJson: boolean,
  ) {
    this.#settings = settings;
    this.#tree = tree;
    this.#onMarkup = onMarkup;
    this.#source = source;
    this.#holdsJson = holdsJson;
    this.#loneClosers = new LoneClosers(source);
    this.#scanner = new Scanner(table, this);
  }

  get decided(): number {
    return this.#source.length - this.#scanner.undecidedLength;
  }

  push(chunk: string): void {
    if (chunk.length > 0) this.#scanner.push(chunk, this.#source.length - chunk.length);
  }

  *end(): Validating<Outcome> {
    this.#search.isEnd = true;
    // A last line feed decides every look-ahead, and is trimmed away.
    this.#scanner.push('\n', this.#source.length);
    if (this.#reasoning) return { problems: [unclosedReasoning(this.#source.length)] };
    if (this.#seen.size === 0) return { problems: [this.#noLabels()] };
    if (this.#blocks.isOpen) this.#report(this.#open!, 'unclosed_value', 'Its code block is never closed.');
    else this.#closeField();
    if (this.#problems.size > 0) return { problems: [...this.#problems.values()] };

    const value = this.#tree.close();
    const fits = this.#settings.shape.fits(value);
    if (fits) this.#tree.ready(0);
    const verdict = yield* acceptFirst([{ value, fits, isRespelt: false }], this.#settings);
    return verdict.fault === undefined
      ? { output: verdict.output }
      : { problems: [mismatch(verdict.fault, 0)] };
  }

  content(text: string, from: number, to: number): void {
    this.field?.write(text.slice(from, to));
  }

  mark(mark: Mark, text: string, from: number, place: Place, offset: number): number {
    this.place = Place.MidLine;
    if (mark.kind === 'reasoning') return this.#readReasoningTag(mark.tag, text, from, place, offset);
    if (this.#reasoning) return Look.No;
    if (mark.kind === 'fence') return this.#readTicks(text, from, place, offset);
    if (mark.kind === 'label' && this.#inline.isOpen) {
      const closer = this.#inline.findCloser(text, from);
      if (closer >= 0) this.content(text, from, closer);
      if (closer !== Look.No) return closer;
    }
    if (mark.kind === 'label') return this.#readLabel(mark, offset + from) ? from + mark.length : Look.No;
    if (mark.kind === 'boldEnd' && mark.isMidLine && !this.#endsLabelsBold(offset + from)) return Look.No;
    if (mark.kind === 'boldEnd') this.mode = Mode.Plain;
    else this.field?.hold(text.slice(from, from + mark.length));
    return from + mark.length;
  }

  flush(): void {
    this.field?.flush();
  }

  skipAhead(_text: string, from: number): number {
    return from;
  }

  /** False if it is only a key or an item of the open value, as its indent or its bullet shows, or a heading of a field's own. */
  #readLabel({ field, length, isListItem, isTitle, leavesBoldOpen }: LabelMark, start: number): boolean {
    const before = this.#source.slice(Math.max(0, start - MAX_INDENT), start);
    const indent = before.length - before.lastIndexOf('\n') - 1;
    const isInner = indent > this.#lastLabel.indent + 1 || (isListItem && !this.#lastLabel.isListItem);
    this.flush();
    if (isInner && this.#open?.value.isOpen) return false;
    const declared = this.#settings.fields[field]!;
    if (isTitle && !this.#lastLabel.isTitle && this.#seen.has(declared)) return false;
    this.#onMarkup?.(start, start + length, declared.json);
    this.#openField(declared, start);
    this.#lastLabel = { indent, isListItem, isTitle };
    this.mode = leavesBoldOpen ? Mode.Bold : Mode.Plain;
    this.place = Place.AfterLabel;
    return true;
  }

  /** Whether stars at this offset close the label's own bold, as in `**Verdict: Ship it.** The tests pass.` */
  #endsLabelsBold(offset: number): boolean {
    const start = this.#open?.start ?? offset;
    return offset - start < MAX_SPAN && /^[^:：]*[:：][^*]*[^*\s]$/.test(this.#source.slice(start, offset));
  }

  #openField(declared: LabelledField, start: number): void {
    this.#closeField();
    this.#lastInWrapper = undefined;
    if (this.#seen.has(declared))
      return this.#report({ declared, start }, 'ambiguous_value', 'It comes twice.');
    if (this.#seen.size === 0) this.#tree.open(0, {});
    this.#seen.add(declared);
    const value = openValue(declared, this.#tree, this.#holdsJson);
    this.#open = { declared, start, value };
    this.field = new Field(false, (event) => value.append((event as { text: string }).text));
    // The first item's indent tells which of the later ones are nested.
    this.field.keepsIndent = declared.json !== undefined && declared.shape.takes(Type.List);
  }

  #closeField(): void {
    const open = this.#open;
    this.field?.close();
    this.field = this.#open = undefined;
    const problem = open?.value.end();
    if (problem) this.#report(open!, problem.code, problem.message);
  }

  #readTicks(text: string, from: number, place: Place, offset: number): number {
    let end = this.#inline.close(text, from);
    if (end === Look.No && place !== Place.MidLine) return this.#readFence(text, from);
    if (end === Look.No && !this.#blocks.isOpen) {
      const fence = matchFenceLine(text, from);
      if (fence === Look.More) return fence;
      if (fence !== Look.No && !this.#closesSpan(offset + from)) end = this.#inline.open(text, from);
    }
    if (end === Look.More) return end;
    if (end === Look.No) end = skipRun(text, from, text.charCodeAt(from));
    this.content(text, from, end);
    return end;
  }

  /** Whether backticks at this offset have a partner earlier on their line, as in ```ls```. */
  #closesSpan(offset: number): boolean {
    const before = this.#source.slice(Math.max(0, offset - MAX_SPAN), offset);
    return before.slice(before.lastIndexOf('\n') + 1).split(/`{3,}|~{3,}/).length % 2 === 0;
  }

  #readFence(text: string, from: number): number {
    const fence = matchFenceLine(text, from);
    if (typeof fence === 'number') return fence;
    const { field } = this;
    // A bare fence that begins a field opens its block. Later on, it closes the wrapper.
    const closesWrapper = !this.#blocks.isOpen && field?.last !== 0 && closesFence(fence, this.#wrapper);
    if (closesWrapper) {
      this.#wrapper = undefined;
      this.#lastInWrapper = this.#open;
      this.#closeField();
    } else if (field) {
      this.#blocks.pass(fence);
      this.mode = this.#blocks.isOpen ? Mode.Quoted : Mode.Plain;
      this.content(text, from, fence.end);
    } else if (this.#lastInWrapper) {
      this.#report(this.#lastInWrapper, 'ambiguous_value', 'It cannot be told which fence ends it.');
    } else this.#wrapper = fence;
    return fence.end;
  }

  #readReasoningTag(tag: ReasoningTag, text: string, from: number, place: Place, offset: number): number {
    if (this.#reasoning)
      return tag.text === this.#reasoning.closer ? this.#dropReasoning(from, tag) : Look.No;
    if (this.#blocks.isOpen) return Look.No;
    if (!tag.opens) {
      const end = from + tag.text.length;
      const isLone = this.#loneClosers.passCloser(offset + from, text.slice(end, end + 2));
      return isLone === true ? this.#dropReasoning(from, tag) : isLone || Look.No;
    }
    if (place === Place.LineStart && this.#seen.size === 0) this.#reasoning = tag;
    else this.#loneClosers.passOpener();
    return Look.No;
  }

  /** All up to this closer was reasoning. */
  #dropReasoning(from: number, closer: ReasoningTag): number {
    this.flush();
    this.#tree.cancel();
    this.#seen.clear();
    this.#inline = new InlineFence(this.#search);
    this.#problems.clear();
    this.field = this.#open = this.#lastInWrapper = this.#wrapper = this.#reasoning = undefined;
    this.mode = Mode.Plain;
    this.place = Place.LineStart;
    return from + closer.text.length;
  }

  #report({ declared, start }: Omit<OpenField, 'value'>, code: FormatProblem['code'], message: string): void {
    if (!this.#problems.has(declared))
      this.#problems.set(declared, {
        code,
        message: `The field "${declared.label}": ${message}`,
        offset: start,
      });
  }

  #noLabels(): FormatProblem {
    const labels = this.#settings.fields.map(({ label }) => `"${label}"`).join(', ');
    return { code: 'no_value', message: `No line begins with one of the labels ${labels}.`, offset: 0 };
  }
}
