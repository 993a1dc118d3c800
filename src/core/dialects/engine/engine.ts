import { TextBuffer } from '../../../common/text-buffer.js';
import type { Fault } from '../../problems.js';
import type { Grammar, Sink } from '../../sink.js';
import type { Field } from '../../text/field.js';
import { type Consumer, Scanner } from '../../text/scanner.js';
import type { FunctionTool } from '../../../protocol/model.js';
import { CallDriver } from './call-driver.js';
import { Calls } from './calls.js';
import type { Family, Opener } from './family.js';
import { type DialectLexicon, type RuleMatch, Phase } from './lexicon.js';
import { fenceAt, isInCode, placeAfter, Preceding } from './places.js';
import { Prose } from './prose.js';
import { directly, hasMoreArguments, MALFORMED, optional, type Reading, skip } from './read-requests.js';

/** An opener that has got this far by the text's end was a call that is cut off, unless a sentence goes on from it. */
const CUT_OFF = /^(?![^>\]]*[>\]] +\p{L})[^]+([>\]=(]|":)/u;
/** MiniMax's token begins with a closing bracket, which is no surplus one. */
const BRACKET_TOKEN = /(?=\]<\])/;

/** Reads a reply in a dialect: prose and reasoning by the state table, and each call by its family's reader. */
export class Engine implements Grammar, Consumer<RuleMatch> {
  mode: number = Phase.Prose;
  place: number = Preceding.Start;
  field: Field | undefined;
  readonly #sink: Sink;
  readonly #lexicon: DialectLexicon;
  readonly #text: Field;
  readonly #calls: Calls;
  readonly #prose: Prose;
  readonly #scanner: Scanner<RuleMatch>;
  #driver: CallDriver | undefined;
  #reasoning: Field | undefined;
  /** Reasoning from a call's opener on. It is a draft if the reasoning closes, and is read again if it never does. */
  #draft: TextBuffer | undefined;
  /** The tag that began the draft, if that is only a word of the prose unless it closes. */
  #tentativeTag = '';
  #isRereading = false;

  constructor(
    sink: Sink,
    lexicon: DialectLexicon,
    tools: readonly FunctionTool[],
    startsInReasoning: boolean,
  ) {
    this.#sink = sink;
    this.#lexicon = lexicon;
    this.field = this.#text = sink.openText();
    this.#calls = new Calls(sink, this.#text, tools);
    this.#prose = new Prose(sink, this.#text, this.#calls);
    if (startsInReasoning) this.#enterReasoning(lexicon.anyCloser);
    this.#scanner = new Scanner(lexicon.table, this);
  }

  get isOver(): boolean {
    return this.#sink.isOver || this.#calls.isRunaway;
  }

  push(chunk: string, offset: number): void {
    const driver = this.#driver;
    if (driver === undefined) this.#scanner.push(chunk, offset);
    else if (!driver.stream(chunk)) this.#afterPush(driver.push(chunk, offset, false), offset + chunk.length);
  }

  interrupt(): void {}

  end(offset: number): Fault {
    const wasReasoning = this.#reasoning !== undefined;
    this.#drain(offset);
    if (this.#draft) {
      const draft = this.#draft.text;
      this.#isRereading = true;
      this.#text.write(this.#tentativeTag);
      this.#enter(Phase.Prose);
      this.#rescan(draft, offset);
      this.#drain(offset);
    }
    this.#enter(Phase.Prose);
    this.#prose.end();
    return wasReasoning ? 'unclosed_reasoning' : 'empty_reply';
  }

  content(text: string, from: number, to: number): void {
    if (this.field) this.field.write(text.slice(from, to));
    else this.#draft?.append(text.slice(from, to));
  }

  mark(hit: RuleMatch, text: string, from: number, place: number, offset: number): number {
    const { rule, match } = hit;
    const end = from + match[0].length;
    if (!this.#calls.countMarkup()) return end;
    this.place = Preceding.Plain | (this.#reasoning ? 0 : fenceAt(place));
    if (rule.kind === 'call' && this.#reasoning) {
      this.#beginDraft('');
      return from;
    }
    if (rule.kind === 'call') {
      const { opener, family } = rule;
      const { isUnmarked = false } = opener;
      const isSuspect = isUnmarked || isInCode(place) || (this.#isRereading && !this.#tentativeTag);
      this.#calls.context = { form: `${family.name} ${isSuspect}`, isSuspect, isUnmarked };
      this.#text.flush();
      this.#calls.whole.seal();
      this.#sink.offset = offset + from;
      this.#calls.hasCalled = false;
      this.#driver = new CallDriver(this.#readCall(opener, family, match), this.#calls);
      const callEnd = this.#driver.read(text, end, offset);
      if (callEnd !== undefined) this.#afterCall();
      return callEnd ?? text.length;
    }

    if (rule.kind === 'closer') this.#close();
    else if (rule.kind === 'reasoning' && !(rule.isTentative && this.#isRereading)) {
      this.#enterReasoning(rule.closer);
      if (rule.isTentative) this.#beginDraft(match[0]);
    } else if (this.#reasoning) this.#reasoning.hold(match[0]);
    else if (this.#prose.read(hit, place, offset + from)) {
      if (rule.kind !== 'strayCloser') this.#enter(Phase.Junk);
    } else if (rule.kind !== 'noise') this.place = placeAfter(place, text.charCodeAt(from));
    else if (place === Preceding.Start) this.place = place;
    return end;
  }

  noteLongMiss(): void {
    this.#calls.countMarkup();
  }

  flush(): void {
    this.field?.flush();
  }

  skipAhead(_text: string, from: number): number {
    return from;
  }

  *#readCall(opener: Opener, { closers }: Family, match: RegExpExecArray): Reading {
    const calls = this.#calls;
    yield* opener.read(calls, match);
    if (!calls.hasCalled) return;
    // A closing tag or a fence leaves no doubt of where the call ends.
    if (!'>`'.includes(calls.lastRead) && (yield* hasMoreArguments())) {
      calls.whole.withdrawLast();
      throw MALFORMED;
    }
    this.#prose.isCallClosed = false;
    if (!(yield* directly(BRACKET_TOKEN))) yield* skip('}])>;,');
    const endsLine = yield* directly(/(?=[^\S\n]*\n)/);
    while (closers && (yield* optional(closers))) this.#prose.isCallClosed = true;
    calls.whole.hasTrailingText = !endsLine && !this.#prose.isCallClosed;
    if (this.#text.isEmpty) this.#prose.offset = calls.position;
  }

  #afterPush(rest: string | undefined, endOffset: number): void {
    if (rest === undefined) return;
    this.#afterCall();
    this.#rescan(rest, endOffset);
  }

  #rescan(text: string, endOffset: number): void {
    this.#scanner.reset();
    this.#scanner.push(text, endOffset - text.length);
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
        this.#afterPush(this.#driver.push('', offset, true), offset);
        continue;
      }
      const { place } = this.#scanner;
      const text = this.#scanner.takeUndecided();
      if (!text) return;
      const hit = this.#lexicon.match(text, 0, this.mode, place, true);
      let end = 1;
      if (typeof hit !== 'number') end = this.mark(hit, text, 0, place, offset - text.length);
      else if (this.mode === Phase.Prose && CUT_OFF.test(text)) {
        this.#calls.whole.seal();
        this.#sink.offset = offset - text.length;
        return this.#calls.giveUp();
      } else {
        this.content(text, 0, 1);
        this.place = placeAfter(place, text.charCodeAt(0));
      }
      this.#rescan(text.slice(end), offset);
    }
  }

  #beginDraft(tentativeTag: string): void {
    this.#reasoning!.flush();
    this.#tentativeTag = tentativeTag;
    [this.#draft, this.field, this.mode] = [new TextBuffer(), undefined, this.mode + 1];
  }

  #close(): void {
    if (this.#draft) this.#reasoning!.write(this.#draft.text);
    this.#enter(Phase.Prose);
  }

  #enterReasoning(closer: RegExp): void {
    this.#text.flush();
    this.#text.dropIndent();
    this.#prose.hasReasoned = true;
    this.mode = this.#lexicon.reasoningPhase(closer);
    this.field = this.#reasoning ??= this.#sink.openReasoning();
  }

  #enter(phase: Phase): void {
    this.#reasoning?.close();
    this.#reasoning = this.#draft = undefined;
    this.mode = phase;
    this.field = phase === Phase.Prose ? this.#text : undefined;
  }
}
