import { Char } from '../../common/chars.js';
import type { Step } from '../../protocol/step.js';
import type { StepBuilder } from '../step-builder.js';
import { Field } from '../text/field.js';
import { Look, matchLineEnd } from '../text/look-ahead.js';
import { ActionReader } from './action-reader.js';
import { type Fence, FenceTracker } from './fences.js';
import { InputReader } from './input-reader.js';
import { type LabelMatch, Style } from './labels.js';
import type { Reader } from './reader.js';
import { Kind, Stop } from './vocabulary.js';

export const enum Section {
  Reasoning,
  /** A thought or unlabelled text, kept or not. */
  Prose,
  Action,
  Input,
  Observation,
  Answer,
}

const SENTENCE_ENDS = '.!?。！？';

/** The grammar's transitions: which section the text is in, and what a label or a fence does there. */
export class Sections {
  section = Section.Prose;
  field: Field;
  reader: Reader | undefined;
  /** A mark that ends something in mid-line: `</think>`, an input's fence, or a label's bold. */
  closer = '';
  readonly #step: StepBuilder;
  readonly #fences = new FenceTracker();
  readonly #discard = new Field();
  readonly #opening: Field;
  #sawLabel: boolean;
  #inputIsFenced = false;
  #labelStyle = 0;
  #labelIndent = 0;

  constructor(step: StepBuilder, startsInThought: boolean) {
    this.#step = step;
    this.#sawLabel = startsInThought;
    this.field = this.#opening = startsInThought ? step.thought : new Field(false, step.listener);
  }

  /** The characters that a scan of this section must stop at. */
  get stops(): number {
    const { section } = this;
    const closer = this.closer ? Stop.Closer : 0;
    if (section === Section.Prose || this.reader) return closer | Stop.Line | Stop.InlineLabel;
    const ignoresLines =
      section === Section.Reasoning || (section === Section.Answer && !this.#fences.wrapsStep);
    return ignoresLines ? closer : closer | Stop.Line;
  }

  get #isInInput(): boolean {
    return this.section === Section.Input || this.reader?.isInside === true;
  }

  /** The labels that count at the start of a line. */
  lineKinds(indent: number): number {
    const { reader } = this;
    if (this.#isInInput) return indent > this.#labelIndent ? 0 : Kind.Standard | Kind.Remnant;
    if (reader instanceof ActionReader) {
      return Kind.Standard | Kind.Remnant | (reader.isNextToName ? Kind.ShortInput : 0);
    }
    return this.section === Section.Answer ? 0 : Kind.Standard;
  }

  get lineStyles(): number {
    return this.#isInInput ? this.#labelStyle : Style.Any;
  }

  /** The labels that count at this point within a line. */
  get inlineKinds(): number {
    const { reader, field } = this;
    if (reader instanceof ActionReader && !reader.isInside) {
      return (reader.isOnNameLine ? Kind.Input : 0) | (reader.isAfterSpace ? Kind.Answer : 0);
    }
    if (this.section !== Section.Prose) return 0;
    const endsSentence = !field.last || SENTENCE_ENDS.includes(String.fromCharCode(field.last));
    const isAfterSpace = !field.last || field.isAfterSpace;
    return (isAfterSpace ? Kind.Answer : 0) | (endsSentence ? Kind.Action : 0);
  }

  /** Whether a fence here would open an action or an input. */
  get awaitsValue(): boolean {
    return this.reader?.isBlank === true && !this.reader.isInside && !this.#fences.openSize;
  }

  /** Takes text that holds no label or fence. Gives the position reached, early if a value closed. */
  content(text: string, from: number, to: number): number {
    const { reader } = this;
    if (!reader) {
      this.field.write(text.slice(from, to));
      return to;
    }
    const end = reader.read(text, from, to);
    if (reader.isClosed) this.#endValue();
    else if (reader instanceof InputReader && reader.isPlain) this.reader = undefined;
    return end;
  }

  openReasoning(): void {
    this.#enter(Section.Reasoning, new Field(false, this.#step.listener, 'reasoningDelta'));
    this.closer = '</think>';
  }

  /** The text has reached `closer`. */
  close(): void {
    if (this.section === Section.Reasoning) {
      this.field.close();
      this.#enter(Section.Prose, this.#opening);
    } else if (this.#inputIsFenced) {
      this.#fences.openSize = 0;
      this.#endValue();
    }
    this.closer = '';
  }

  label(
    { kind, end, style, leavesBoldOpen }: LabelMatch,
    text: string,
    from: number,
    offset: number,
    indent: number,
  ): void {
    if (kind === Kind.Remnant) return (this.reader ?? this).field.hold(text.slice(from, end));
    const step = this.#step;
    const isInput = (kind & Kind.AnyInput) !== 0;
    const takesInput = this.#leave(kind) && isInput;
    // An action that this very label overrules is not started, only to be aborted.
    const isOverruled = kind === Kind.Answer && step.until !== 'action' && !step.hasAnswer;
    if (!takesInput && !isOverruled) step.complete();
    if (step.settled || step.isAnswered) return;

    step.offset = offset;
    this.#sawLabel = true;
    this.#labelStyle = style;
    this.#labelIndent = indent;
    this.#fences.passLabel();

    if (kind === Kind.Answer || (takesInput && step.expectsAnswer)) {
      this.#enter(Section.Answer, step.openAnswer());
    } else if (kind === Kind.Thought) {
      this.#enter(Section.Prose, step.action === null ? step.thought : this.#discard);
    } else if (kind === Kind.Action) {
      this.#enter(Section.Action, this.#discard, new ActionReader(step, this.#discard));
    } else if (isInput) {
      if (!takesInput) step.report('input_without_action');
      const field = takesInput ? step.openValue() : this.#discard;
      this.#enter(Section.Input, field, new InputReader(field));
    } else {
      step.report('invented_observation');
      this.#enter(Section.Observation, this.#discard);
      if (step.until === 'observation' && step.action !== null) step.settle();
    }
    if (leavesBoldOpen) this.closer = '**';
  }

  /** False if more text is needed to tell what the fence does. */
  fence(fence: Fence, text: string, from: number): boolean {
    const { field, section } = this;
    const fences = this.#fences;
    const source = text.slice(from, fence.end);
    if (this.reader?.isInside) {
      this.reader.field.hold(source);
    } else if (this.awaitsValue) {
      fences.pass(fence, true);
      this.#inputIsFenced = section === Section.Input;
      if (this.#inputIsFenced) this.closer = source.slice(0, fence.size);
    } else if (fences.openSize) {
      const wasEmpty = field.isHolding;
      const closes = fences.pass(fence, wasEmpty);
      if (closes && this.#inputIsFenced) this.#endValue();
      else if (closes && wasEmpty) field.hold(source);
      else field.write(source);
    } else {
      // A bare fence in a wrapped step either ends the wrap or opens a block of the value's own.
      const mayUnwrap = fences.wrapsStep && fence.isBare && field.last !== Char.Colon;
      if (mayUnwrap && section === Section.Input) {
        fences.wrapsStep = false;
        this.#endValue();
        return true;
      }
      if (mayUnwrap && (section === Section.Answer || section === Section.Prose)) {
        const blankLine = matchLineEnd(text, matchLineEnd(text, fence.end) + 1);
        if (blankLine === Look.More) return false;
        fences.wrapsStep = blankLine === Look.No;
        if (!fences.wrapsStep) return true;
      }
      fences.pass(fence, true);
      if (section === Section.Answer && !fence.isBare) field.write(source);
      else field.hold(source);
    }
    return true;
  }

  /** Ends the section as a label would, and drops the text up to the next one. */
  interrupt(): void {
    if (this.section === Section.Prose && !this.#fences.wrapsStep) this.field.release();
    this.#leave(0);
    this.#endValue();
  }

  end(length: number): Step {
    const step = this.#step;
    const wasReasoning = this.section === Section.Reasoning;
    if (!step.settled) this.interrupt();
    step.offset = length;
    if (step.action === null && !step.hasAnswer) {
      step.report(wasReasoning ? 'unclosed_reasoning' : this.#sawLabel ? 'no_action' : 'no_label');
    }
    return step.settle();
  }

  /** True if the section was an action that can still take a labelled input. */
  #leave(next: number): boolean {
    const { reader } = this;
    const takesInput = reader instanceof ActionReader && reader.finish(next);
    if (reader?.isInside) this.#step.report('unclosed_input');
    this.field.close();
    return takesInput;
  }

  #endValue(): void {
    this.#discard.close();
    this.#enter(Section.Prose, this.#discard);
    this.#step.complete();
  }

  #enter(section: Section, field: Field, reader?: Reader): void {
    this.section = section;
    this.field = field;
    this.reader = reader;
    this.closer = '';
    this.#inputIsFenced = false;
  }
}
