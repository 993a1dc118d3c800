import { isHighSurrogate } from '../../../common/chars.js';
import type { OpenAction, Sink } from '../../sink.js';
import { Field } from '../../text/field.js';
import type { FunctionTool } from '../../../protocol/model.js';
import type { Fault } from '../../problems.js';
import { CallList, type CallContext } from './call-list.js';
import { MALFORMED, type Writer } from './read-requests.js';

const MAX_UNSENT = 4096;
/** A reply that has lost this many calls is running wild, and the rest of it is not read. */
const MAX_LOST_CALLS = 256;
/** So is one with more pieces of markup than a model has tokens, and each costs far more than plain text. */
const MAX_MARKUP = 200_000;
/** What a whole call may use without counting toward that. */
const MARKUP_A_CALL = 16;

/** What a dialect can do with what it has read. As a `Writer`, it takes the JSON of the open call's input. */
export class Calls implements Writer {
  readonly isInput = true;
  readonly tools: readonly FunctionTool[];
  /** The calls that the step did not take: malformed ones, and those past its limit. */
  lost = 0;
  /** The latest opener has led to a call, whole or not. */
  hasCalled = false;
  /** What follows is the model's reasoning, up to this marker. */
  reasoningUntil: RegExp | undefined;
  /** How far the whole text has been read. */
  position = 0;
  /** The last visible character of the latest opener's calls. */
  lastRead = '';
  /** How the calls of the latest opener are written. */
  context: CallContext = { form: '', isSuspect: false, isUnmarked: false };
  readonly whole: CallList;
  readonly #sink: Sink;
  readonly #prose: Field;
  readonly #unready: [name: string, action: OpenAction][] = [];
  #action: OpenAction | undefined;
  #input = new Field();
  #unsent = '';
  #markup = 0;
  /** Where the latest call to be given up began, so that it counts once. */
  #lostAt = -1;

  constructor(sink: Sink, prose: Field, tools: readonly FunctionTool[]) {
    this.#sink = sink;
    this.#prose = prose;
    this.tools = tools;
    this.whole = new CallList(prose);
  }

  /** The open call's input so far. */
  get text(): string {
    return this.#input.text + this.#unsent;
  }

  get proseText(): string {
    return this.#prose.text;
  }

  /** The last visible character of the prose, and the indent of its last line if that is blank so far. */
  get proseEnd(): { last: string; indent: string | undefined } {
    return { last: String.fromCharCode(this.#prose.last), indent: this.#prose.indent };
  }

  /** The rest of the reply is not to be read. */
  get isRunaway(): boolean {
    return this.lost > MAX_LOST_CALLS;
  }

  /** Counts a marker, a tag or a long near miss of one. False once there are too many, which loses the open call. */
  countMarkup(weight = 1): boolean {
    if ((this.#markup += weight) <= MAX_MARKUP + MARKUP_A_CALL * this.whole.length) return true;
    this.giveUp();
    this.lost = Infinity;
    return false;
  }

  toolNamed(name: string): FunctionTool | undefined {
    return this.tools.find((tool) => tool.function.name === name);
  }

  /** A further call under the same opener began this many characters ago, and its problems are to point there. */
  begin(length = 0): void {
    this.whole.seal();
    if (this.hasCalled) this.#sink.offset = this.position - length;
  }

  open(name: string): void {
    if (!name || this.isRunaway) throw MALFORMED;
    this.hasCalled = true;
    this.flush();
    this.#prose.close();
    const action = (this.#action = this.#sink.openAction(name));
    if (action) this.#unready.push([name, action]);
    else this.lost++;
    this.#input = action?.openInput() ?? new Field(true);
  }

  /** Replaces the open call's input. If what has streamed is not its start, the action begins again. */
  rewrite(json: string): void {
    const { text } = this;
    if (json.startsWith(text)) return this.write(json.slice(text.length));
    this.flush();
    this.#unsent = '';
    if (this.#action) this.#unready.at(-1)![1] = this.#action = this.#action.restart();
    this.#input = this.#action?.openInput() ?? new Field(true);
    this.write(json);
  }

  write(json: string): void {
    if ((this.#unsent += json).length > MAX_UNSENT) this.flush();
  }

  /** The open call's input, if nothing waits to be written to it. */
  get input(): Field | undefined {
    return this.#unsent.length ? undefined : this.#input;
  }

  flush(): void {
    const unsent = this.#unsent;
    if (!unsent) return;
    const end = unsent.length - (isHighSurrogate(unsent.charCodeAt(unsent.length - 1)) ? 1 : 0);
    this.#unsent = unsent.slice(end);
    if (end) this.#input.pass(unsent.slice(0, end));
  }

  /** Every call that has been opened is complete. */
  ready(): void {
    this.flush();
    for (const [name, action] of this.#unready.splice(0)) this.whole.add(name, action, this.context);
  }

  giveUp(fault: Fault = 'malformed_call'): void {
    this.flush();
    this.#unsent = '';
    this.hasCalled = true;
    if (this.#lostAt !== this.#sink.offset) this.lost++;
    this.#lostAt = this.#sink.offset;
    this.#prose.close();
    this.#sink.report(fault);
    this.whole.seal();
    for (const [, action] of this.#unready.splice(0)) action.withdraw(fault);
  }

  /** Text that has turned out to be no part of a call. */
  prose(text: string): void {
    this.#prose.write(text);
  }
}
