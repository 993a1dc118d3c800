import type { FunctionTool, ModelRequest } from '../protocol/model.js';
import type { Dialect, ParseOptions } from '../protocol/step.js';
import type { Fault } from './problems.js';
import type { Field } from './text/field.js';

/** An action that has been named. Whatever is done to it after it was cancelled has no effect. */
export interface OpenAction {
  /** The input so far. */
  readonly input: string | null;
  openInput(): Field;
  /** The input will not reach its closing bracket, quote or fence. */
  markUnclosed(): void;
  /** The input stood in a call's parentheses, where `a=1` is a keyword argument and not text. */
  markCall(): void;
  /** The call may be an example or a draft. It can be marked at any time before the step settles. */
  markDoubtful(): void;
  ready(): void;
  /** Cancels it, ready or not, because the text has shown that it was not read as meant. */
  withdraw(fault: Fault): void;
  /** Cancels it with no problem, as a repeat of another. */
  cancel(): void;
  /** Cancels it in favour of a new action of the same name, to be read again. */
  restart(): OpenAction;
}

/** All that a grammar knows of the step that it is reading. */
export interface Sink {
  /** Where the problems that are reported next lie in the text. */
  offset: number;
  /** No further text can change the step. */
  readonly isOver: boolean;
  readonly hasAction: boolean;
  readonly hasAnswer: boolean;
  openReasoning(): Field;
  /** Text under no label. */
  openText(): Field;
  openThought(): Field;
  /** Undefined if the step can take no more actions. */
  openAction(name: string): OpenAction | undefined;
  openAnswer(): Field;
  closeAnswer(): void;
  /** The model has written an observation of its own. */
  observe(): void;
  report(fault: Fault): void;
}

/** Reads a model's text into a sink. */
export interface Grammar {
  /** `offset` is where the chunk begins in the whole text. */
  push(chunk: string, offset: number): void;
  /** Finishes what is being read, because a native call comes next. */
  interrupt(offset: number): void;
  /** Finishes the text. Gives what is wrong with it, should the step have neither an action nor an answer. */
  end(offset: number): Fault;
}

/** What the parser and the agents see of a `Dialect`. */
export interface DialectGrammar extends Dialect {
  open(sink: Sink, options: ParseOptions): Grammar;
  withTools(tools: FunctionTool[]): DialectGrammar;
  /** The request for a server that knows nothing of tools: they, past calls and results are all text. */
  toPrompt(request: ModelRequest): ModelRequest;
}
