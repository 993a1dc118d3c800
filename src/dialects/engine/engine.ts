import { TextBuffer } from '../../common/text-buffer.js';
import type { Fault } from '../../core/problems.js';
import type { Grammar, Sink } from '../../core/sink.js';
import type { Field } from '../../core/text/field.js';
import { type Consumer, Scanner } from '../../core/text/scanner.js';
import type { FunctionTool } from '../../protocol/model.js';
import { CallDriver } from './call-driver.js';
import { Calls, MAX_LOST_CALLS } from './calls.js';
import type { Opener } from './family.js';
import { type DialectLexicon, type Hit, Phase, Spot } from './lexicon.js';
import { optional, type Reading } from './wants.js';

/** An opener that has got this far by the text's end was a call that is cut off, unless a sentence goes on from it. */
const CUT_OFF = /^(?![^>\]]*[>\]] +\p{L})[^]*([>\]=(]|":)/u;

function* readCall({ rule, match }: Hit, opener: Opener, calls: Calls): Reading {
  yield* opener.read(calls, match);
  const closers = calls.hasCalled && rule.family?.closers;
  while (closers && (yield* optional(closers)));
}

/** Reads a reply in a dialect: prose and reasoning by the state table, and each call by its family's reader. */
export class Engine implements Grammar, Consumer<Hit> {
  mode: number = Phase.Prose;
  place = Spot.Start;
  field: Field | undefined;
  readonly #sink: Sink;
  readonly #lexicon: DialectLexicon;
  readonly #prose: Field;
  readonly #calls: Calls;
  readonly #scanner: Scanner<Hit>;
  #driver: CallDriver | undefined;
  #reasoning: Field | undefined;
  /** Reasoning from a call's opener on. It is a draft if the reasoning closes, and meant if it never does. */
  #draft: TextBuffer | undefined;

  constructor(
    sink: Sink,
    lexicon: DialectLexicon,
    tools: readonly FunctionTool[],
    startsInReasoning: boolean,
  ) {
    this.#sink = sink;
    this.#lexicon = lexicon;
    this.field = this.#prose = sink.openText();
    this.#calls = new Calls(sink, this.#prose, tools);
    if (startsInReasoning) this.#enterReasoning(lexicon.anyCloser);
    this.#scanner = new Scanner(lexicon.table, this);
  }

  get isOver(): boolean {
    return this.#sink.isOver || this.#calls.lost > MAX_LOST_CALLS;
  }

  push(chunk: string, offset: number): void {
    if (this.#driver === undefined) this.#scanner.push(chunk, offset);
    else this.#afterPush(this.#driver.push(chunk, false), offset + chunk.length);
  }

  interrupt(): void {}

  end(offset: number): Fault {
    const wasReasoning = this.#reasoning !== undefined;
    this.#drain(offset);
    if (this.#draft) {
      const draft = this.#draft.text;
      this.#enter(Phase.Prose);
      this.#scanner.reset();
      this.push(draft, offset - draft.length);
      this.#drain(offset);
    }
    this.#enter(Phase.Prose);
    this.#prose.close();
    return wasReasoning ? 'unclosed_reasoning' : 'empty_reply';
  }

  content(text: string, from: number, to: number): void {
    if (this.field) this.field.write(text.slice(from, to));
    else this.#draft?.append(text.slice(from, to));
  }

  mark(hit: Hit, text: string, from: number, _place: number, offset: number): number {
    const { rule, match } = hit;
    const end = from + match[0].length;
    this.place = Spot.Plain;
    if (rule.kind === 'turnEnd') this.field?.hold(match[0]);
    else if (rule.kind === 'reasoning') this.#enterReasoning(rule.closer);
    else if (rule.kind === 'closer') this.#close();
    if (rule.kind !== 'call') return end;

    if (this.#reasoning) {
      this.#reasoning.flush();
      [this.#draft, this.field, this.mode] = [new TextBuffer(), undefined, this.mode + 1];
      return from;
    }
    this.#sink.offset = offset + from;
    this.#prose.flush();
    this.#calls.hasCalled = false;
    this.#driver = new CallDriver(readCall(hit, rule.opener, this.#calls), this.#calls);
    const callEnd = this.#driver.read(text, end);
    if (callEnd !== undefined) this.#afterCall();
    return callEnd ?? text.length;
  }

  flush(): void {
    this.field?.flush();
  }

  leap(_text: string, from: number): number {
    return from;
  }

  #afterPush(rest: string | undefined, endOffset: number): void {
    if (rest === undefined) return;
    this.#afterCall();
    this.#scanner.reset();
    this.#scanner.push(rest, endOffset - rest.length);
    this.flush();
  }

  #afterCall(): void {
    const { reasoningUntil } = this.#calls;
    if (reasoningUntil) this.#enterReasoning(reasoningUntil);
    else this.#enter(this.#driver!.isMalformed ? Phase.Junk : Phase.Prose);
    this.#driver = this.#calls.reasoningUntil = undefined;
  }

  /** Decides whatever waits for more text. */
  #drain(offset: number): void {
    while (!this.isOver) {
      if (this.#driver) {
        this.#afterPush(this.#driver.push('', true), offset);
        continue;
      }
      const text = this.#scanner.takeUndecided();
      if (!text) return;
      if (this.mode === Phase.Prose && CUT_OFF.test(text)) {
        this.#sink.offset = offset - text.length;
        return this.#calls.giveUp();
      }
      this.content(text, 0, 1);
      this.place = Spot.Plain;
      this.#scanner.reset();
      this.#scanner.push(text.slice(1), offset - text.length + 1);
    }
  }

  #close(): void {
    if (this.#draft) this.#reasoning!.write(this.#draft.text);
    this.#enter(Phase.Prose);
  }

  #enterReasoning(closer: RegExp): void {
    this.#prose.flush();
    this.mode = this.#lexicon.reasoningPhase(closer);
    this.field = this.#reasoning ??= this.#sink.openReasoning();
  }

  #enter(phase: Phase): void {
    this.#reasoning?.close();
    this.#reasoning = this.#draft = undefined;
    this.mode = phase;
    this.field = phase === Phase.Prose ? this.#prose : undefined;
  }
}
